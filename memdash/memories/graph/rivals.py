"""Finds the standing facts that a new one is at odds with, and words a change as they are."""

from collections.abc import Iterable
from itertools import islice

from memdash.core import Turn
from memdash.extract.names import names_in
from memdash.extract.relations import ADDITION, SUBSTITUTION, Arity, relation_of
from memdash.extract.values import shape_of
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.linker import Linker
from memdash.memories.graph.paraphrase import announces_change, ended, replaced
from memdash.memories.graph.standing import LOOK_BACK, Standing
from memdash.memories.graph.supersession import changed_by, contradicted, substituted
from memdash.text import terms


class Rivals:
    def __init__(
        self, standing: Standing, linker: Linker, many_valued: Iterable[tuple[str, bool]]
    ) -> None:
        self._standing, self._linker = standing, linker
        self._fixed = {
            relation_of(name).key: Arity.MANY if many else Arity.ONE for name, many in many_valued
        }
        self._seen_adding: set[tuple[str, str]] = set()

    def arity(self, edge: Edge) -> Arity:
        key = edge.relation.key
        if key in self._fixed:
            return self._fixed[key]
        return Arity.UNKNOWN if (edge.holder, key) in self._seen_adding else edge.relation.arity

    def of_a_change(self, edge: Edge, speaker: str) -> list[Edge] | None:
        """Turns "X moved to Y" into the old fact with Y as its value. None if it changes none."""
        if edge.negated:
            return None
        if edge.predicate == SUBSTITUTION:
            old = substituted(edge, self._standing.said_of(edge.subject))
        else:
            old = self._changed(edge, speaker) if edge.relation.is_change else None
        if old is None:
            return None
        # "We're lowering it to P3", after someone else declared a P1, is this speaker's doing.
        ends = edge.subject if edge.subject == speaker else old.holder, edge.object
        edge.subject, edge.object = reversed(ends) if old.relation.held_by_object else ends
        edge.predicate, edge.relation = old.predicate, old.relation
        return [] if self._fixed.get(old.relation.key) is Arity.MANY else self._standing.twins(old)

    def of(self, edge: Edge) -> list[Edge]:
        """The standing facts that this one contradicts, or later ones that outdate it."""
        if edge.relation.is_withdrawal and not edge.negated:
            self._restate_as_retraction(edge)
        return self._contradicted(edge) or self._outdating(edge)

    def in_other_words(self, edge: Edge, turn: Turn) -> list[Edge]:
        """The standing facts that this one replaces in other words, if it announces a change."""
        if edge.negated:
            named = edge.subject, *self._linker.containing(edge.object)
            return ended(edge, self._touching(named, edge.turn), turn)
        if not announces_change(edge):
            return []
        near = [old for old in self._near(edge, turn) if self._fixed.get(old.relation.key) is None]
        old = replaced(edge, near, turn)
        if old and f"{edge.subject} {edge.predicate}".lower() == old.subject.lower():
            # "Atlas, LAUNCH, 2 April" is a new day for the entity "Atlas launch".
            edge.subject, edge.predicate, edge.relation = old.subject, old.predicate, old.relation
        return self._standing.twins(old) if old else []

    def _near(self, edge: Edge, turn: Turn) -> list[Edge]:
        named = (edge.subject, edge.object, turn.speaker, *self._mentioned(turn.text))
        alike = self._standing.shaped(shape_of(edge.object))
        return self._touching(named, edge.turn, alike)

    def _touching(
        self, entities: Iterable[str], turn: int, also: Iterable[Edge] = ()
    ) -> list[Edge]:
        touching = (old for each in dict.fromkeys(entities) for old in self._standing.said_of(each))
        found = dict.fromkeys((*also, *touching))
        return [old for old in found if not old.negated and old.turn != turn]

    def _mentioned(self, text: str) -> list[str]:
        return [entity for name in names_in(text[:600]) if (entity := self._linker.find(name))]

    def _restate_as_retraction(self, edge: Edge) -> None:
        for old in self._standing.said_of(edge.subject):
            if old.other_end(edge.subject) == edge.object and not old.negated:
                if not old.relation.is_withdrawal:
                    edge.subject, edge.object, edge.negated = old.subject, old.object, True
                    edge.predicate, edge.relation = old.predicate, old.relation
                return

    def _contradicted(self, edge: Edge) -> list[Edge]:
        if not (near := self._standing.said_of(edge.holder)):
            return []
        slot = self._standing.slot(edge.holder, edge.relation.key)
        values = dict.fromkeys((edge.value, *islice(reversed(slot), LOOK_BACK)))
        peers = (slot[value][-1] for value in values if value in slot)
        standing = list(dict.fromkeys((*near, *peers)))
        found = contradicted(edge, standing, self.arity(edge), edge.relation.key in self._fixed)
        if slot and edge.value not in slot and not found and ADDITION.search(edge.sentence):
            self._seen_adding.add((edge.holder, edge.relation.key))
        return list(dict.fromkeys(twin for old in found for twin in self._standing.twins(old)))

    def _outdating(self, edge: Edge) -> list[Edge]:
        fixed = edge.relation.key in self._fixed
        return [
            later
            for later in (self._standing.said_of(edge.holder) if edge.at else ())
            if edge.predates(later)
            and later.holder == edge.holder
            and (
                changed_by(later, [edge]) and self.arity(edge) is not Arity.MANY
                if later.relation.is_change
                else contradicted(later, [edge], self.arity(later), fixed)
            )
        ]

    def _changed(self, change: Edge, speaker: str) -> Edge | None:
        own = [old for old in self._standing.said_of(change.holder) if old.holder == change.holder]
        if found := changed_by(change, own):
            return found
        # The thing is named another way, or not at all: "the launch slips", "raising it to P1".
        shape, named = shape_of(change.value), set(terms(change.holder))
        unnamed = change.holder == speaker and shape.startswith("numbered")
        for old in self._standing.shaped(shape):
            if not old.negated and (unnamed or _is_same_topic(named, old)):
                return old if old.value != change.value else None
        return None


def _is_same_topic(named: set[str], old: Edge) -> bool:
    """Most of the words that name the changed thing, and all of its digits, are in the old fact."""
    known = set(terms(f"{old.holder} {old.predicate}"))
    digits = [{term for term in each if term.isdigit()} for each in (named, set(terms(old.holder)))]
    if digits[0] and digits[0] != digits[1]:
        return False
    return 2 * len(named & known) > len(named)
