"""The search behind the Decide page.

It runs on a thread of its own, so a rerun waits for the same work and loses none. It stops soon
after the last visitor has left it; what it had finished stays in the cache on disk.
"""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, Future, wait
from functools import partial

from cachetools import LRUCache

from memdash.conversation.model import Scenario
from memdash.cost.pricing import Pricing
from memdash.decision.points import Point, points_of
from memdash.decision.rule import Constraints
from memdash.decision.search import is_large, search
from memdash.sweep.cache import caching
from memdash.sweep.plan import Plan
from memdash.sweep.results import Sweep
from memdash.ui.cache import cached
from memdash.ui.tab import current_tab
from memdash.ui.widgets import progress

_REDRAW_SECONDS = 0.2
_ABANDONED_SECONDS = 15
# Visitors share this, as they do ui/cache.py, so every key holds the conversations' digests.
_kept: "LRUCache[Hashable, _Job]" = LRUCache(24)
_lock = threading.Lock()


def swept_points(
    scenarios: Sequence[Scenario],
    plan: Plan,
    pricing: Pricing,
    constraints: Constraints,
    arrived: Callable[[Sweep], None],
) -> tuple[Sweep, tuple[Point, ...]]:
    """The whole sweep and its points. `arrived` is given the sweep so far, each time it grows."""
    digests = tuple(scenario.digest for scenario in scenarios)
    # What a large search leaves out depends on the prices and the constraints.
    key = (plan, digests, is_large(scenarios, plan) and (pricing, constraints))
    with _lock:
        if (job := _kept.get(key)) is None or job.has_failed:
            job = _kept[key] = _Job(partial(search, scenarios, plan, pricing, constraints))
    shown = None
    with progress("Trying every set-up") as report:
        while not wait([job.result], _REDRAW_SECONDS).done:
            job.wanted_at = time.monotonic()
            report(job.done, job.doing)
            if (so_far := job.so_far) and so_far is not shown:
                arrived(shown := so_far)
    if isinstance(job.result.exception(), CancelledError):  # just before this visitor came back
        return swept_points(scenarios, plan, pricing, constraints, arrived)
    sweep, priced = job.result.result(), (key, pricing, pricing.day, constraints.measure)
    points = cached(priced, lambda _: points_of(sweep, pricing, constraints.measure), "Pricing")
    return sweep, points


class _Job:
    def __init__(self, searching: Callable[..., Sweep]) -> None:
        self.result: Future[Sweep] = Future()
        self.so_far: Sweep | None = None
        self.done, self.doing, self.wanted_at = 0.0, "", time.monotonic()
        owner = current_tab().workspace.owner

        def work() -> None:
            try:
                with caching(owner):
                    self.result.set_result(searching(self._note, arrived=self._grown))
            except Exception as error:  # raised again for whoever is waiting
                self.result.set_exception(error)
            self.so_far = None

        threading.Thread(target=work, daemon=True).start()

    @property
    def has_failed(self) -> bool:
        return self.result.done() and self.result.exception() is not None

    def _note(self, done: float, doing: str) -> None:
        if time.monotonic() - self.wanted_at > _ABANDONED_SECONDS:
            raise CancelledError
        self.done, self.doing = done, doing

    def _grown(self, so_far: Sweep) -> None:
        self.so_far = so_far
