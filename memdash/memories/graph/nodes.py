"""What the graph knows of each passage: its facts, and the entities that it names."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memdash.core import Snippet, Turn
from memdash.extract.values import MEASURES, kind_of
from memdash.memories.graph.asked import name_terms
from memdash.memories.graph.edge import Edge
from memdash.retrieval.column import Column
from memdash.retrieval.passages import Span, said
from memdash.text import terms

_LONGEST_NAME = 6  # terms
_MOST_NAMESAKES = 3  # names that differ only in stop words or endings
_PRONOUN_REACH = 4  # rows
_LONGEST_ASIDE = 30  # characters beside its facts that a passage may have and say no more


@dataclass(slots=True, eq=False)
class Node:
    turn: Turn
    passage: Snippet
    edges: tuple[Edge, ...]
    mentions: tuple[str, ...]  # entities, whether or not a fact was found about them
    implied: tuple[str, ...] = ()  # those of them that it only refers to, as by "it"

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
    def says_more(self) -> bool:
        """Whether it has sentences besides those of its facts."""
        start, end = self.span
        return end - start - sum(map(len, {e.sentence for e in self.facts})) > _LONGEST_ASIDE


class FactTraits(NamedTuple):
    has_fact: bool
    has_specific_fact: bool  # with a name or a figure at one end
    supersedes: bool
    gives_place: bool
    gives_person: bool


_TRAIT_COLUMNS = {name: column for column, name in enumerate(FactTraits._fields)}


class Nodes:
    """The graph's nodes, in the order of the `PassageIndex`'s rows."""

    def __init__(self) -> None:
        self.by_row: list[Node] = []
        self.row_of: dict[Edge, int] = {}
        self.rows_by_entity: dict[str, list[int]] = defaultdict(list)
        self._by_terms: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._first_terms: set[str] = set()  # of those names
        self._traits = Column(np.float32, len(FactTraits._fields))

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
        self._traits.append(_traits_of(node, facts) if (facts := node.facts) else None)

    def trait(self, name: str) -> np.ndarray:
        """One field of `FactTraits`, for every row."""
        return self._traits.values[:, _TRAIT_COLUMNS[name]]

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

    def antecedent(self, row: int) -> int | None:
        """The nearest earlier row that names an entity which this one only refers to."""
        if implied := self.by_row[row].implied:
            for earlier in range(row - 1, max(row - _PRONOUN_REACH, 0) - 1, -1):
                if any(entity in self.by_row[earlier].mentions for entity in implied):
                    return earlier
        return None


def _traits_of(node: Node, facts: list[Edge]) -> FactTraits:
    ends = [end for edge in facts for end in (edge.subject, edge.object)]
    return FactTraits(
        has_fact=True,
        has_specific_fact=any(end != node.turn.speaker and kind_of(end) != "word" for end in ends),
        supersedes=any(edge.closed for edge in facts),
        gives_place=any(
            edge.predicate.endswith(("_IN", "_AT", "_ON", "_TO"))
            and kind_of(edge.object) not in MEASURES
            for edge in facts
        ),
        gives_person=any(
            edge.relation.held_by_object or edge.predicate.endswith(("_BY", "_WITH"))
            for edge in facts
        ),
    )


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


def implied_entities(turn: Turn, passage: Snippet, edges: Sequence[Edge]) -> tuple[str, ...]:
    """The ends of a passage's facts of which it says not one word."""
    text = said(passage, turn)
    ends = (end for edge in edges if not edge.is_record for end in (edge.subject, edge.object))
    unsaid = {end: None for end in ends if end not in text and end != turn.speaker}
    own = set(terms(text)) if unsaid else set()
    return tuple(end for end in unsaid if own.isdisjoint(terms(end)))
