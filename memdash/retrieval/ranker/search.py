"""One question's way through the index: score, follow the best rows' leads, and rank."""

import math
from collections.abc import Iterable, Iterator, MutableSequence
from functools import cached_property
from typing import cast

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
        # The same numbers, far quicker to reach one at a time.
        self.cells = cast("MutableSequence[float]", self.scores.data)
        self._gains = index.gains()
        self.add(first_signals(self.match), index.weights)
        self.add(second_signals(self.match, self.seeds()), index.weights)

    def add(self, signals: Iterable[Signal], weights: Weights) -> None:
        """Adds signals to the scores, each by its weight."""
        scores, gains, signals = self.scores, self._gains, list(signals)
        self.signals += signals
        for name, rows, values in signals:
            gain, weight = gains.get(name), weights.get(name, 0.0)
            if isinstance(values, list):
                cells = self.cells
                for row, value in zip(cast("list[int]", rows), values, strict=True):
                    cells[row] += value * (weight if gain is None else gain.item(row))
                continue
            if gain is None:
                weighted = values * weight
            else:
                weighted = gain if rows is EVERY else gain[rows]
                weighted = weighted if values is PRESENT else weighted * values
            if rows is EVERY:
                scores += weighted
            else:
                scores[rows] += weighted

    def seeds(self) -> Seeds:
        """The few best rows so far, each with its share of the belief that it is the evidence."""
        left = self.scores[::-1].copy()  # reversed, so that the later row wins a tie
        top = left.item(left.argmax())
        odds: dict[int, float] = {}
        while len(odds) < _SEEDS:  # for so few, quicker than any sort
            place = int(left.argmax())
            if (lag := left.item(place) - top) < -_SEED_MARGIN:
                break
            odds[len(left) - 1 - place] = math.exp(lag)
            left[place] = -np.inf
        total = sum(odds.values())
        return [(row, each / total) for row, each in odds.items()]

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
