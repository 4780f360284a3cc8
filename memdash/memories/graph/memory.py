"""The context graph as a memory: turns in, linked evidence out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.extract import RuleExtractor
from memdash.extract.names import names_in
from memdash.memories.graph.cap import expendable
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.lines import lines_of
from memdash.memories.graph.nodes import Node, Nodes, edges_by_passage, implied_entities
from memdash.memories.graph.recall import Recall
from memdash.memories.graph.views import Chain, Change, chain_of, changes_among
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import aliased_names, with_aliases
from memdash.retrieval.passages import passages, said
from memdash.retrieval.ranker.index import PassageIndex

if TYPE_CHECKING:
    import networkx as nx

_MOST_MENTIONS = 16


class GraphMemory:
    """`ranked`'s index of passages, with links through entities and a ledger of facts."""

    def __init__(self, options: MemoryOptions, with_facts: bool = True) -> None:
        self._options, self._with_facts = options, with_facts
        self._rules = RuleExtractor()
        self._ledger = Ledger(options.aliases, options.many_valued, options.struck)
        self._index, self._nodes = PassageIndex(options.embedder, options.dialogue), Nodes()
        self._turns: dict[int, list[Node]] = {}
        self._speakers: set[str] = set()

    def observe(self, turn: Turn) -> None:
        if turn.number in self._turns:
            raise MemdashError(
                f"Turn {turn.number} was already observed. Give each its own number."
            )
        try:
            extractor = self._options.extractor or self._rules
            facts = extractor.extract(turn) if self._with_facts else ()
        except ItemError:
            self.take_in([(turn, self._rules.extract(turn))])
            raise
        self.take_in([(turn, facts)])

    def take_in(self, known: Sequence[tuple[Turn, Sequence[Fact]]]) -> None:
        """`observe`, for new turns whose facts are known.

        It takes one step at a time for all of them, which processors do quicker than every step
        for one turn at a time. A size cap must be checked after each turn, though.
        """
        cap = self._options.graph_cap
        for batch in [[each] for each in known] if cap else [known]:
            turns, facts = [turn for turn, _ in batch], [facts for _, facts in batch]
            parts = list(map(passages, turns))
            names = list(map(_names_by_passage, turns, parts))
            linked = map(self._link, turns, facts, parts, names)
            found_by = [list(map(self._other_words, nodes)) for nodes in linked]
            for each in zip(turns, parts, found_by, strict=True):
                self._index.add(*each)
            if cap and len(self._turns) > cap:
                self._prune(cap)

    def recall(self, question: str) -> Iterator[Snippet]:
        search = self.search(question)
        return search.snippets() if search else iter(())

    def contents(self) -> Iterator[Snippet]:
        for node in self._nodes.by_row:
            yield from lines_of(node, self._ledger, with_outdated=True)

    def search(self, question: str) -> Recall | None:
        """A recall with its workings (signals, scores and path), or None while it is empty."""
        question = with_aliases(question, self._options.aliases)
        if not self._index:
            return None
        return Recall(question, self._index, self._nodes, self._ledger, self._with_facts)

    @property
    def graph(self) -> "nx.MultiDiGraph":
        """Entities by name and turns by number, joined by facts and mentions."""
        return self._ledger.graph

    def facts(self) -> list[Fact]:
        """Every fact, current or superseded, in order of arrival."""
        return [edge.fact for edge in self._ledger.edges()]

    def chain(self, question: str) -> Chain | None:
        """The facts that answer a question, hop by hop, or None if the walk finds none."""
        search = self.search(question)
        path = search.path if search else None
        return chain_of(path.hops, path.end) if path else None

    def changes(self) -> list[Change]:
        """Every change of a value, in the order in which they took effect."""
        return sorted(changes_among(self._ledger.edges()), key=lambda change: change.turn)

    def supersessions(self) -> list[tuple[Fact, Fact]]:
        """Each closed fact, with the one that closed it."""
        return [(edge.fact, edge.closed_by.fact) for edge in self._ledger.edges() if edge.closed_by]

    def relations(self) -> dict[str, bool]:
        """For each predicate, whether a plain new value would stand beside the old."""
        return {edge.predicate: self._ledger.is_many_valued(edge) for edge in self._ledger.edges()}

    def retired_turns(self) -> dict[int, int]:
        """Each turn whose facts are all superseded, and when the last of them was."""
        retired = {}
        for number, nodes in self._turns.items():
            edges = _edges_of(nodes)
            if edges and all(edge.closed_by for edge in edges):
                retired[number] = max(edge.superseded_at or number for edge in edges)
        return retired

    def _link(
        self, turn: Turn, facts: Sequence[Fact], parts: list[Snippet], names: list[tuple[str, ...]]
    ) -> list[Node]:
        edges = edges_by_passage(self._ledger.observe(turn, facts), parts)
        nodes = self._turns[turn.number] = list(map(self._node, repeat(turn), parts, edges, names))
        if mentioned := [entity for node in nodes for entity in node.mentions]:
            self._ledger.note_mentions(turn.number, mentioned)
        self._add_nodes(nodes)
        return nodes

    def _node(
        self, turn: Turn, passage: Snippet, edges: tuple[Edge, ...], names: tuple[str, ...]
    ) -> Node:
        named = [self._ledger.linker.link(name) for name in names if name not in self._speakers]
        if not edges:
            return Node(turn, passage, edges, tuple(dict.fromkeys(named)))
        ends = [edge.subject for edge in edges] + [e.object for e in edges if e.joins_entities]
        mentions = tuple(dict.fromkeys(ends + named))
        return Node(turn, passage, edges, mentions, implied_entities(turn, passage, edges))

    def _add_nodes(self, nodes: list[Node]) -> None:
        self._speakers.add(nodes[0].turn.speaker)
        for node in nodes:
            self._nodes.add(node)

    def _other_words(self, node: Node) -> str:
        """A passage is also found by its facts' words, such as the name that "it" stands for."""
        aliased = aliased_names(node.passage.text, self._options.aliases)
        if not node.edges:
            return aliased
        stated = (
            each
            for edge in node.edges
            if not edge.is_record
            for each in (edge.subject, edge.predicate, edge.object)
        )
        return " ".join((aliased, *(each for each in stated if each not in node.passage.text)))

    def _prune(self, cap: int) -> None:
        for number in expendable(self._turns, self._ledger, cap):
            self._ledger.remove_turn(number, _edges_of(self._turns.pop(number)))
        self._index, self._nodes = PassageIndex(self._options.embedder), Nodes()
        self._speakers.clear()
        for nodes in self._turns.values():
            self._add_nodes(nodes)
            found_by = list(map(self._other_words, nodes))
            self._index.add(nodes[0].turn, [node.passage for node in nodes], found_by)


def linked_memory(options: MemoryOptions) -> GraphMemory:
    """The graph with its links and without its facts: the step between `ranked` and `graph`."""
    return GraphMemory(options, with_facts=False)


def _names_by_passage(turn: Turn, parts: list[Snippet]) -> list[tuple[str, ...]]:
    # A tool's output is full of capitals that name nothing; its records give its entities.
    return [() if turn.role == "tool" else _names(said(part, turn)) for part in parts]


@lru_cache(maxsize=256)  # logs repeat themselves
def _names(passage: str) -> tuple[str, ...]:
    return tuple(names_in(passage)[:_MOST_MENTIONS])


def _edges_of(nodes: Sequence[Node]) -> list[Edge]:
    return [edge for node in nodes for edge in node.edges]
