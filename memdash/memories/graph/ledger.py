"""A conversation's entities and facts, with every value that a fact has had."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from memdash.core import Fact, Turn
from memdash.extract.prose import Span
from memdash.extract.relations import Arity, Relation, relation_of
from memdash.extract.retractions import FORGET, rejects
from memdash.extract.statements import is_the_assistant
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.fields import Fields
from memdash.memories.graph.linker import Linker
from memdash.memories.graph.naming import Naming
from memdash.memories.graph.precedence import Precedence
from memdash.memories.graph.rivals import Rivals
from memdash.memories.graph.standing import LOOK_BACK, Standing
from memdash.memories.graph.views import strike_key
from memdash.memories.graph.withheld import Withheld

if TYPE_CHECKING:
    import networkx as nx

_BARE_REJECTION = 32  # characters; a longer one may say what is right
_ECHOES = 8  # the most turns searched for repeats of an outdated value


class Ledger:
    """Takes each turn with its facts, in order, and works out which of them hold now.

    The arguments are a user's corrections: names to merge, whether a predicate takes several
    values, and the (subject, predicate, object) of facts that are false.
    """

    def __init__(
        self,
        aliases: Iterable[tuple[str, str]] = (),
        many_valued: Iterable[tuple[str, bool]] = (),
        struck: Iterable[tuple[str, str, str]] = (),
    ) -> None:
        self.linker = Linker(aliases)
        self._struck = {self._identity(*triple) for triple in struck}
        self._edges: dict[Edge, None] = {}
        # Any turn that is not among these has no superseded fact and nothing withheld.
        self.disturbed: set[int] = set()
        self._standing = Standing(self.disturbed)
        self._naming = Naming(self.linker, self._standing)
        self._rivals = Rivals(self._standing, self.linker, many_valued)
        self._precedence = Precedence(self._standing, self._rivals)
        self._fields = Fields(self._standing)
        self._withheld = Withheld(self.disturbed)
        self._mentions: dict[str, dict[int, None]] = defaultdict(dict)
        self._mentioned: dict[int, tuple[str, ...]] = {}

    def observe(self, turn: Turn, facts: Sequence[Fact]) -> tuple[Edge, ...]:
        """Adds a turn's facts, closes what they contradict, and gives the new edges.

        Every turn should come, with or without facts. A struck fact gives no edge, and nor does
        a field that an earlier result already had.
        """
        self._withheld.add_turn(turn)
        self._precedence.advance(turn)
        if not facts:
            return ()
        edges = [edge for fact in facts if not fact.is_record and (edge := self._add(fact, turn))]
        if result := [self._edge(fact, turn) for fact in facts if fact.is_record]:
            for said, edge in self._fields.update([e for e in result if not self._is_struck(e)]):
                self._withheld.note(turn.number, said.span, edge)
                if said is edge:
                    edges.append(edge)
        self._edges.update(dict.fromkeys(edges))
        return tuple(edges)

    def edges(self) -> Iterator[Edge]:
        return iter(self._edges)

    def current(self, entity: str, most: int = LOOK_BACK) -> list[Edge]:
        """The newest standing facts that touch an entity."""
        return self._standing.touching(entity, most)

    def fields(self, record: str) -> list[Edge]:
        """The current fields of a tool's record, by its id."""
        return self._fields.of(record)

    def outdated_spans(self, turn: int) -> list[Span]:
        """The sentences and fields of a turn's text whose facts are all superseded."""
        return self._withheld.outdated(turn)

    def forgotten_spans(self, turn: int) -> list[Span]:
        """The parts of a turn's body that someone has since asked to have forgotten."""
        return self._withheld.forgotten(turn)

    def is_many_valued(self, edge: Edge) -> bool:
        """Whether a plain new value would stand beside this one."""
        return self._rivals.arity(edge) is not Arity.ONE

    def has_one_value(self, edge: Edge) -> bool:
        """Whether the fact stands alone, in a relation that is not known to take several."""
        values = self._standing.slot(edge.holder, edge.relation.key)
        is_alone = len(values) == 1 and edge in self._standing
        return is_alone and self._rivals.arity(edge) is not Arity.MANY

    @property
    def graph(self) -> "nx.MultiDiGraph":
        """Built on request. Nodes are entities and turn numbers; a fact's key is its `Edge`."""
        import networkx as nx

        graph = nx.MultiDiGraph()
        graph.add_edges_from((edge.subject, edge.object, edge, {}) for edge in self._edges)
        for turn, entities in self._mentioned.items():
            graph.add_edges_from((turn, entity, "mentions", {}) for entity in entities)
        return graph

    def note_mentions(self, turn: int, entities: Iterable[str]) -> None:
        """Joins a turn, once, to its facts' entities and to whatever else it names."""
        self._mentioned[turn] = mentioned = tuple(dict.fromkeys(entities))
        for entity in mentioned:
            self._mentions[entity][turn] = None

    def mentioning(self, entity: str) -> Iterator[int]:
        """The turns that mention an entity, newest first."""
        return reversed(self._mentions.get(entity, {}))

    def remove_turn(self, turn: int, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.closed_by:
                edge.closed_by.closed.remove(edge)
            self._standing.discard(edge)
            self._precedence.remove(edge)
            del self._edges[edge]
        self._withheld.remove_turn(turn)
        self.disturbed.discard(turn)
        for entity in self._mentioned.pop(turn, ()):
            del self._mentions[entity][turn]
            if not self._mentions[entity]:
                self.linker.forget(entity)
                del self._mentions[entity]

    def _add(self, fact: Fact, turn: Turn) -> Edge | None:
        if self._is_struck(fact):
            return None
        edge = self._edge(fact, turn)
        if self._is_struck(edge):
            return None
        if fact.predicate == FORGET:
            edge.object = fact.object
            for old in self._withheld.forget(edge):
                if old in self._edges and not old.closed_by and old.predicate != FORGET:
                    self._standing.close(old, edge)
            return edge
        changed = self._rivals.of_a_change(edge, turn.speaker)
        rivals = self._rivals.of(edge) if changed is None else changed
        if not rivals and changed is None:
            changed = self._rivals.in_other_words(edge, turn) or None
            rivals = changed or []
        if rivals and changed is None and self._naming.splits_off_a_namesake(fact, edge):
            return self._add(fact, turn)
        if self._is_struck(edge):  # as it is now worded
            return None
        self._precedence.settle(edge, rivals, is_change=changed is not None)
        if edge.negated and len(edge.sentence) <= _BARE_REJECTION and rejects(edge.sentence):
            self._withheld.note_rejection(turn.number, edge.span)
        else:
            self._withheld.note(turn.number, edge.span, edge)
        for old in edge.closed:
            since = takewhile(old.turn.__le__, islice(self.mentioning(old.value), _ECHOES))
            self._withheld.note_echoes(old, since)
        return edge

    def _edge(self, fact: Fact, turn: Turn) -> Edge:
        subject, value = self._naming.ends(fact, turn)
        return Edge(
            subject,
            fact.predicate,
            value,
            fact.negated,
            Relation(fact.predicate, Arity.ONE) if fact.is_record else relation_of(fact.predicate),
            turn.number,
            turn.at,
            fact.sentence or turn.text,
            span=fact.span or _span_of(fact.sentence, turn.text),
            tense=fact.tense,
            holds_from=fact.holds_from,
            is_record=fact.is_record,
            is_link=fact.is_link,
            role=turn.role or ("assistant" if is_the_assistant(turn) else "user"),
        )

    def _is_struck(self, fact: Fact | Edge) -> bool:
        if not self._struck:
            return False
        subject, predicate, value = self._identity(*strike_key(fact))
        if relation_of(fact.predicate).is_change and not fact.negated:
            # It is shown in the words of the fact that it changes, which may be struck too.
            return any((subject, value) == (each[0], each[2]) for each in self._struck)
        return (subject, predicate, value) in self._struck

    def _identity(self, subject: str, predicate: str, value: str) -> tuple[str, str, str]:
        """By key, so that a fact stays struck when one of its entities is merged into another."""
        return self.linker.key(subject), predicate, self.linker.key(value)


def _span_of(sentence: str, text: str) -> Span | None:
    """For an extractor that gives a fact's sentence but not its place."""
    start = text.find(sentence) if sentence else -1
    return (start, start + len(sentence)) if start >= 0 else None
