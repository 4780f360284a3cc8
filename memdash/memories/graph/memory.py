"""The context graph as a memory: turns in, linked evidence out."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.extract import RuleExtractor
from memdash.extract.names import names_in
from memdash.memories.graph.cap import expendable
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.lines import lines_of
from memdash.memories.graph.nodes import Node, Nodes, edges_by_passage
from memdash.memories.graph.recall import Recall
from memdash.memories.graph.views import Chain, Change, chain_of, changes_among
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import aliased_names, with_aliases
from memdash.retrieval.passages import passages, said
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.updates.scorer import Updates

_MOST_MENTIONS = 16


class GraphMemory:
    """`ranked`'s index of passages, with links through entities and a ledger of facts."""

    def __init__(self, options: MemoryOptions, with_facts: bool = True) -> None:
        self._options, self._with_facts = options, with_facts
        self._rules = RuleExtractor()
        updates = Updates("facts" if with_facts else "words")
        self._ledger = Ledger(options.aliases, options.many_valued, options.struck, updates)
        self._index, self._nodes = PassageIndex(options.embedder, options.dialogue), Nodes()
        self._turns: dict[int, list[Node]] = {}

    def observe(self, turn: Turn) -> None:
        if turn.number in self._turns:
            raise MemdashError(
                f"Turn {turn.number} was already observed. Give each its own number."
            )
        try:
            extractor = self._options.extractor or self._rules
            facts = extractor.extract(turn) if self._with_facts else ()
        except ItemError:
            self.take_in(turn, self._rules.extract(turn))
            raise
        self.take_in(turn, facts)

    def take_in(self, turn: Turn, facts: Sequence[Fact]) -> None:
        """`observe`, for a new turn whose facts are known."""
        if self._with_facts:
            self._ledger.observe(turn, facts)
        else:
            self._ledger.updates.observe(turn)
        parts = passages(turn)
        edges = edges_by_passage(self._ledger.latest, parts)
        nodes = self._turns[turn.number] = list(map(self._node, repeat(turn), parts, edges))
        self._add_rows(nodes)
        if (cap := self._options.graph_cap) and len(self._turns) > cap:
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

    def relations(self) -> dict[str, bool]:
        """For each predicate, whether a plain new value would stand beside the old."""
        return {edge.predicate: self._ledger.is_many_valued(edge) for edge in self._ledger.edges()}

    def retired_turns(self) -> dict[int, int]:
        """Each turn whose facts are all superseded, and when the last of them was."""
        retired = {}
        for number, nodes in self._turns.items():
            edges = [edge for node in nodes for edge in node.facts]
            if edges and all(edge.closed_by for edge in edges):
                retired[number] = max(edge.superseded_at or number for edge in edges)
        return retired

    def _node(self, turn: Turn, passage: Snippet, edges: tuple[Edge, ...]) -> Node:
        # A tool's output is full of capitals that name nothing; its records give its entities.
        names = [] if turn.role == "tool" else names_in(said(passage, turn))[:_MOST_MENTIONS]
        speakers = self._index.rows_by_speaker
        named = [self._ledger.linker.link(name) for name in names if name not in speakers]
        linked = [edge for edge in edges if edge.is_linked]
        ends = [edge.subject for edge in linked] + [e.object for e in linked if e.joins_entities]
        mentions = tuple(dict.fromkeys(ends + named))
        return Node(turn, passage, edges, mentions)

    def _add_rows(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._nodes.add(node)
        found_by = list(map(self._other_words, nodes))
        self._index.add(nodes[0].turn, [node.passage for node in nodes], found_by)

    def _other_words(self, node: Node) -> str:
        """More words by which a passage is found, such as the name that its "it" stands for."""
        aliased = aliased_names(node.passage.text, self._options.aliases)
        stated = (
            each
            for edge in node.facts
            if not edge.is_record
            for each in (edge.subject, edge.predicate * edge.is_read, edge.object)
        )
        return " ".join((aliased, *(each for each in stated if each not in node.passage.text)))

    def _prune(self, cap: int) -> None:
        for number in expendable(self._turns, self._nodes, cap):
            edges = [edge for node in self._turns.pop(number) for edge in node.edges]
            self._ledger.remove_turn(number, edges)
        known = self._nodes.rows_by_entity
        self._index, self._nodes = PassageIndex(self._options.embedder), Nodes()
        for nodes in self._turns.values():
            self._add_rows(nodes)
        for entity in known.keys() - self._nodes.rows_by_entity.keys():
            self._ledger.linker.forget(entity)


def linked_memory(options: MemoryOptions) -> GraphMemory:
    """The graph with its links and without its facts: the step between `ranked` and `graph`."""
    return GraphMemory(options, with_facts=False)
