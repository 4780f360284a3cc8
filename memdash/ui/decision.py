"""The sweep behind the Decide page, kept memory by memory so that an interruption loses little."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from cachetools import LRUCache

from memdash.bench.tasks import with_tests
from memdash.cost.pricing import Pricing
from memdash.report.decision.plan import Plan
from memdash.report.decision.points import Point, points_of
from memdash.report.decision.sweep import Sweep, finishing
from memdash.scenario.model import Scenario
from memdash.ui.widgets import progress

Result = TypeVar("Result")

# Shared between visitors, like ui/cache.py, so every key holds the conversations' digests.
_kept: LRUCache[Hashable, Any] = LRUCache(160)
_lock = threading.Lock()


def swept_points(
    scenarios: Sequence[Scenario],
    plan: Plan,
    pricing: Pricing,
    measure: str,
    arrived: Callable[[Sweep], None],
) -> tuple[Sweep, tuple[Point, ...]]:
    """The whole sweep and its points. `arrived` is given the sweep so far, while it grows."""
    digests = tuple(scenario.digest for scenario in scenarios)
    tested = _remembered(
        (plan.spec.hindsight, digests), lambda: tuple(with_tests(scenarios, plan.spec))
    )
    with _lock:
        done = {family: _kept.get((family, digests)) for family in plan.families()}

    def so_far() -> Sweep:
        trials = {each: found for part in done.values() if part for each, found in part.items()}
        return Sweep(tested, plan.spec, trials)

    if waiting := [family for family, part in done.items() if part is None]:
        with progress("Trying every set-up") as report:
            for family, trials in finishing(tested, waiting, report):
                with _lock:
                    done[family] = _kept[family, digests] = trials
                arrived(so_far())
    sweep = so_far()
    return sweep, _remembered(
        (plan, pricing, measure, digests), lambda: points_of(sweep, pricing, measure)
    )


def _remembered(key: Hashable, compute: Callable[[], Result]) -> Result:
    with _lock:
        found = _kept.get(key)
    if found is None:
        found = compute()
        with _lock:
            _kept[key] = found
    return found
