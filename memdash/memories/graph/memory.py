"""The context graph as a memory: turns in, linked evidence out."""

from collections.abc import Iterator, Sequence

import networkx as nx
import numpy as np

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.extract import RuleExtractor
from memdash.extract.tokens import names, tokenise
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.pruning import expendable
from memdash.memories.graph.question import read_question
from memdash.memories.graph.recall import Recall
from memdash.memories.graph.traits import traits_of
from memdash.memories.graph.turn_index import TurnIndex, TurnNode
from memdash.memories.graph.weights import load_weights
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import with_aliases
from memdash.text import sentences, terms

_MOST_MENTIONS = 16
_PRONOUN_REACH = 4


class GraphMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._options = options
        self._rules = RuleExtractor()
        self._ledger = Ledger(options.aliases, options.many_valued)
        self._weights = load_weights(options.embedder is not None)
        self._index = self._new_index()

    def observe(self, turn: Turn) -> None:
        try:
            facts = (self._options.extractor or self._rules).extract(turn)
        except ItemError:
            self._store(turn, self._rules.extract(turn))
            raise
        self._store(turn, facts)

    def recall(self, question: str) -> Iterator[Snippet]:
        search = self.search(question)
        return search.snippets() if search else iter(())

    def contents(self) -> Iterator[Snippet]:
        return (node.showing(node.edges) for node in self._index.nodes)

    def search(self, question: str) -> Recall | None:
        """A recall with its workings: the signals, the scores and the path."""
        if not self._index.nodes:
            return None
        asked = read_question(with_aliases(question, self._options.aliases))
        return Recall(asked, self._index, self._ledger, self._weights)

    @property
    def graph(self) -> nx.MultiDiGraph:
        """Entities by name and turns by number, joined by facts and mentions."""
        return self._ledger.graph

    def facts(self) -> list[Fact]:
        """Every fact, current or superseded, in order of arrival."""
        return [edge.fact for edge in self._ledger.edges()]

    def supersessions(self) -> list[tuple[Fact, Fact]]:
        return [(edge.fact, edge.closed_by.fact) for edge in self._ledger.edges() if edge.closed_by]

    def relations(self) -> dict[str, bool]:
        """For each predicate, whether a plain new value would stand beside the old."""
        return {edge.predicate: self._ledger.is_many_valued(edge) for edge in self._ledger.edges()}

    def retired_turns(self) -> dict[int, int]:
        """Each turn whose facts are all superseded, and when the last of them was."""
        return {
            node.turn.number: max(edge.closed_by.turn for edge in node.edges if edge.closed_by)
            for node in self._index.nodes
            if node.is_outdated
        }

    def _new_index(self) -> TurnIndex:
        return TurnIndex(self._options.embedder, self._weights)

    def _store(self, turn: Turn, facts: Sequence[Fact]) -> None:
        if turn.number in self._index.row_of:
            raise MemdashError(
                f"Turn {turn.number} was already observed. Give each its own number."
            )
        edges = tuple(self._ledger.record(fact, turn) for fact in facts)
        self._index.add(self._node(turn, edges))
        cap = self._options.graph_cap
        if cap and len(self._index) > cap:
            self._prune(cap)

    def _node(self, turn: Turn, edges: tuple[Edge, ...]) -> TurnNode:
        index, said = self._index, sentences(turn.body)
        ends = dict.fromkeys(end for edge in edges for end in (edge.subject, edge.object))
        named = [name for sentence in said for name in names(tokenise(sentence[:500]))]
        named = [name for name in named if name not in index.rows_by_speaker][:_MOST_MENTIONS]
        mentions = self._ledger.note_mentions(turn.number, ends, named)
        own = terms(turn.body)
        implied = {
            end: lacking
            for end in ends
            if end != turn.speaker and (lacking := [t for t in terms(end) if t not in own])
        }
        relations = {term: None for e in edges for term in terms(e.predicate) if term not in own}
        traits = traits_of(
            turn,
            said,
            edges,
            names=named,
            new_terms=sum(not index.words.frequency(term) for term in own),
            place_in_sitting=index.place_in_sitting(turn),
            follows_question=bool(index.nodes) and bool(index.trait("ends_asking")[-1]),
        )
        sources = {edge.sentence for edge in edges}
        rest = sum(len(sentence) for sentence in said if not any(sentence in s for s in sources))
        return TurnNode(
            turn,
            Snippet.of(turn),
            edges,
            mentions,
            (*own, *(term for lacking in implied.values() for term in lacking), *relations),
            np.array(traits, np.float32),
            says_more=rest > 30,
            antecedent=self._antecedent([end for end in implied if not set(terms(end)) & set(own)]),
        )

    def _antecedent(self, unsaid: list[str]) -> int | None:
        """The nearest earlier turn that names an entity which this one only refers to."""
        for node in reversed(self._index.nodes[-_PRONOUN_REACH:]) if unsaid else ():
            if any(entity in node.mentions for entity in unsaid):
                return node.turn.number
        return None

    def _prune(self, cap: int) -> None:
        dropped = dict.fromkeys(expendable(self._index.nodes, self._ledger, cap))
        kept = [node for node in self._index.nodes if node not in dropped]
        for node in dropped:
            self._ledger.remove_turn(node.turn.number, node.edges)
        self._index = self._new_index()
        for node in kept:
            self._index.add(node)
