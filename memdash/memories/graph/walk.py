"""Walks from a question's entity along current facts, and ranks the chains that it finds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Cells

_LONGEST_PATH = 5
_FAN_OUT = 6  # facts about an entity, and as many that have it as their value
_BEAM = 4
_ANCHORS = 2
# Scores are in shares of the question's words.
_HOP_COST, _COST_OF_A_HOP_ASKED_FOR = 0.1, 0.01
_BACKWARDS = 0.1  # from a value to what has it, which many things may
_OLDER = 0.03  # for each newer value in the same relation
_UNREAD = 0.05  # through a sentence with no readable relation
_NAMES_THE_START, _ENDS_AS_ASKED = 0.2, 0.08
_WORTH_OF_A_SCORE = 0.02
_by_score = attrgetter("score")


class Path(NamedTuple):
    edges: tuple[Edge, ...]
    end: str  # the entity that the path arrives at: its answer
    bits: int  # the question's tracked terms that its rows have
    score: float
    way: float = 0.0  # the part of the score that a longer path keeps

    @property
    def hops(self) -> tuple[Edge, ...]:
        """Its edges, less the one that only shows when an earlier value ended."""
        return self.edges[:1] if self.edges[0].closed_by else self.edges


def paths(
    asked: Asked, nodes: Nodes, ledger: Ledger, starts: Sequence[int], scores: Cells
) -> list[Path]:
    """A beam search from the entities that the question names and from its best rows. Best first.

    A hop need not share a word with the question, since people seldom ask in a fact's own words.
    """
    walk = _Walk(asked, nodes, ledger, scores, scores[starts[0]])
    beam = sorted(walk.first_steps(starts), key=_by_score, reverse=True)
    found = beam[:_BEAM]
    for hops in range(1, _LONGEST_PATH):
        # Beyond the hops that the question's wording suggests, only the likeliest chain goes on.
        width = _BEAM if hops <= max(asked.links, 1) else 1
        longer = [step for path in beam[:width] for step in walk.next_steps(path)]
        beam = sorted(longer, key=_by_score, reverse=True)
        found += beam[:_BEAM]
    found.sort(key=_by_score, reverse=True)
    if found and asked.question.about_previous:
        found[0] = _one_step_back(found[0], asked, nodes) or found[0]
    return found


class _Walk(NamedTuple):
    asked: Asked
    nodes: Nodes
    ledger: Ledger
    scores: Cells
    top_score: float

    def first_steps(self, starts: Sequence[int]) -> Iterator[Path]:
        asked, row_of = self.asked, self.nodes.row_of
        edges = {  # each with the bits of the row that led to it, which may be outdated
            edge.successor: asked.bits[row]
            for row in reversed(starts)
            for edge in self.nodes.by_row[row].edges[:3]
        }
        for entity in asked.entities[:_ANCHORS]:
            edges = dict.fromkeys(self.ledger.around(entity, _FAN_OUT), 0) | edges
        newer: Counter[tuple[str, str]] = Counter()
        for edge in sorted(edges, key=attrgetter("turn"), reverse=True):
            if edge.negated or edge.closed_by or not edge.is_linked or edge not in row_of:
                continue
            bits = edges[edge] | asked.bits[row_of[edge]]
            for start, end in ((edge.holder, edge.value), (edge.value, edge.holder)):
                if not asked.fit(end).is_named:
                    way = _NAMES_THE_START * asked.fit(start).named_share
                    way += _NAMES_THE_START / 2 * (start in asked.entities[:1])
                    yield self._step((edge,), end, bits, way - self._doubt(edge, end, newer))

    def next_steps(self, path: Path) -> Iterator[Path]:
        asked, last = self.asked, path.edges[-1]
        if path.end in asked.match.index.rows_by_speaker and path.end == last.holder:
            return  # everything that a speaker says of themselves meets here
        if not last.joins_entities and path.end == last.object:
            return
        is_asked_for = len(path.edges) <= asked.links
        newer: Counter[tuple[str, str]] = Counter()
        for edge in self.ledger.around(path.end, _FAN_OUT):
            row, end = self.nodes.row_of.get(edge), edge.other_end(path.end)
            if row is None or edge.negated or edge in path.edges or asked.fit(end).is_named:
                continue
            bits = path.bits | asked.bits[row]
            is_onward = is_asked_for and end == edge.value
            way = path.way - self._doubt(edge, end, newer)
            if bits != path.bits or end == edge.value or is_asked_for:
                cost = _COST_OF_A_HOP_ASKED_FOR if is_onward else _HOP_COST
                yield self._step((*path.edges, edge), end, bits, way - cost)

    def _step(self, edges: tuple[Edge, ...], end: str, bits: int, way: float) -> Path:
        asked = self.asked
        ends_as_asked = bool(asked.bits[self.nodes.row_of[edges[-1]]] & asked.head_bits)
        score = way + asked.share[bits] + asked.fit(end).as_answer + _ENDS_AS_ASKED * ends_as_asked
        return Path(edges, end, bits, score, way)

    def _doubt(self, edge: Edge, end: str, newer: Counter[tuple[str, str]]) -> float:
        """What counts against a hop. `newer` counts the hops of its kind that were seen before."""
        lag = self.top_score - self.scores[self.nodes.row_of[edge]]
        doubt = _UNREAD * (not edge.is_read) + _WORTH_OF_A_SCORE * lag / (1 + self.asked.links) ** 2
        if end != edge.value:
            return doubt + _BACKWARDS
        slot = edge.holder, edge.relation.key
        newer[slot] += not self.asked.question.several
        return doubt + _OLDER * max(newer[slot] - 1, 0)


def _one_step_back(path: Path, asked: Asked, nodes: Nodes) -> Path | None:
    """The value before the one that the path found, or before the one that the question names."""
    for edge in reversed(path.edges):
        for old in reversed(edge.closed):
            if old in nodes.row_of and not asked.fit(old.value).is_named:
                return Path((old, edge), old.value, path.bits, path.score)
    return None
