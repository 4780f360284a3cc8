"""One question's way through the index: score, follow the best rows' leads, and rank."""

import math
from collections.abc import Iterable, Iterator, MutableSequence
from itertools import islice
from typing import cast

import numpy as np

from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.match import Match
from memdash.retrieval.ranker.question import read_question
from memdash.retrieval.ranker.signals import Seeds, Signal, first_signals, second_signals
from memdash.retrieval.ranker.weights import Weights
from memdash.retrieval.ranking import descending

# Scores are log odds, so a margin is a ratio to the best row's chance of being evidence.
_SEED_MARGIN = 3.5
_SEEDS = 5
_SIZE_PENALTY = 0.7
# An agent's message is seldom a question about the past, so its words count for less than which
# results are in use. Set on the tuning logs.
_STEP_WORDS = 0.3
_RESULT, _IDLE, _OUTDATED = 6.0, -1.5, -6.0


class Search:
    def __init__(self, question: str, index: PassageIndex) -> None:
        self.question, self.index = question, index
        self.match = Match(read_question(question), index)
        self.signals: list[Signal] = []  # kept for fitting the weights
        self.scores = np.zeros(len(index), np.float32)
        # The same numbers, far quicker to reach one at a time.
        self.cells = cast("MutableSequence[float]", self.scores.data)
        self._gains = index.gains()
        self.add(first_signals(self.match), index.weights)
        self.add(second_signals(self.match, self.seeds()), index.weights)

    def add(self, signals: Iterable[Signal], weights: Weights) -> None:
        """Adds signals to the scores, each by its weight, which may vary with a row's traits."""
        signals = list(signals)
        self.signals += signals
        for name, rows, values in signals:
            gain = self._gains[name][rows] if name in self._gains else 0
            self.scores[rows] += (weights.get(name, 0.0) + gain) * np.asarray(values, np.float32)

    def seeds(self) -> Seeds:
        """The few best rows so far, each with its share of the belief that it is the evidence."""
        best = list(islice(descending(self.scores), _SEEDS))
        lags = {row: self.cells[row] - self.cells[best[0]] for row in best}
        odds = {row: math.exp(lag) for row, lag in lags.items() if lag >= -_SEED_MARGIN}
        total = sum(odds.values())
        return [(row, each / total) for row, each in odds.items()]

    def worth(self) -> np.ndarray:
        """Under a budget, what counts is the chance of being evidence for each token spent."""
        worth = self.scores - _SIZE_PENALTY * self.index.trait("length")
        if not (use := self.index.use) or not use.results:
            return worth
        starts = self.index.turn_starts
        results = (use.results.get(self.index.turns[start].number) for start in starts)
        by_turn = [
            _RESULT
            + _IDLE * math.log1p(use.now - each.used_at)
            + _OUTDATED * bool(each.outdated_by)
            if each
            else 0
            for each in results
        ]
        by_row = np.repeat(by_turn, np.diff(starts, append=len(worth)))
        return (
            worth + _STEP_WORDS * by_row
            if self.match.question.asks
            else _STEP_WORDS * worth + by_row
        )

    def ranked(self) -> Iterator[int]:
        """Every row, the most worthwhile first."""
        return descending(self.worth())
