"""The chain of facts that accounts for most of a question."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Cells

_LONGEST_PATH = 3
_FAN_OUT = 8
_BEAM = 3
_HOP_COST = 0.1
_WORTH_OF_A_SCORE = 0.05
_by_score = attrgetter("score")


class Path(NamedTuple):
    edges: tuple[Edge, ...]
    end: str  # the entity that the path arrives at: its answer
    bits: int  # the question's tracked terms that its rows have
    score: float

    @property
    def hops(self) -> tuple[Edge, ...]:
        """Its edges, less the one that only shows when an earlier value ended."""
        return self.edges[:1] if self.edges[0].closed_by else self.edges


def best_path(
    asked: Asked, nodes: Nodes, ledger: Ledger, starts: Sequence[int], scores: Cells
) -> Path | None:
    """A beam search from the facts of the best rows, away from the end that is asked about."""
    if not starts:
        return None
    walk = _Walk(asked, nodes, ledger, scores, scores[starts[0]])
    beam = sorted(walk.first_steps(starts), key=_by_score, reverse=True)
    if not beam:
        return None
    best = beam[0]
    for _ in range(_LONGEST_PATH - 1):
        longer = [step for path in beam[:_BEAM] for step in walk.next_steps(path)]
        beam = sorted(longer, key=_by_score, reverse=True)
        if beam and beam[0].score > best.score:
            best = beam[0]
    return (asked.question.about_previous and _one_step_back(best, asked, nodes)) or best


class _Walk(NamedTuple):
    asked: Asked
    nodes: Nodes
    ledger: Ledger
    scores: Cells
    top_score: float

    def first_steps(self, starts: Sequence[int]) -> Iterator[Path]:
        asked = self.asked
        for row in starts:
            for said in self.nodes.by_row[row].edges[:3]:
                edge = said.successor
                current_row = self.nodes.row_of.get(edge)
                if edge.negated or edge.closed_by or current_row is None:
                    continue
                bits = asked.bits[row] | asked.bits[current_row]
                base = asked.share[bits] + _WORTH_OF_A_SCORE * self._lag(row)
                holder, value = asked.fit(edge.holder), asked.fit(edge.value)
                # The better the question names where a path starts, the better the path.
                if not value.is_named:
                    score = base + 0.2 * holder.named_share + value.as_answer + 0.02
                    yield Path((edge,), edge.value, bits, score)
                if not holder.is_named:
                    score = base + 0.2 * value.named_share + holder.as_answer
                    yield Path((edge,), edge.holder, bits, score)

    def next_steps(self, path: Path) -> Iterator[Path]:
        asked = self.asked
        if path.end in asked.match.index.rows_by_speaker and path.end == path.edges[-1].holder:
            return  # everything that a speaker says of themselves meets here
        if not path.edges[-1].joins_entities and path.end == path.edges[-1].object:
            return
        here = asked.fit(path.end)
        base = path.score - asked.share[path.bits] - here.as_answer - _HOP_COST
        for edge in self.ledger.current(path.end, _FAN_OUT):
            row = self.nodes.row_of.get(edge)
            if row is None or edge.negated or edge in path.edges:
                continue
            bits = path.bits | asked.bits[row]
            if bits == path.bits and here.is_wanted:
                continue
            end = edge.other_end(path.end)
            there = asked.fit(end)
            if not there.is_named:
                doubt = _WORTH_OF_A_SCORE * self._lag(row) / 2 - 0.05 * (end != edge.value)
                score = base + doubt + asked.share[bits] + there.as_answer
                yield Path((*path.edges, edge), end, bits, score)

    def _lag(self, row: int) -> float:
        return self.scores[row] - self.top_score


def _one_step_back(path: Path, asked: Asked, nodes: Nodes) -> Path | None:
    """The value before the one that the path found, or before the one that the question names."""
    for edge in reversed(path.edges):
        for old in reversed(edge.closed):
            if old in nodes.row_of and not asked.fit(old.value).is_named:
                return Path((old, edge), old.value, path.bits, path.score)
    return None
