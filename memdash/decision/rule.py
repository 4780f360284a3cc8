"""The rule: the cheapest set-up whose accuracy is surely enough, if it is worth a change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError
from memdash.cost.senders import BASELINE
from memdash.decision.interval import Tally
from memdash.decision.points import Point, frontier
from memdash.questions.hindsight import gets_hindsight
from memdash.replay.spec import Spec
from memdash.scoring.statistics import Comparison, compare
from memdash.scoring.summary import MEASURES
from memdash.sweep.results import LOGGED, PASSED, UNSCORED, Sweep

DEFAULT_ACCURACY = 80
DEFAULT_ON_LOGS = 90  # an agent takes many steps, and each one that is lost costs a request
TIE = 0.01  # bills this close are the same bill
WORTH_A_CHANGE = 0.05  # a smaller saving is no reason to change


def default_accuracy(scenarios: Sequence[Scenario], spec: Spec) -> float:
    is_log = any(gets_hindsight(each, spec.hindsight) for each in scenarios)
    return float(DEFAULT_ON_LOGS if is_log else DEFAULT_ACCURACY)


@dataclass(frozen=True)
class Constraints:
    min_accuracy: float = DEFAULT_ACCURACY  # percent
    measure: str = "evidence"  # one of MEASURES
    max_cost: float | None = None  # USD a month

    def __post_init__(self) -> None:
        if not 0 <= self.min_accuracy <= 100:
            raise MemdashError(f"The minimum accuracy is {self.min_accuracy:g}%. Use 0 to 100.")
        if self.measure not in MEASURES:
            raise MemdashError(f'There is no measure "{self.measure}". Use evidence or answered.')
        if self.max_cost is not None and not 0 <= self.max_cost < math.inf:
            raise MemdashError(
                f"The maximum cost is {self.max_cost:g}. Use 0 or more US dollars a month."
            )


@dataclass(frozen=True)
class Shortfall:
    """About how much more testing would prove a point, if its accuracy held."""

    tests: int
    conversations: int


@dataclass(frozen=True, eq=False)
class Decision:
    sweep: Sweep
    points: tuple[Point, ...]
    constraints: Constraints

    def __post_init__(self) -> None:
        if self.constraints.max_cost is not None and not all(p.bill.priced for p in self.points):
            raise MemdashError(
                "A maximum cost needs prices, and the logs' model has none. Give its input and "
                "output prices, or choose a model."
            )
        if self.constraints.measure == "answered" and not self.tests:
            marks = (self.sweep.marks(each.set_up, "evidence") for each in self.points)
            if any((each != UNSCORED).any() for each in marks):
                raise MemdashError(
                    'No question is scored for "answered". Label some, or set the minimum '
                    "accuracy on evidence."
                )

    @cached_property
    def verdict(self) -> str:
        """`use`, `too_close`, `none_meets` or `not_enough_tests`."""
        if self.choice:
            return "too_close" if self.close_rival else "use"
        if not self.affordable:
            return "none_meets"
        # With so few tests that a perfect score would prove nothing, a low one is no verdict.
        perfect = self.affordable[0].tally.perfect()
        too_few = perfect.interval[0] < self.least < 1 or not perfect.rate.total
        return "not_enough_tests" if self.promising or too_few else "none_meets"

    @cached_property
    def choice(self) -> Point | None:
        return self._unless_too_little([each for each in self.affordable if self.proven(each)])

    @cached_property
    def reference(self) -> Point | None:
        """What the team runs today: the log's own requests, or else full history."""
        return next((each for each in self.points if each.set_up == LOGGED), self.history)

    @cached_property
    def among_settings(self) -> bool:
        """Whether a coding agent's own settings were tried, in place of memories."""
        return bool(self.sweep.plan and self.sweep.plan.configured)

    @cached_property
    def margin(self) -> float:
        """The least saving that is a reason to change. The bill's own error could explain less."""
        return max(WORTH_A_CHANGE, self.reference.bill_error if self.reference else 0)

    def saving(self, point: Point) -> float:
        """As a share of the reference's bill."""
        usd = self.reference.usd if self.reference else 0
        return 1 - point.usd / usd if 0 < usd < math.inf else 0.0

    @cached_property
    def promising(self) -> list[Point]:
        """Affordable points that scored enough, whether or not that is proven. Cheapest first."""
        least = self.constraints.min_accuracy
        return [each for each in self.affordable if each.rate.total and each.rate.reaches(least)]

    @cached_property
    def leader(self) -> Point | None:
        """The choice; without one, the point that comes nearest to being it."""
        best = max(self.affordable or self.candidates, key=lambda each: each.share, default=None)
        return self.choice or self._unless_too_little(self.promising) or best

    @cached_property
    def close_rival(self) -> Point | None:
        """The cheapest point that scored enough, saves money, and trails by no more than chance."""
        if not (choice := self.choice):
            return None
        cheaper = (each for each in self.promising if each.usd < choice.usd * (1 - self.margin))
        return next((each for each in cheaper if not self._is_ahead(choice, each)), None)

    @cached_property
    def candidates(self) -> list[Point]:
        """The points that some constraints could choose, cheapest first."""
        return sorted((each for each in self.points if not each.excluded), key=lambda p: p.usd)

    @cached_property
    def affordable(self) -> list[Point]:
        most = self.constraints.max_cost
        return [each for each in self.candidates if most is None or each.usd <= most]

    @cached_property
    def frontier(self) -> list[Point]:
        return frontier(self.candidates)

    @cached_property
    def history(self) -> Point | None:
        return next((each for each in self.points if each.set_up.memory == BASELINE), None)

    @cached_property
    def tests(self) -> list[Query]:
        """The questions and hindsight tests that the accuracy is a share of."""
        marks = max((each.marks for each in self.points), key=lambda m: (m != UNSCORED).sum())
        queries = zip(self.sweep.queries, marks, strict=True)
        return [query for query, mark in queries if mark != UNSCORED]

    @cached_property
    def more_tests(self) -> Shortfall | None:
        """For `not_enough_tests`: the least that could bring a verdict. None if nothing could."""
        if self.verdict != "not_enough_tests":
            return None
        best = max(self.affordable, key=lambda each: each.tally.interval[0])
        return self.shortfall(best) or self.shortfall(replace(best, tally=best.tally.perfect()))

    @property
    def least(self) -> float:
        return self.constraints.min_accuracy / 100

    def proven(self, point: Point) -> bool:
        """Whether the lower end of its interval meets the minimum accuracy."""
        return bool(point.rate.total) and point.tally.interval[0] >= self.least

    def shortfall(self, point: Point) -> Shortfall | None:
        tally = point.tally
        if not tally.rate.total:  # as many as a perfect score needs, at one a conversation
            tally = Tally(np.ones(1, int), np.ones(1, int))
        if not (growth := tally.growth_to_prove(self.least)):
            return None
        conversations = max(math.ceil(len(tally.totals) * growth) - len(point.tally.totals), 1)
        return Shortfall(math.ceil(conversations * tally.totals.mean()), conversations)

    def compared(self, first: Point, second: Point) -> Comparison:
        """Two points, test by test."""
        both = (first.marks != UNSCORED) & (second.marks != UNSCORED)
        columns = self.sweep.conversation_of, first.marks == PASSED, second.marks == PASSED
        return compare(zip(*(column[both].tolist() for column in columns), strict=True))

    def requiring(self, min_accuracy: float) -> "Decision":
        return replace(self, constraints=replace(self.constraints, min_accuracy=min_accuracy))

    def figures(self, point: Point) -> dict[str, Any]:
        """A point as plain values, for JSON and tables. Shares run from 0 to 1."""
        scored, billed = bool(point.rate.total), bool(point.bill.requests)
        return {
            "memory": point.set_up.memory,
            "budget": point.set_up.budget,
            "setting": point.config_line,
            "accuracy": point.rate.share,
            "interval": list(point.tally.interval) if scored else None,
            "monthly_usd": point.bill.monthly_usd if billed and point.bill.priced else None,
            "on_frontier": point in self.frontier,
            "passed": point.rate.hits,
            "tests": point.rate.total,
            "conversations_unharmed": point.unharmed.share,
            "saving": self.saving(point) if billed else None,
            "faults": dict(point.faults),
            "caching": point.bill.caching if billed else None,
            "excluded": point.excluded,
        }

    def _unless_too_little(self, good_enough: list[Point]) -> Point | None:
        """The cheapest of these. If that saves too little over the reference, the reference."""
        best = _cheapest(good_enough)
        if best and self.reference in good_enough and self.saving(best) < self.margin:
            return self.reference
        return best

    def _is_ahead(self, first: Point, second: Point) -> bool:
        return first.share > second.share and not self.compared(first, second).too_close


def _cheapest(points: list[Point]) -> Point | None:
    """Among those that tie with the cheapest: the simplest, and then the most accurate."""
    tied = (each for each in points if each.usd <= points[0].usd * (1 + TIE))
    return min(
        tied,
        key=lambda each: (each.kind.complexity, -each.share),
        default=None,
    )
