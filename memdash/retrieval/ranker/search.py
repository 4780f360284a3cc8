"""One question's way through the index: score, follow the best rows' leads, and rank."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.match import Match
from memdash.retrieval.ranker.next_step import NextStep
from memdash.retrieval.ranker.question import read_question
from memdash.retrieval.ranker.signals import (
    EVERY,
    PRESENT,
    Seeds,
    Signal,
    first_signals,
    second_signals,
)
from memdash.retrieval.ranker.weights import Weights
from memdash.retrieval.ranking import descending

# Scores are log odds, so a margin is a ratio to the best row's chance of being evidence.
_SEED_MARGIN = 3.5
_SEEDS = 5
_SIZE_PENALTY = 0.7


class Search:
    def __init__(self, question: str, index: PassageIndex) -> None:
        self.question, self.index = question, index
        self.match = Match(read_question(question), index)
        self.signals: list[Signal] = []  # kept for fitting the weights
        self.scores = np.zeros(len(index), np.float32)
        self.add(first_signals(self.match), index.weights)
        self.add(second_signals(self.match, self.seeds()), index.weights)

    def add(self, signals: Iterable[Signal], weights: Weights) -> None:
        """Adds signals to the scores, each by its weight."""
        scores, gains = self.scores, self.index.gains()
        for signal in signals:
            name, rows, values = signal
            self.signals.append(signal)
            if (gain := gains.get(name)) is None:
                weighted = values * weights.get(name, 0.0)
            else:
                weighted = gain if rows is EVERY else gain[rows]
                weighted = weighted if values is PRESENT else weighted * values
            if rows is EVERY:
                scores += weighted
            else:
                scores[rows] += weighted

    def seeds(self) -> Seeds:
        """The few best rows so far, each with its share of the belief that it is the evidence."""
        rows = self.leading(_SEED_MARGIN, _SEEDS)
        odds = [math.exp(self.scores.item(row) - self.scores.item(rows[0])) for row in rows]
        total = sum(odds)
        return [(row, each / total) for row, each in zip(rows, odds, strict=True)]

    def leading(self, margin: float, most: int) -> list[int]:
        """The rows with the best scores, best first, down to a margin below the top."""
        rows = (self.scores >= self.scores[self.scores.argmax()] - margin).nonzero()[0]
        values = self.scores[rows]
        if len(rows) > 16 * most:
            kept = values >= np.partition(values, -most)[-most]
            rows, values = rows[kept], values[kept]
        return list(rows[values.argsort(kind="stable")[: -most - 1 : -1]].tolist())

    @cached_property
    def next_step(self) -> NextStep | None:
        """What an agent would need next, if the conversation is an agent's log."""
        identifiers = self.index.identifiers
        return (
            NextStep(self.match, self.scores, identifiers, self.question) if identifiers else None
        )

    def worth(self) -> np.ndarray:
        """Under a budget, what counts is the chance of being evidence for each token spent."""
        return self.scores - _SIZE_PENALTY * self.index.trait("length")

    def ranked(self) -> Iterator[int]:
        """Every row, the most worthwhile first."""
        return descending(self.worth())
