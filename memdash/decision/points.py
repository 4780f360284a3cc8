"""Each set-up of a sweep as a point: its accuracy, how sure that is, and its bill."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from memdash.cost.bills import Bill
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.decision.interval import Tally
from memdash.memories.built_in import AS_LOGGED
from memdash.memories.options import MemoryKind
from memdash.memories.registry import memory_kind
from memdash.replay.spec import SetUp
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.scoring.step import INVALID
from memdash.sweep.results import HISTORY, LOGGED, PASSED, UNSCORED, Sweep

# What rules a set-up out, however rarely it happens: no agent could recover from it.
FAULTS = {"task": "Loses the task", "thread": "Loses the thread", INVALID: "Invalid requests"}
_PLACES = 6  # of a dollar: beyond these, the same charges summed in another order differ


@dataclass(frozen=True, eq=False, kw_only=True)
class Point:
    set_up: SetUp
    marks: np.ndarray  # one for each of the sweep's queries
    tally: Tally
    bill: Bill
    faults: Mapping[str, int] = field(default_factory=dict)  # requests, by one of FAULTS
    installable: bool = True
    bill_error: float = 0  # for "as logged": how far its modelled bill is from the recorded one

    @property
    def kind(self) -> MemoryKind:
        return AS_LOGGED if self.set_up == LOGGED else memory_kind(self.set_up.memory)

    @property
    def config_line(self) -> str | None:
        """If it is a coding agent's setting, the line of configuration that makes it."""
        return self.kind.setting.line.format(self.set_up.budget) if self.kind.setting else None

    @property
    def unharmed(self) -> Rate:
        """Of the conversations that have tests, those that passed them all."""
        return Rate.of((self.tally.hits == self.tally.totals).tolist())

    @property
    def rate(self) -> Rate:
        return self.tally.rate

    @property
    def share(self) -> float:
        return self.rate.share or 0.0

    @property
    def usd(self) -> float:
        """A month's bill; infinite if there is none."""
        return round(self.bill.monthly_usd, _PLACES) if self.bill.requests else math.inf

    @property
    def excluded(self) -> str | None:
        """Why it cannot be chosen, whatever the constraints."""
        if self.kind.ceiling:
            return "Never ranked"
        if not self.bill.requests:
            return "Failed" if self.bill.error else "Has no bill"
        if fault := next(filter(self.faults.get, FAULTS), None):
            return FAULTS[fault]
        if not (self.installable or self.kind.setting or self.kind.uncut):
            return "Cannot be installed"
        turn = not (self.set_up == LOGGED or self.kind.setting) and self.bill.overflow_turn
        return f"Too long from turn {turn:,}" if turn else None


def points_of(
    sweep: Sweep, pricing: Pricing, measure: str = "evidence", run: Run | None = None
) -> tuple[Point, ...]:
    """A point for each set-up. A `run` with a model adds what that model spent on upkeep."""
    marks = {each: sweep.marks(each, measure) for each in sweep.set_ups}
    tallies = {each: _tally(marks[each], sweep.conversation_of) for each in marks}
    # A set-up that passes every test cannot show how alike a conversation's tests are. Others can.
    shown = [each.correlation for each in tallies.values() if each.correlation is not None]
    usual = median(shown) if shown else 0
    points = (
        Point(
            set_up=each,
            marks=marks[each],
            tally=replace(tallies[each], least_correlation=usual),
            bill=sweep.bill(each, pricing, run),
            faults=sweep.faults(each),
            installable=not (sweep.plan and sweep.plan.configured),
        )
        for each in sweep.set_ups
    )
    return tuple(
        _checked(each, sweep, pricing) if each.set_up == LOGGED else each for each in points
    )


def _checked(logged: Point, sweep: Sweep, pricing: Pricing) -> Point:
    """The log's own point, held against what it really paid."""
    checked = reconcile([trial.log for trial in sweep.trials[HISTORY]], pricing)
    return replace(logged, bill_error=abs(checked.total.error) if checked else 0)


def frontier(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on cost or accuracy without losing on the other one."""
    found: list[Point] = []
    for point in sorted(points, key=lambda each: (each.usd, -each.share)):
        last = found[-1] if found else None
        if (
            not last
            or point.share > last.share
            or (point.usd, point.share) == (last.usd, last.share)
        ):
            found.append(point)
    return found


def _tally(marks: np.ndarray, conversation_of: np.ndarray) -> Tally:
    totals = np.bincount(conversation_of, marks != UNSCORED).astype(int)
    hits = np.bincount(conversation_of, marks == PASSED).astype(int)
    return Tally(hits[totals > 0], totals[totals > 0])
