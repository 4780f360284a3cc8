"""Ranks the turns for a question: seed, spread, walk, and stop when the answer is in hand."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from memdash.core import Snippet
from memdash.extract.relations import NEWS, REPLACEMENT
from memdash.extract.values import likeness
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.question import Question
from memdash.memories.graph.seeding import EVERY, Match, Signal, seed_signals
from memdash.memories.graph.spreading import Seeds, spread_signals
from memdash.memories.graph.turn_index import TurnIndex, TurnNode
from memdash.memories.graph.walk import Path, best_path, is_wanted
from memdash.retrieval.ranking import best_first

_SEEDS = 6
_LEAST_BELIEF = 0.03
_MARGIN = 9.0  # scores are log odds: a turn this far behind the best is not worth its tokens
_SIZE_PENALTY = 0.9


@cache
def load_weights(with_embeddings: bool) -> dict[str, float]:
    """Log odds per unit of each signal, as fitted by benchmarks/fit_graph.py."""
    sets = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return dict(sets["embeddings" if with_embeddings else "words"])


class Recall:
    def __init__(
        self, question: Question, index: TurnIndex, ledger: Ledger, weights: Mapping[str, float]
    ) -> None:
        self._index, self._ledger, self._weights = index, ledger, weights
        self.match = Match(question, index)
        self.signals: list[Signal] = []
        self.scores = index.priors.values.copy()
        self._add(seed_signals(self.match))
        self._add(spread_signals(self.match, ledger, self._seeds()))
        self.path = best_path(self.match, ledger, self.scores - self.scores.max())
        if self.path:
            rows = list({index.row_of[edge.turn]: None for edge in self.path.edges})
            self._add([("on_path", rows, float(self.match.share[self.path.bits]))])

    def snippets(self) -> Iterator[Snippet]:
        if self.match.meaning is None and not self._has_a_lead():
            return
        sent: set[int] = set()
        for node in self._ranked():
            # A pronoun is no use without the turn that says what it means.
            antecedent = self._index.row_of.get(node.antecedent or 0)
            chain = (
                [node]
                if antecedent is None or len(sent) > 3
                else [node, self._index.nodes[antecedent]]
            )
            for each in chain:
                if each.turn.number not in sent and not self._is_left_out(each):
                    sent.add(each.turn.number)
                    yield self._snippet(each)

    def _add(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            name, rows, values = signal
            self.signals.append(signal)
            weight = np.float32(self._weights.get(name, 0.0))
            if rows is EVERY:
                self.scores += weight * values
            else:
                self.scores[rows] += weight * values

    def _seeds(self) -> Seeds:
        scores = self.scores
        rows = (scores >= scores.max() + np.log(_LEAST_BELIEF)).nonzero()[0]
        rows = rows[np.argsort(scores[rows], kind="stable")[: -_SEEDS - 1 : -1]]
        beliefs = np.exp(scores[rows] - scores[rows[0]])
        return list(zip(rows.tolist(), (beliefs / beliefs.sum()).tolist(), strict=True))

    def _has_a_lead(self) -> bool:
        question = self.match.question
        dated = (question.month or question.year) and self._index.months.values.any()
        return bool(self.match.tracked or self.match.speaker_terms or dated)

    def _ranked(self) -> Iterator[TurnNode]:
        index = self._index
        if self.path and self._settles_the_question(self.path):
            yield from self._path_nodes(self.path)
            yield from self._possible_updates(self.path)
            return
        # Under a budget, what counts is the chance of being evidence for each token spent.
        worth = self.scores - _SIZE_PENALTY * index.trait("length")
        on_path = self._path_nodes(self.path) if self.path else []
        for rank, row in enumerate(best_first(worth - (worth.max() - _MARGIN))):
            yield index.nodes[row]
            if rank < 2 and index.nodes[row] in on_path and self._explains_most(self.path):
                yield from on_path

    def _path_nodes(self, path: Path) -> list[TurnNode]:
        return [self._index.nodes[self._index.row_of[edge.turn]] for edge in path.edges]

    def _explains_most(self, path: Path | None) -> bool:
        return path is not None and self.match.share[path.bits] > 0.7

    def _settles_the_question(self, path: Path) -> bool:
        """Every word is accounted for, and the path ends in the one value that there can be."""
        match, last = self.match, path.edges[-1]
        question = match.question
        unexplained = [t for i, t in enumerate(match.tracked) if not path.bits >> i & 1]
        return (
            all(term in question.focus for term in (*unexplained, *match.unknown))
            and not (question.about_past or question.several or match.speaker_terms)
            and path.end == last.value
            and is_wanted(path.end, question)
            and not self._ledger.is_many_valued(last)
            and not any(node.says_more for node in self._path_nodes(path))
        )

    def _possible_updates(self, path: Path) -> Iterator[TurnNode]:
        """Later turns that may have changed the answer in words that no rule understood."""
        index, scores = self._index, self.scores
        first = min(index.row_of[edge.turn] for edge in path.edges)
        for row in best_first(scores - (scores.max() - _MARGIN / 2)):
            node = index.nodes[row]
            has_rival = any(likeness(path.end, name) == 2 for name in node.mentions)
            announces = NEWS.search(node.turn.text) or REPLACEMENT.search(node.turn.text)
            if row > first and (has_rival or announces) and index.trait("asks")[row] < 1:
                yield node

    def _is_left_out(self, node: TurnNode) -> bool:
        return node.is_outdated and not node.says_more and not self.match.question.about_past

    def _snippet(self, node: TurnNode) -> Snippet:
        walked = self.path.edges if self.path else ()
        return node.snippet(tuple(edge for edge in node.edges if edge in walked))
