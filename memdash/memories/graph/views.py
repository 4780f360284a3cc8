"""What the graph shows of itself: the chain that answers a question, and what has changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from memdash.core import Fact
from memdash.memories.graph.edge import Edge


@dataclass(frozen=True)
class Chain:
    """The facts that lead from a question's entity to its answer, in the order walked."""

    hops: tuple[Fact, ...]
    entities: tuple[str, ...]  # one more than the hops: where it starts, and where each arrives

    @property
    def answer(self) -> str:
        return self.entities[-1]


@dataclass(frozen=True)
class Change:
    """One value giving way to another."""

    subject: str
    predicate: str
    old_value: str | None  # None where a record that was known already has gained a field
    new_value: str | None  # None where the old value was only withdrawn
    turn: int  # at which it took effect
    old: Fact | None
    new: Fact


def chain_of(edges: Sequence[Edge], answer: str) -> Chain:
    entities = [answer]
    for edge in reversed(edges):
        entities.append(edge.other_end(entities[-1]))
    return Chain(tuple(edge.fact for edge in edges), tuple(reversed(entities)))


def changes_among(edges: Iterable[Edge]) -> Iterator[Change]:
    """Each change once, however often its old value was stated."""
    seen = set()
    for edge in edges:
        if edge.is_added:
            yield Change(
                edge.subject, edge.predicate, None, edge.object, edge.turn, None, edge.fact
            )
        if (new := edge.closed_by) and (key := (edge.holder, edge.value, new)) not in seen:
            seen.add(key)
            turn, (before, after) = edge.superseded_at or new.turn, _values(edge, new)
            yield Change(edge.holder, edge.predicate, before, after, turn, edge.fact, new.fact)


def strike_key(fact: Fact | Edge) -> tuple[str, str, str]:
    """The entry of `MemoryOptions.struck` that strikes this fact out, and not its denial.

    >>> strike_key(Fact("Marlin", "USES", "Redis", turn=1, negated=True))
    ('Marlin', 'NOT_USES', 'Redis')
    """
    return fact.subject, "NOT_" * fact.negated + fact.predicate, fact.object


def _values(old: Edge, new: Edge) -> tuple[str, str | None]:
    """The old and the new value. Of a record's nested value, only the parts that differ."""
    if new.negated or (old.is_record and old.predicate != new.predicate):
        return old.value, None
    if not old.is_record:
        after = new.other_end(old.holder) if old.holder == new.object else new.value
        return "not " * old.negated + old.value, after
    parts, new_parts = old.object.split(", "), new.object.split(", ")
    lost = ", ".join(part for part in parts if part not in new_parts)
    gained = ", ".join(part for part in new_parts if part not in parts)
    return (lost, gained) if lost and gained else (old.object, new.object)
