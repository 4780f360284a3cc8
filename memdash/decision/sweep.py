"""Every set-up of a plan in every conversation."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.core import Progress, no_progress
from memdash.cost.bills import Bill, bill_of
from memdash.cost.cache import Requests
from memdash.cost.pricing import Pricing
from memdash.cost.requests import suitable_jobs
from memdash.cost.senders import RequestLog
from memdash.decision.plan import Plan, SetUp, require_fair
from memdash.decision.trials import UNSCORED, Pass, Trial
from memdash.memories.registry import memory_kind
from memdash.replay.parts import build_parts
from memdash.replay.spec import Spec
from memdash.replay.workers import as_they_finish, check_workers
from memdash.scoring.run import Run

_RUNS_A_SWEEP = 3  # trying a memory at every budget takes about as long as this many runs


@dataclass(frozen=True, eq=False)
class Sweep:
    """What a decision is made from. A new price or constraint is arithmetic over this."""

    scenarios: tuple[Scenario, ...]  # with their tests
    spec: Spec
    trials: Mapping[SetUp, Sequence[Trial]]  # one for each conversation, in order

    @classmethod
    def of_run(cls, run: Run, logs: Sequence[RequestLog]) -> "Sweep":
        """A run's own memories at its one budget, with the requests that they would send."""
        require_fair(run.spec)
        outcomes = defaultdict(list)
        for outcome in run.outcomes:
            outcomes[outcome.memory, outcome.scenario].append(outcome)
        trials = defaultdict(list)
        for log in logs:
            if log.memory in run.spec.memories:
                set_up = SetUp(
                    log.memory, None if memory_kind(log.memory).uncut else run.spec.budget
                )
                trials[set_up].append(Trial.of(log, outcomes[log.memory, log.scenario]))
        return cls(run.scenarios, run.spec, dict(trials))

    @cached_property
    def conversation_of(self) -> np.ndarray:
        """For each query, the place of its conversation."""
        sizes = [len(each.queries) for each in self.scenarios]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def queries(self) -> list[Query]:
        return [query for each in self.scenarios for query in each.queries]

    def bill(self, set_up: SetUp, pricing: Pricing, run: Run | None = None) -> Bill:
        logs = [trial.log for trial in self.trials[set_up]]
        if set_up not in self._joined:
            self._joined[set_up] = Requests.joined([log.requests for log in logs])
        return bill_of(logs, pricing, run, joined=self._joined[set_up])

    @cached_property
    def _joined(self) -> dict[SetUp, Requests]:
        return {}

    def marks(self, set_up: SetUp, measure: str) -> np.ndarray:
        """One for each query. A set-up that failed, or was not scored so, has no score at all."""
        trials = self.trials[set_up]
        if not all(measure in trial.marks for trial in trials):
            return np.full(len(self.queries), UNSCORED)
        return np.concatenate([trial.marks[measure] for trial in trials])


def try_all(
    tested: Sequence[Scenario],
    plan: Plan,
    progress: Progress = no_progress,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    arrived: Callable[[Sweep], None] = lambda part: None,
) -> Sweep:
    """Tries every set-up of the plan on conversations that `with_tests` has prepared.

    `arrived` is given each memory's part of the sweep as soon as that is finished.
    """
    build_parts(plan.spec, progress)  # it checks the spec and fetches models, once for all workers
    jobs = jobs_for(tested, plan) if jobs is None else jobs
    check_workers(plan.spec, jobs, cluster)
    passes = [Pass(scenario, family) for family in plan.families() for scenario in tested]
    by_family: dict[Plan, dict[int, dict[SetUp, Trial]]] = defaultdict(dict)
    trials: dict[SetUp, list[Trial]] = {}
    for done, (index, found) in enumerate(as_they_finish(passes, jobs, cluster), 1):
        family = by_family[passes[index].plan]
        family[index] = found
        progress(done / len(passes), passes[index].title)
        if len(family) == len(tested):
            part = {each: [family[at][each] for at in sorted(family)] for each in found}
            trials |= part
            arrived(Sweep(tuple(tested), plan.spec, part))
    in_order = (each for name in plan.spec.memories for each in plan.set_ups(name))
    return Sweep(tuple(tested), plan.spec, {each: trials[each] for each in in_order})


def jobs_for(scenarios: Sequence[Scenario], plan: Plan) -> int:
    """How many processes the plan is worth."""
    return suitable_jobs(list(scenarios) * _RUNS_A_SWEEP, plan.spec)
