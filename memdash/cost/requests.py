"""A conversation replayed as the requests that each memory would send. Only sizes are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memdash.bench.parts import Parts
from memdash.bench.run import Spec
from memdash.bench.workers import check_workers, run_on_workers
from memdash.core import Progress, Turn, no_progress
from memdash.cost.cache import Requests
from memdash.cost.senders import Recalling, Transcript
from memdash.cost.upkeep import estimate_upkeep
from memdash.memories.options import MemoryKind
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import is_built_in, memory_kind
from memdash.scenario.exchanges import Exchange, cast_of, exchanges
from memdash.scenario.model import Scenario

BASELINE = "history"
_TURNS_A_REPORT = 200
_TURNS_WORTH_SHARING = 8_000
_MOST_JOBS = 4


@dataclass(frozen=True, eq=False)
class RequestLog:
    """What one memory sent in one conversation."""

    scenario: str
    memory: str
    requests: Requests
    upkeep: np.ndarray  # a row for each request: a model's input and output tokens
    context: np.ndarray  # the tokens of each request that the memory supplied
    error: str | None = None  # the memory raised, and has no requests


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


def suitable_jobs(scenarios: Sequence[Scenario], spec: Spec) -> int:
    """One process, unless there is enough work to repay starting more."""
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
        if log.memory != BASELINE and len(log.requests):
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
        scenario, name = self.scenario, self.kind.name
        answered = list(exchanges(scenario, cast_of(scenario, self.agents)))
        starting_at = {exchange.messages[0].number: exchange for exchange in answered}
        spent = np.zeros((len(scenario.entries) + 1, 2), dtype=np.int64)
        sizes, place = [], ""
        try:
            if self.upkeep and self.kind.model_roles:
                spent = estimate_upkeep(scenario, name, self.spec, parts)
            sender = (
                Transcript(parts.count_tokens)
                if name == BASELINE
                else Recalling(scenario, name, self.spec, parts)
            )
            for done, entry in enumerate(scenario.entries):
                if report and not done % _TURNS_A_REPORT:
                    report(done / len(scenario.entries))
                place = f"Turn {entry.number}: "
                if entry.number in starting_at:
                    sizes.append(sender.send(starting_at[entry.number]))
                if isinstance(entry, Turn):
                    sender.observe(entry)
        except Exception as error:  # a plug-in may raise anything
            return self._log([], [], spent, parts, f"{place}{explain(error)}")
        return self._log(answered, sizes, spent, parts)

    def _log(
        self,
        answered: Sequence[Exchange],
        sizes: Sequence[tuple[int, int]],
        spent: np.ndarray,
        parts: Parts,
        error: str | None = None,
    ) -> RequestLog:
        count, system = parts.count_tokens, self.scenario.system
        body, shared = np.array(sizes, dtype=np.int64).reshape(-1, 2).T
        requests = Requests(
            turn=np.array([each.messages[-1].number for each in answered], dtype=np.int64),
            agent=np.array([each.agent for each in answered], dtype=np.int64),
            gap=np.array([each.gap for each in answered], dtype=float),
            body=body,
            shared=shared,
            output=np.array([count(e.reply.body) if e.reply else 0 for e in answered], np.int64),
            system=np.full(len(answered), count(system) if system else 0),
        )
        so_far = spent[requests.turn]
        so_far[-1:] = spent[-1]  # the turns after the last request are written too
        upkeep = np.diff(so_far, axis=0, prepend=0)
        context = body - [sum(count(turn.line) for turn in each.messages) for each in answered]
        return RequestLog(self.scenario.name, self.kind.name, requests, upkeep, context, error)
