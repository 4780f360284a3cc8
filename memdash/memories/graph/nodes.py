"""What the graph knows of each passage: its facts, and the entities that it names."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memdash.core import Snippet, Turn
from memdash.memories.graph.asked import name_terms
from memdash.memories.graph.edge import Edge
from memdash.retrieval.passages import Span

_LONGEST_NAME = 6  # terms
_MOST_NAMESAKES = 3  # names that differ only in stop words or endings
_LONGEST_ASIDE = 30  # characters beside its facts that a passage may have and say no more


@dataclass(slots=True, eq=False)
class Node:
    turn: Turn
    passage: Snippet
    edges: tuple[Edge, ...]
    mentions: tuple[str, ...]  # entities, whether or not a fact was found about them

    @property
    def facts(self) -> list[Edge]:
        """Its edges without the rough readings."""
        return [edge for edge in self.edges if edge.is_listed]

    def with_facts(self) -> Snippet:
        if not (facts := tuple([edge.fact for edge in self.facts])):
            return self.passage
        return Snippet(self.passage.text, self.passage.sources, facts, self.passage.span)

    @property
    def span(self) -> Span:
        return self.passage.span or (0, len(self.passage.text) - len(self.turn.speaker) - 2)

    @property
    def is_outdated(self) -> bool:
        return bool(self.edges) and all(edge.closed_by for edge in self.edges)

    @property
    def says_just_its_facts(self) -> bool:
        """Whether it has no other sentence, and no "it" that needs the turn before."""
        start, end = self.span
        aside = end - start - sum(map(len, {edge.sentence for edge in self.facts}))
        said = set(name_terms(self.passage.text))
        names_them = all(said.intersection(name_terms(edge.holder)) for edge in self.facts)
        return aside <= _LONGEST_ASIDE and names_them


class Nodes:
    """The graph's nodes, in the order of the `PassageIndex`'s rows."""

    def __init__(self) -> None:
        self.by_row: list[Node] = []
        self.row_of: dict[Edge, int] = {}
        self.rows_by_entity: dict[str, list[int]] = defaultdict(list)
        self._by_terms: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._first_terms: set[str] = set()  # of those names

    def add(self, node: Node) -> None:
        row = len(self.by_row)
        self.by_row.append(node)
        for entity in node.mentions:
            if entity not in self.rows_by_entity:
                self._by_terms[name := name_terms(entity)].append(entity)
                self._first_terms.update(name[:1])
            self.rows_by_entity[entity].append(row)
        for edge in node.edges:
            self.row_of[edge] = row

    def entities_among(self, said: tuple[str, ...], text: str) -> Iterator[str]:
        """The entities whose names stand in a text with these terms, the longest at each place."""
        # A name such as "All of Us" has only stop words, and so no term.
        yield from (name for name in self._by_terms[()][-64:] if " " in name and name in text)
        end = 0
        for start, term in enumerate(said):
            if start >= end and term in self._first_terms:
                for size in range(_LONGEST_NAME, 0, -1):
                    if (name := said[start : start + size]) in self._by_terms:
                        yield from self._by_terms[name][:_MOST_NAMESAKES]
                        end = start + len(name)
                        break


def edges_by_passage(edges: Sequence[Edge], passages: Sequence[Snippet]) -> list[tuple[Edge, ...]]:
    """Gives each edge to the passage where its sentence starts, or else that has its value."""
    if len(passages) == 1:
        return [tuple(edges)]
    ends = [passage.span[1] for passage in passages if passage.span]
    shared: list[list[Edge]] = [[] for _ in passages]
    for edge in edges:
        if edge.span:
            place = bisect_right(ends, edge.span[0], hi=len(ends) - 1)
        else:
            place = next((at for at, each in enumerate(passages) if edge.object in each.text), 0)
        shared[place].append(edge)
    return list(map(tuple, shared))
