"""The rule: the cheapest memory that meets the constraints, and the better one at equal cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memdash.bench.run import Run
from memdash.bench.statistics import Comparison, Rate
from memdash.core import MemdashError
from memdash.cost import bills as billing
from memdash.report.cost.text import LEVEL
from memdash.report.summary import MEASURES, is_ceiling, paired, scored_measures, summarise

DEFAULT_ACCURACY = 80


@dataclass(frozen=True)
class Constraints:
    min_accuracy: float = DEFAULT_ACCURACY  # percent
    measure: str | None = None  # one of MEASURES; None is the one that ranks the run
    max_cost: float | None = None  # USD a month

    def __post_init__(self) -> None:
        if not 0 <= self.min_accuracy <= 100:
            raise MemdashError(f"The least accuracy is {self.min_accuracy:g}%. Use 0 to 100.")
        if self.max_cost is not None and not 0 <= self.max_cost < math.inf:
            raise MemdashError(
                f"The most cost is {self.max_cost:g}. Use 0 or more US dollars a month."
            )


@dataclass(frozen=True)
class Option:
    memory: str
    rate: Rate
    monthly_usd: float | None  # None: it has no bill
    excluded: str | None = None  # why it cannot be chosen, whatever the constraints

    @property
    def usd(self) -> float:
        return math.inf if self.monthly_usd is None else self.monthly_usd

    @property
    def share(self) -> float:
        return self.rate.share or 0.0


@dataclass(frozen=True)
class Decision:
    run: Run
    constraints: Constraints
    measure: str | None  # None: no question is scored
    options: tuple[Option, ...]

    @cached_property
    def candidates(self) -> list[Option]:
        """Those that could be chosen under some constraints, cheapest first."""
        return sorted((each for each in self.options if not each.excluded), key=lambda o: o.usd)

    @cached_property
    def able(self) -> list[Option]:
        """Those that meet both constraints, cheapest first."""
        return [each for each in self.candidates if self.accurate(each) and self.affordable(each)]

    @cached_property
    def choice(self) -> Option | None:
        level = (each for each in self.able if each.usd <= self.able[0].usd * (1 + LEVEL))
        return max(level, key=lambda each: each.share, default=None)

    @cached_property
    def close_rivals(self) -> list[Option]:
        """Those that cost no more than the choice, and that chance alone may have put behind it."""
        if not (choice := self.choice):
            return []
        return [
            each
            for each in self.candidates
            if each is not choice
            and self.affordable(each)
            and each.usd <= choice.usd * (1 + LEVEL)
            and self.test(choice, each).too_close
        ]

    def accurate(self, option: Option) -> bool:
        return bool(option.rate.total) and option.rate.reaches(self.constraints.min_accuracy)

    def affordable(self, option: Option) -> bool:
        most = self.constraints.max_cost
        return most is None or round(option.usd, 6) <= most

    def test(self, first: Option, second: Option) -> Comparison:
        return paired(self.run, first.memory, second.memory, self.measure or "evidence")

    def requiring(self, min_accuracy: float) -> "Decision":
        return replace(self, constraints=replace(self.constraints, min_accuracy=min_accuracy))

    def billed(self, bills: Sequence[billing.Bill]) -> "Decision":
        """The same scores and constraints, with other bills."""
        rates = {option.memory: option.rate for option in self.options}
        return replace(self, options=_options(rates, bills))


def decide(run: Run, bills: Sequence[billing.Bill], constraints: Constraints) -> Decision:
    scored = scored_measures(run)
    if scored and constraints.measure not in (None, *scored):
        raise MemdashError(
            f'No question is scored for "{MEASURES[str(constraints.measure)].lower()}". '
            f"Label some, or set the least accuracy on {scored[0]}."
        )
    measure = (constraints.measure or scored[0]) if scored else None
    rates = {name: each.rate(measure or "evidence") for name, each in summarise(run).items()}
    return Decision(run, constraints, measure, _options(rates, bills))


def _options(rates: dict[str, Rate], bills: Sequence[billing.Bill]) -> tuple[Option, ...]:
    billed = {bill.memory: bill for bill in bills if bill.requests}
    options = []
    for memory, rate in rates.items():
        bill, excluded = billed.get(memory), None
        if is_ceiling(memory):
            excluded = "Never ranked"
        elif bill is None:
            excluded = "Has no bill"
        elif bill.overflow_turn:
            excluded = f"Too long from turn {bill.overflow_turn:,}"
        options.append(Option(memory, rate, bill.monthly_usd if bill else None, excluded))
    return tuple(options)
