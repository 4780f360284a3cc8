"""The facts that hold now, indexed for the look-ups that supersession makes."""

from collections import defaultdict
from itertools import islice

from memdash.memories.graph.edge import Edge

LOOK_BACK = 24  # bounds the work per fact on an entity with thousands of them
_DATING = ("be", "be on", "be at")  # "is on 3 May" restates "is 3 May"


class Standing:
    """The current facts. Each look-up gives the newest first."""

    def __init__(self, disturbed: set[int]) -> None:
        self._disturbed = disturbed  # gains the turn of each fact that is closed
        self._all: dict[Edge, None] = {}
        self._by_entity: dict[str, dict[Edge, None]] = defaultdict(dict)
        self._by_slot: dict[tuple[str, str], dict[str, list[Edge]]] = defaultdict(dict)
        self._by_holder: dict[str, dict[Edge, None]] = defaultdict(dict)

    def __contains__(self, edge: Edge) -> bool:
        return edge in self._all

    def touching(self, entity: str, most: int = LOOK_BACK) -> list[Edge]:
        return list(islice(reversed(self._by_entity.get(entity, ())), most))

    def said_of(self, entity: str) -> list[Edge]:
        """The facts that touch an entity and were read from prose."""
        return [edge for edge in self.touching(entity) if edge.is_listed and not edge.is_record]

    def around(self, entity: str, most: int) -> list[Edge]:
        """Facts about an entity, and then those that have it as their value: `most` of each."""
        own = islice(reversed(self._by_holder.get(entity, ())), most)
        others = (edge for edge in self.touching(entity, most) if edge.holder != entity)
        return [edge for edge in (*own, *others) if edge.is_linked]

    def slot(self, holder: str, relation: str) -> dict[str, list[Edge]]:
        """Each value that a holder has in a relation, with the facts that state it."""
        return self._by_slot.get((holder, relation), {})

    def twins(self, edge: Edge) -> list[Edge]:
        """The edge and every standing restatement of it."""
        keys = _DATING if edge.relation.key in _DATING else (edge.relation.key,)
        same = (each for key in keys for each in self.slot(edge.holder, key).get(edge.value, ()))
        return [each for each in same if each.negated == edge.negated]

    def add(self, edge: Edge) -> None:
        self._all[edge] = self._by_entity[edge.subject][edge] = None
        self._by_holder[edge.holder][edge] = None
        if edge.joins_entities:
            self._by_entity[edge.object][edge] = None
        if not edge.is_record:
            self._by_slot[edge.holder, edge.relation.key].setdefault(edge.value, []).append(edge)

    def discard(self, edge: Edge) -> None:
        if edge not in self._all:
            return
        del self._all[edge]
        for entity in (edge.subject, edge.object):
            self._by_entity[entity].pop(edge, None)
            if not self._by_entity[entity]:
                del self._by_entity[entity]
        del self._by_holder[edge.holder][edge]
        if not edge.is_record:
            key = edge.holder, edge.relation.key
            self._by_slot[key][edge.value].remove(edge)
            if not self._by_slot[key][edge.value]:
                del self._by_slot[key][edge.value]
            if not self._by_slot[key]:
                del self._by_slot[key]

    def close(self, old: Edge, new: Edge, turn: int | None = None) -> None:
        """Supersedes `old` by `new`: at `turn`, if that is not the turn of `new`."""
        self.discard(old)
        old.closed_by, old.superseded_at = new, turn or new.turn
        new.closed.append(old)
        self._disturbed.add(old.turn)

    def reopen(self, old: Edge) -> None:
        if old.closed_by:
            old.closed_by.closed.remove(old)
        old.closed_by = old.superseded_at = None
        self.add(old)
