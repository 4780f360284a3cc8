"""How sure a rate is, and whether one memory really beats another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

ALPHA = 0.05
Z_SCORE = NormalDist().inv_cdf(1 - ALPHA / 2)
# A bootstrap over fewer conversations than this gives intervals that are too narrow.
BOOTSTRAP_CONVERSATIONS = 20
_RESAMPLES = 4000


@dataclass(frozen=True, slots=True)
class Rate:
    hits: int
    total: int

    @classmethod
    def of(cls, results: Iterable[bool | None]) -> "Rate":
        """The share that is true. None means not scored, and is left out."""
        counts = Counter(results)
        return cls(counts[True], counts[True] + counts[False])

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.hits, self.total)

    @property
    def percent(self) -> str:
        """Rounded, but never to 100% with a miss or to 0% with a hit."""
        if not self.total:
            return "–"
        share = self.hits / self.total
        if 0.995 <= share < 1:
            return ">99%"
        return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"

    def reaches(self, percent: float) -> bool:
        """Rounded first, so that a rate exactly at the mark is not lost to floating point."""
        return 100 * self.hits >= round(percent * self.total, 6)

    def __str__(self) -> str:
        return f"{self.percent} ({self.hits:,}/{self.total:,})" if self.total else "–"


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two memories on the same questions, from the side of the first."""

    wins: int
    ties: int
    losses: int
    p_value: float
    method: str  # "exact" or "bootstrap"
    interval: tuple[float, float] | None = None  # of the difference; the bootstrap gives one

    @property
    def difference(self) -> float:
        total = self.wins + self.ties + self.losses
        return (self.wins - self.losses) / total if total else 0.0

    @property
    def too_close(self) -> bool:
        return self.p_value >= ALPHA


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% score interval of Wilson (1927). With no trials it is everything."""
    if not total:
        return 0.0, 1.0
    centre = (hits + Z_SCORE**2 / 2) / (total + Z_SCORE**2)
    half = Z_SCORE * sqrt(hits * (total - hits) / total + Z_SCORE**2 / 4) / (total + Z_SCORE**2)
    return (centre - half if hits else 0.0), (centre + half if hits < total else 1.0)


def sign_test(wins: int, losses: int) -> float:
    """McNemar's exact two-sided p-value: a fair coin over the questions that differ.

    Written out because importing scipy.stats would add a second to the first chart.
    """
    trials = wins + losses
    ways = tail = 1
    for taken in range(min(wins, losses)):
        ways = ways * (trials - taken) // (taken + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << trials))


def compare(pairs: Iterable[tuple[str, bool, bool]]) -> Comparison:
    """Compare two memories from (conversation, first was right, second was right) rows.

    Questions on one conversation rise and fall together, so whole conversations are resampled
    when there are enough of them. With few, the exact test over questions is all there is.
    """
    margins: dict[str, list[int]] = {}
    for conversation, first, second in pairs:
        margins.setdefault(conversation, []).append(first - second)
    counts = Counter(margin for group in margins.values() for margin in group)
    wins, ties, losses = counts[1], counts[0], counts[-1]
    exact = sign_test(wins, losses)
    if len(margins) < BOOTSTRAP_CONVERSATIONS:
        return Comparison(wins, ties, losses, exact, "exact")
    resampled, interval = _bootstrap(list(margins.values()))
    # Four wins and no losses almost never resample to zero, yet a coin does that one time in
    # eight. The bootstrap may therefore add doubt, and never removes any.
    return Comparison(wins, ties, losses, max(exact, resampled), "bootstrap", interval)


def _bootstrap(groups: Sequence[Sequence[int]]) -> tuple[float, tuple[float, float]]:
    import numpy as np

    # Conversations with the same margin and size are interchangeable, so draw counts of each kind.
    totals = [(sum(group), len(group)) for group in groups]
    kinds, counts = np.unique(totals, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(groups), counts / len(groups), _RESAMPLES)
    margins, sizes = (draws @ kinds).T
    differences = margins / sizes
    low, high = np.quantile(differences, [ALPHA / 2, 1 - ALPHA / 2])
    p_value = 2 * min((differences <= 0).mean(), (differences >= 0).mean())
    return min(1.0, float(p_value)), (float(low), float(high))
