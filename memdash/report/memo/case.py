"""All that a memo argues from: a run, and the requests that its memories would send."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memdash.bench.run import Run, Spec
from memdash.core import MemdashError
from memdash.cost.bills import Bill, price_requests
from memdash.cost.pricing import Pricing
from memdash.cost.requests import RequestLog
from memdash.scenario.model import Scenario
from memdash.scenario.suggest import without_probes

# Given conversations, and how many times to play each end to end.
Replay = Callable[[Sequence[Scenario], int], tuple[RequestLog, ...]]

_LONGER = (10, 3)
_MOST_LONGER_TURNS = 3_000  # a few seconds of replay


@dataclass(frozen=True)
class Case:
    run: Run
    scenarios: tuple[Scenario, ...]  # as loaded
    spec: Spec  # what was replayed: a reopened run's has no model and no plug-in
    pricing: Pricing
    logs: tuple[RequestLog, ...]
    times: int = 1  # `longer_logs` play each conversation this many times
    longer_logs: tuple[RequestLog, ...] = ()

    @cached_property
    def bills(self) -> tuple[Bill, ...]:
        return price_requests(self.logs, self.pricing, self.spec.memories, self.run)


def build_case(run: Run, spec: Spec, pricing: Pricing, replay: Replay) -> Case:
    if run.spec.protocol != "fair":
        raise MemdashError(
            "The article's protocol hands the graph its facts, so it cannot back a "
            "recommendation. Choose the fair protocol for a memo."
        )
    scenarios = tuple(map(without_probes, run.scenarios))
    turns = sum(len(scenario.entries) for scenario in scenarios)
    times = next((times for times in _LONGER if times * turns <= _MOST_LONGER_TURNS), 1)
    if spec.model_roles:  # what a real model replied is known for one playing only
        times = 1
    logs = replay(scenarios, 1)
    longer_logs = replay(scenarios, times) if times > 1 else ()
    return Case(run, scenarios, spec, pricing, logs, times, longer_logs)
