"""Entities and facts in a NetworkX graph, with every value that a fact has had."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import networkx as nx

from memdash.core import Fact, Turn
from memdash.extract.relations import ADDITION, NEWS, REPLACEMENT, SUBSTITUTION, Arity, relation_of
from memdash.extract.values import kind_of, likeness, shape_of
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.linker import Linker
from memdash.memories.graph.supersession import changed_by, contradicted, substituted
from memdash.text import terms

_LOOK_BACK = 24  # bounds the work per fact on an entity with thousands of them
_DATING = ("be", "be on", "be at")  # "is on 3 May" restates "is 3 May"
_DESCRIPTION = re.compile(r".+? (?:that|which|who) (.+)")


class Ledger:
    """Nodes are entity names and turn numbers. A fact's key is its `Edge`, closed or not."""

    def __init__(
        self, aliases: Iterable[tuple[str, str]] = (), many_valued: Iterable[tuple[str, bool]] = ()
    ) -> None:
        self.graph = nx.MultiDiGraph()
        self.linker = Linker(aliases)
        self._edges: dict[Edge, None] = {}
        self._fixed = {
            relation_of(name).key: Arity.MANY if many else Arity.ONE for name, many in many_valued
        }
        self._seen_adding: set[tuple[str, str]] = set()
        # Indexes over the current edges, each in order of arrival.
        self._by_entity: dict[str, dict[Edge, None]] = defaultdict(dict)
        self._by_slot: dict[tuple[str, str], dict[str, list[Edge]]] = defaultdict(dict)
        self._by_shape: dict[str, dict[Edge, None]] = defaultdict(dict)
        self._standing: dict[Edge, None] = {}
        self._mentions: dict[str, dict[int, None]] = defaultdict(dict)

    def record(self, fact: Fact, turn: Turn) -> Edge:
        """Adds a fact under its entities' names, and closes whatever it contradicts."""
        relation = relation_of(fact.predicate)
        subject = self._entity(fact.subject, turn, fact)
        value = self._entity(fact.object, turn, apart_from=subject)
        said = fact.sentence or turn.text
        edge = Edge(
            subject, fact.predicate, value, fact.negated, relation, turn.number, turn.at, said
        )
        if not edge.negated and (old := self._given_a_new_value(edge, turn)):
            _restate(edge, old)
            rivals = [] if self._fixed.get(old.relation.key) is Arity.MANY else self._twins(old)
        else:
            if relation.is_withdrawal and not edge.negated:
                self._restate_as_retraction(edge)
            rivals = self._contradicted(edge)
            if rivals and (namesake := self._namesake(fact, edge)):
                self.linker.link(namesake, exact=True)
                return self.record(fact, turn)
            rivals = rivals or self._outdating(edge)
        self._edges[edge] = None
        self.graph.add_edge(edge.subject, edge.object, key=edge)
        later = [old for old in rivals if edge.predates(old)]
        if later:  # backfilled, and outdated on arrival
            edge.closed_by = _first_after(edge, later[0])
            edge.closed_by.closed.append(edge)
        else:
            for old in rivals:
                self._close(old, edge)
            self._open(edge)
        return edge

    def edges(self) -> Iterator[Edge]:
        return iter(self._edges)

    def current(self, entity: str, most: int = _LOOK_BACK) -> list[Edge]:
        """The newest standing facts that touch an entity."""
        return list(islice(reversed(self._by_entity.get(entity, ())), most))

    def is_many_valued(self, edge: Edge) -> bool:
        """Whether a plain new value would stand beside this one."""
        return self._arity(edge) is not Arity.ONE

    def has_one_value(self, edge: Edge) -> bool:
        """Whether the fact stands alone, in a relation that is not known to take several."""
        values = self._by_slot.get((edge.holder, edge.relation.key), ())
        return len(values) == 1 and self._arity(edge) is not Arity.MANY

    def note_mentions(
        self, turn: int, entities: Iterable[str], names: Iterable[str]
    ) -> tuple[str, ...]:
        """Joins a turn to its facts' entities and to whatever else it names."""
        mentioned = tuple(dict.fromkeys((*entities, *map(self.linker.link, names))))
        for entity in mentioned:
            self.graph.add_edge(turn, entity, key="mentions")
            self._mentions[entity][turn] = None
        return mentioned

    def mentioning(self, entity: str) -> Iterator[int]:
        """The turns that mention an entity, newest first."""
        return reversed(self._mentions.get(entity, {}))

    def remove_turn(self, turn: int, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.closed_by is None:
                self._unindex(edge)
            else:
                edge.closed_by.closed.remove(edge)
            del self._edges[edge]
            self.graph.remove_edge(edge.subject, edge.object, edge)
        if turn not in self.graph:
            return
        mentioned = list(self.graph.successors(turn))
        self.graph.remove_node(turn)
        for entity in mentioned:
            del self._mentions[entity][turn]
            if not self._mentions[entity]:
                self.graph.remove_node(entity)
                self.linker.forget(entity)
                del self._mentions[entity]
                self._by_entity.pop(entity, None)

    def _entity(
        self,
        mention: str,
        turn: Turn,
        subject_of: Fact | None = None,
        apart_from: str | None = None,
    ) -> str:
        if (described := _DESCRIPTION.fullmatch(mention)) and (
            found := self._fitting(described[1])
        ):
            return found
        entity = self.linker.link(mention, apart_from, exact=mention == turn.speaker)
        # "The copper pans" is SKU-12 once a turn has said so.
        named = self._by_slot.get((entity, "be"), ())
        if len(named) != 1 or kind_of(entity.lower()) != "word":
            return entity
        name = next(iter(named))
        if kind_of(name) != "name" or name == apart_from or named[name][-1].negated:
            return entity
        return entity if subject_of and self._redefines(subject_of, name) else name

    def _redefines(self, fact: Fact, name: str) -> bool:
        """ "The lead changed to Y" is about the role; "the pans moved to Y" is about the pans."""
        if not relation_of(fact.predicate).is_change:
            return fact.predicate == "IS"
        has_own_facts = any(edge.holder == name for edge in self.current(name))
        return likeness(name, fact.object) == 2 or not has_own_facts

    def _restate_as_retraction(self, edge: Edge) -> None:
        for old in self.current(edge.subject):
            if old.other_end(edge.subject) == edge.object and not old.negated:
                if not old.relation.is_withdrawal:
                    edge.subject, edge.object, edge.negated = old.subject, old.object, True
                    edge.predicate, edge.relation = old.predicate, old.relation
                return

    def _fitting(self, description: str) -> str | None:
        """The entity of "the service that is down": the far end of the fact that says so."""
        wanted = set(terms(description)) or {description.split()[-1]}
        for edge in islice(reversed(self._standing), 8 * _LOOK_BACK):
            for end in (edge.subject, edge.object) if not edge.negated else ():
                other = edge.other_end(end)
                if wanted <= {other, *terms(f"{other} {edge.predicate}")}:
                    return end
        return None

    def _arity(self, edge: Edge) -> Arity:
        key = edge.relation.key
        if key in self._fixed:
            return self._fixed[key]
        return Arity.UNKNOWN if (edge.holder, key) in self._seen_adding else edge.relation.arity

    def _contradicted(self, edge: Edge) -> list[Edge]:
        slot = self._by_slot.get((edge.holder, edge.relation.key), {})
        values = dict.fromkeys((edge.value, *islice(reversed(slot), _LOOK_BACK)))
        peers = (slot[value][-1] for value in values if value in slot)
        standing = list(dict.fromkeys((*self.current(edge.holder), *peers)))
        found = contradicted(edge, standing, self._arity(edge), edge.relation.key in self._fixed)
        if slot and edge.value not in slot and not found and ADDITION.search(edge.sentence):
            self._seen_adding.add((edge.holder, edge.relation.key))
        return list(dict.fromkeys(twin for old in found for twin in self._twins(old)))

    def _namesake(self, fact: Fact, edge: Edge) -> str | None:
        """A short form that contradicts with no word of a change: Redis is not Redis Sentinel."""
        said = fact.object if edge.relation.held_by_object else fact.subject
        is_short = edge.holder.startswith(f"{said} ") and not self.linker.knows(said)
        announces = edge.negated or NEWS.search(edge.sentence) or REPLACEMENT.search(edge.sentence)
        return said if is_short and not announces else None

    def _outdating(self, edge: Edge) -> list[Edge]:
        """For a backfilled fact: those that would have closed it, had it come in date order."""
        fixed = edge.relation.key in self._fixed
        return [
            later
            for later in (self.current(edge.holder) if edge.at else ())
            if edge.predates(later)
            and later.holder == edge.holder
            and (
                changed_by(later, [edge]) and self._arity(edge) is not Arity.MANY
                if later.relation.is_change
                else contradicted(later, [edge], self._arity(later), fixed)
            )
        ]

    def _given_a_new_value(self, edge: Edge, turn: Turn) -> Edge | None:
        if edge.predicate == SUBSTITUTION:
            return substituted(edge, self.current(edge.subject))
        return self._changed(edge, turn) if edge.relation.is_change else None

    def _changed(self, change: Edge, turn: Turn) -> Edge | None:
        own = [old for old in self.current(change.holder) if old.holder == change.holder]
        if found := changed_by(change, own):
            return found
        # The thing is named another way, or not at all: "the launch slips", "raising it to P1".
        shape, named = shape_of(change.value), set(terms(change.holder))
        unnamed = change.holder == turn.speaker and shape.startswith("numbered")
        for old in islice(reversed(self._by_shape.get(shape, ())), _LOOK_BACK):
            if not old.negated and (unnamed or _is_same_topic(named, old)):
                return old if old.value != change.value else None
        return None

    def _twins(self, edge: Edge) -> list[Edge]:
        """The edge and every standing restatement of it."""
        keys = _DATING if edge.relation.key in _DATING else (edge.relation.key,)
        slots = (self._by_slot.get((edge.holder, key), {}) for key in keys)
        same = (each for slot in slots for each in slot.get(edge.value, ()))
        return [each for each in same if each.negated == edge.negated]

    def _open(self, edge: Edge) -> None:
        self._by_entity[edge.subject][edge] = self._by_entity[edge.object][edge] = None
        self._by_slot[edge.holder, edge.relation.key].setdefault(edge.value, []).append(edge)
        self._standing[edge] = None
        if shape := shape_of(edge.value):
            self._by_shape[shape][edge] = None

    def _close(self, old: Edge, new: Edge) -> None:
        self._unindex(old)
        old.closed_by = new
        new.closed.append(old)

    def _unindex(self, edge: Edge) -> None:
        for entity in (edge.subject, edge.object):
            self._by_entity[entity].pop(edge, None)
        del self._standing[edge]
        self._by_shape.get(shape_of(edge.value), {}).pop(edge, None)
        key = edge.holder, edge.relation.key
        self._by_slot[key][edge.value].remove(edge)
        if not self._by_slot[key][edge.value]:
            del self._by_slot[key][edge.value]
        if not self._by_slot[key]:
            del self._by_slot[key]


def _restate(change: Edge, old: Edge) -> None:
    """Turns "X moved to Y" into the old fact with Y as its value."""
    ends = old.holder, change.object
    change.subject, change.object = reversed(ends) if old.relation.held_by_object else ends
    change.predicate, change.relation = old.predicate, old.relation


def _is_same_topic(named: set[str], old: Edge) -> bool:
    """Most of the words that name the changed thing, and all of its digits, are in the old fact."""
    known = set(terms(f"{old.holder} {old.predicate}"))
    digits = [{term for term in each if term.isdigit()} for each in (named, set(terms(old.holder)))]
    if digits[0] and digits[0] != digits[1]:
        return False
    return 2 * len(named & known) > len(named)


def _first_after(edge: Edge, later: Edge) -> Edge:
    """The value that directly followed a backfilled one."""
    while earlier := [
        old for old in later.closed if edge.predates(old) and old.value != edge.value
    ]:
        later = min(earlier, key=lambda old: (old.at or edge.at, old.turn))
    return later
