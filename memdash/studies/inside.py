"""What a memory holds at one turn, in its own view where it has one."""

from collections.abc import Sequence

from memdash.core import Memory, Turn
from memdash.memories.inside import Inside, by_contents
from memdash.memories.registry import memory_kind, memory_kinds
from memdash.replay.spec import Spec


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
