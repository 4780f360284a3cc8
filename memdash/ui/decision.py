"""The sweep behind the Decide page.

Each memory's part runs on a thread of its own, so a rerun waits for the same work and loses none.
A visitor who leaves the page leaves only that part to finish.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from cachetools import LRUCache

from memdash.conversation.model import Scenario
from memdash.core import Progress
from memdash.cost.pricing import Pricing
from memdash.decision.points import Point, points_of
from memdash.sweep.cache import caching
from memdash.sweep.plan import Plan, with_tests
from memdash.sweep.results import Sweep
from memdash.sweep.running import suitable_jobs, try_all
from memdash.ui.tab import current_tab
from memdash.ui.widgets import progress

Result = TypeVar("Result")

_REDRAW_SECONDS = 0.2
# Visitors share this, as they do ui/cache.py, so every key holds the conversations' digests.
_kept: LRUCache[Hashable, Any] = LRUCache(160)
_lock = threading.Lock()


def swept_points(
    scenarios: Sequence[Scenario],
    plan: Plan,
    pricing: Pricing,
    measure: str,
    arrived: Callable[[Sweep], None],
) -> tuple[Sweep, tuple[Point, ...]]:
    """The whole sweep and its points. `arrived` is given the sweep so far, before each wait."""
    digests = tuple(scenario.digest for scenario in scenarios)
    tested = _remembered(
        (plan.spec.hindsight, digests), lambda: tuple(with_tests(scenarios, plan.spec))
    )
    families, sweep = plan.families(), Sweep(tested, plan.spec, {})
    with progress("Trying every set-up") as report:
        for number, family in enumerate(families):
            with _lock:
                if (part := _kept.get((family, digests))) is None:
                    part = _kept[family, digests] = _Part(
                        tested, family, suitable_jobs(tested, plan)
                    )
            if sweep.trials and not part.result.done():
                arrived(sweep)
            while not wait([part.result], _REDRAW_SECONDS).done:
                report((number + part.done) / len(families), part.doing)
            if part.result.exception():
                with _lock:
                    _kept.pop((family, digests), None)  # so that it can be tried again
            sweep = Sweep(tested, plan.spec, {**sweep.trials, **part.result.result().trials})
    whole = _remembered((plan, "whole", digests), lambda: sweep)  # it has caches of its own
    key = (plan, pricing, pricing.day, measure, digests)
    return whole, _remembered(key, lambda: points_of(whole, pricing, measure))


class _Part:
    def __init__(self, tested: Sequence[Scenario], family: Plan, jobs: int) -> None:
        self.result: Future[Sweep] = Future()
        self.done, self.doing = 0.0, ""

        owner = current_tab().workspace.owner

        def work(report: Progress) -> None:
            try:
                with caching(owner):
                    self.result.set_result(try_all(tested, family, report, jobs=jobs))
            except Exception as error:  # raised again for whoever is waiting
                self.result.set_exception(error)

        threading.Thread(target=work, args=(self._note,), daemon=True).start()

    def _note(self, done: float, doing: str) -> None:
        self.done, self.doing = done, doing


def _remembered(key: Hashable, compute: Callable[[], Result]) -> Result:
    with _lock:
        found: Result | None = _kept.get(key)
    if found is None:
        found = compute()
        with _lock:
            _kept[key] = found
    return found
