"""Which entity a fact's words mean, going by the facts that stand."""

import re

from memdash.core import Fact, Turn
from memdash.extract.relations import relation_of
from memdash.extract.values import kind_of, likeness
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.linker import Linker
from memdash.memories.graph.standing import Standing


class Naming:
    def __init__(self, linker: Linker, standing: Standing) -> None:
        self._linker, self._standing = linker, standing

    def ends(self, fact: Fact, turn: Turn) -> tuple[str, str]:
        """The entities of a fact's subject and object."""
        if fact.is_record:
            value = self._linker.link(fact.object, exact=True) if fact.is_link else fact.object
            return self._linker.link(fact.subject, exact=True), value
        subject = self._entity(fact.subject, turn, subject_of=fact)
        return subject, self._entity(fact.object, turn, apart_from=subject)

    def may_be_a_namesake(self, fact: Fact, edge: Edge) -> bool:
        """Whether a short name was taken for a longer one, with no word of a change.

        If its fact then contradicts, it is another entity: Redis is not Redis Sentinel.
        """
        said = fact.object if edge.relation.held_by_object else fact.subject
        if not edge.holder.startswith(f"{said} ") or self._linker.knows(said):
            return False
        return not (edge.negated or (edge.claim and edge.claim.announces_change))

    def _entity(
        self,
        mention: str,
        turn: Turn,
        subject_of: Fact | None = None,
        apart_from: str | None = None,
    ) -> str:
        entity = self._linker.link(mention, apart_from, exact=mention == turn.speaker)
        # "The copper pans" is SKU-12 once a turn has said so.
        named = self._standing.slot(entity, "be")
        if len(named) != 1 or kind_of(entity.lower()) != "word":
            return entity
        name = next(iter(named))
        if kind_of(name) != "name" or name == apart_from or named[name][-1].negated:
            return entity
        if name.islower() and not re.search(r"\d", name):
            return entity  # "Maria is full-time" gives her no new name
        return entity if subject_of and self._redefines(subject_of, name) else name

    def _redefines(self, fact: Fact, name: str) -> bool:
        """Whether a fact gives a role a new holder, as "the lead changed to Y" does."""
        if not relation_of(fact.predicate).is_change:
            return fact.predicate == "IS"
        has_own_facts = any(edge.holder == name for edge in self._standing.touching(name))
        return likeness(name, fact.object) == 2 or not has_own_facts
