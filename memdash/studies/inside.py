"""What a memory holds at one turn, in its own view where it has one."""

from collections.abc import Sequence
from contextlib import suppress

from memdash.conversation.model import Scenario
from memdash.core import ItemError, Memory, Turn
from memdash.memories.inside import Inside, by_contents
from memdash.memories.registry import memory_kind, memory_kinds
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


def look_inside(memory: Memory, name: str, title: str, turns: Sequence[Turn]) -> Inside:
    """What the memory registered as `name`, and shown as `title`, holds after `turns`."""
    view = memory_kind(name).inside or by_contents
    inside: Inside = view(memory, title, turns)
    return inside


def worth_a_look(spec: Spec, has_tools: bool) -> list[str]:
    """Every memory that can run. Those with a view of their own lead: the chosen ones first,
    and then the one that is made for tools' results, if there are any."""
    kinds = [k for k in memory_kinds().values() if spec.embeddings or not k.needs_embeddings]
    kinds.sort(
        key=lambda kind: (
            kind.inside is None,
            kind.name not in spec.memories,
            not (has_tools and kind.name == "clearing"),
            kind.recalls_with is not None,
            -kind.complexity,
        )
    )
    return [kind.name for kind in kinds]
