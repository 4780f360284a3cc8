"""A conversation replayed as the requests that each memory would send. Only sizes are kept."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from memdash.conversation.exchanges import Exchange, in_order
from memdash.conversation.model import Scenario
from memdash.core import ItemError, Progress, no_progress
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE, Recorder, RequestLog, history_log
from memdash.cost.traffic import Traffic
from memdash.cost.upkeep import estimate_upkeep
from memdash.memories.options import MemoryKind
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import is_built_in, memory_kind
from memdash.replay.parts import Parts, build_memory, build_parts
from memdash.replay.request import request_context
from memdash.replay.spec import Spec
from memdash.replay.workers import check_workers, run_on_workers

_STEPS_A_REPORT = 200
_TURNS_WORTH_SHARING = 8_000
_MOST_JOBS = 4


def replay_requests(
    scenarios: Sequence[Scenario],
    spec: Spec,
    parts: Parts,
    agents: Sequence[str] = (),
    upkeep: bool = False,
    progress: Progress = no_progress,
    *,
    jobs: int = 1,
) -> tuple[RequestLog, ...]:
    """A log for each conversation and memory. Full history is the baseline, so it is always in."""
    check_workers(spec, jobs, None)
    kinds = [memory_kind(name) for name in dict.fromkeys((BASELINE, *spec.memories))]
    tasks = [_Replay(each, kind, spec, agents, upkeep) for each in scenarios for kind in kinds]
    if jobs > 1:
        return tuple(run_on_workers(tasks, jobs, None, progress))
    logs: list[RequestLog] = []

    def report(share: float) -> None:
        progress((len(logs) + share) / len(tasks), tasks[len(logs)].title)

    for task in tasks:
        logs.append(task.run(parts, report))
    return tuple(logs)


def request_logs(
    scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing, progress: Progress, jobs: int = 1
) -> tuple[RequestLog, ...]:
    """`replay_requests`, with the spec's own parts and the pricing's agents and upkeep."""
    parts, agents = build_parts(spec, progress), pricing.agents
    return replay_requests(scenarios, spec, parts, agents, pricing.upkeep, progress, jobs=jobs)


def suitable_jobs(scenarios: Sequence[Scenario], spec: Spec) -> int:
    """How many processes to use: one, unless there is enough work to repay starting more."""
    recalling = [name for name in spec.memories if name != BASELINE]
    turns = sum(len(scenario.entries) for scenario in scenarios)
    # A plug-in may keep its data in files that two copies of it would share.
    if turns * len(recalling) < _TURNS_WORTH_SHARING or not all(map(is_built_in, recalling)):
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), len(scenarios) * len(recalling), _MOST_JOBS)


def context_sizes(logs: Sequence[RequestLog]) -> dict[str, float]:
    """The mean context of each memory but the baseline, once it has had half of a conversation."""
    sizes: dict[str, list[np.ndarray]] = {}
    for log in logs:
        if log.memory != BASELINE and len(log.requests) and not log.error:
            sizes.setdefault(log.memory, []).append(log.context[len(log.context) // 2 :])
    return {name: float(np.concatenate(halves).mean()) for name, halves in sizes.items()}


@dataclass(frozen=True)
class _Replay:
    scenario: Scenario
    kind: MemoryKind
    spec: Spec
    agents: Sequence[str]
    upkeep: bool

    @property
    def title(self) -> str:
        return f"{self.scenario.name}: {self.kind.label}"

    def run(self, parts: Parts, report: Callable[[float], None] | None = None) -> RequestLog:
        scenario, kind, count = self.scenario, self.kind, parts.count_tokens
        traffic = Traffic.of(scenario, self.agents, count)
        if kind.name == BASELINE:
            return history_log(traffic)
        recorder, turns = Recorder(traffic), scenario.turn_by_number
        steps = list(in_order(scenario.turns, traffic.exchanges))
        upkeep, place = None, ""
        try:
            if self.upkeep and kind.model_roles:
                upkeep = estimate_upkeep(scenario, kind.name, self.spec, parts)
            memory = build_memory(kind.name, scenario, self.spec, parts)
            for done, step in enumerate(steps):
                if report and not done % _STEPS_A_REPORT:
                    report(done / len(steps))
                if isinstance(step, Exchange):
                    place = f"Turn {step.messages[-1].number}: "
                    ranked = memory.recall(step.question)
                    context = request_context(ranked, kind, turns, self.spec.budget, count)
                    recorder.add(step, context.snippets)
                else:
                    place = f"Turn {step.number}: "
                    with suppress(ItemError):  # the memory has kept the turn by its rules
                        memory.observe(step)
        except Exception as error:  # a plug-in may raise anything
            failed = f"{place}{explain(error)}"
            return replace(history_log(traffic), memory=kind.name, error=failed, recorded=None)
        return recorder.log(kind.name, upkeep)
