"""What a memory holds at one turn."""

from contextlib import suppress

from memdash.conversation.model import Scenario
from memdash.core import ItemError, Memory
from memdash.replay.parts import build_memory, build_parts
from memdash.replay.spec import Spec


def memory_at(scenario: Scenario, name: str, spec: Spec, turn: int | None = None) -> Memory:
    """A memory that has seen the conversation up to and including `turn`."""
    memory = build_memory(name, scenario, spec, build_parts(spec))
    for each in scenario.turns:
        if turn is not None and each.number > turn:
            break
        with suppress(ItemError):  # the memory has kept the turn by its rules
            memory.observe(each)
    return memory
