"""A 95% interval for a share of tests, with conversations as the unit.

Tests in one conversation pass and fail together, so they count for less than their number. This is
Wilson's interval at the effective sample size: the tests divided by the design effect (Kish 1965).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memdash.scoring.statistics import Rate, wilson

# Few conversations cannot show how alike their tests are, so at least this correlation, divided by
# their number, is assumed. One conversation then counts as five tests at most, and two as twenty.
_ASSUMED_CORRELATION = 0.2
_MOST_GROWTH = 1000


@dataclass(frozen=True, eq=False)
class Tally:
    """The tests passed and the tests set, in each conversation that has any."""

    hits: np.ndarray
    totals: np.ndarray
    least_correlation: float = 0  # what other set-ups showed of the same conversations

    @cached_property
    def rate(self) -> Rate:
        return Rate(int(self.hits.sum()), int(self.totals.sum()))

    @cached_property
    def correlation(self) -> float | None:
        """How alike the tests of one conversation are, from 0 to 1. None if nothing shows it."""
        conversations, rate = len(self.totals), self.rate
        if conversations < 2 or not 0 < rate.hits < rate.total or self._size == 1:
            return None
        share = rate.hits / rate.total
        spread = np.square(self.hits - share * self.totals).sum() / (1 - 1 / conversations)
        design_effect = spread / (rate.total * share * (1 - share))
        return float(np.clip((design_effect - 1) / (self._size - 1), 0, 1))

    @cached_property
    def interval(self) -> tuple[float, float]:
        return self._interval(1) if self.rate.total else (0.0, 1.0)

    def growth_to_prove(self, least: float) -> float | None:
        """How many times as many such conversations would bring the lower end up to `least`.

        That is if the share stayed as it is. None: no likely number would.
        """
        growth = 1.0
        while self.rate.total and growth < _MOST_GROWTH:
            if self._interval(growth)[0] >= least:
                return growth
            growth *= 1.02
        return None

    def perfect(self) -> "Tally":
        return replace(self, hits=self.totals)

    @cached_property
    def _size(self) -> float:
        """The number of tests in the conversation of the average test."""
        return float(np.square(self.totals).sum() / self.rate.total)

    def _interval(self, growth: float) -> tuple[float, float]:
        assumed = _ASSUMED_CORRELATION / (growth * len(self.totals))
        correlation = max(self.correlation or 0, self.least_correlation, assumed)
        worth = growth / (1 + (self._size - 1) * correlation)
        return wilson(worth * self.rate.hits, worth * self.rate.total)  # type: ignore[arg-type]
