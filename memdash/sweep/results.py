"""Every set-up of a plan in every conversation."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.conversation.selection import by_session
from memdash.cost.bills import Bill, bill_of
from memdash.cost.cache import Requests
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import logged_caching
from memdash.cost.senders import BASELINE, RequestLog
from memdash.memories.built_in import AS_LOGGED
from memdash.memories.registry import memory_kind
from memdash.replay.spec import SetUp, Spec
from memdash.scoring.run import Run
from memdash.scoring.step import INVALID, IRREPLACEABLE
from memdash.scoring.summary import result
from memdash.sweep.plan import Plan
from memdash.sweep.trial import Trial

PASSED, UNSCORED = 1, -1
HISTORY, LOGGED = SetUp(BASELINE, None), SetUp(AS_LOGGED.name, None)


@dataclass(frozen=True, eq=False)
class Sweep:
    """What a run, a bill or a decision is made from. A new price is arithmetic over this."""

    scenarios: tuple[Scenario, ...]  # with their tests
    spec: Spec
    trials: Mapping[SetUp, Sequence[Trial]]  # one for each conversation, in order
    plan: Plan | None = None  # as a search left it
    sessions_read: int = 0  # by that search; `scenarios` may be a sample of them
    _joined: dict[SetUp, Requests] = field(default_factory=dict, init=False)
    _marks: dict[tuple[SetUp, str], np.ndarray] = field(default_factory=dict, init=False)

    @classmethod
    def of_run(cls, run: Run, logs: Sequence[RequestLog]) -> "Sweep":
        """A run's own memories at its one budget, with the requests that they would send."""
        outcomes = defaultdict(list)
        for outcome in run.outcomes:
            outcomes[outcome.memory, outcome.scenario].append(outcome)
        ingests = {(each.memory, each.scenario): each for each in run.ingests}
        trials = defaultdict(list)
        for log in logs:
            if (key := (log.memory, log.scenario)) in ingests:
                named = Counter(name for each in outcomes[key] for name in (each.cause, *each.lost))
                faults = {name: named[name] for name in (*IRREPLACEABLE, INVALID) if named[name]}
                trial = Trial(
                    outcomes=outcomes[key], ingest=ingests[key], billed=log, faults=faults
                )
                trials[_at(log.memory, run.spec.budget)].append(trial)
        return cls(run.scenarios, run.spec, dict(trials))

    @cached_property
    def set_ups(self) -> list[SetUp]:
        """Those that were tried and, if any log has its usage, what its agent really sent."""
        is_logged = any(each.billed and each.log.recorded for each in self.trials.get(HISTORY, ()))
        return [*self.trials, *[LOGGED] * is_logged]

    @cached_property
    def sample_size(self) -> int | None:
        """How many sessions it holds, if those are only some of the ones that were read."""
        sessions = len(by_session(self.scenarios))
        return sessions if sessions < self.sessions_read else None

    def trials_of(self, set_up: SetUp) -> Sequence[Trial]:
        return self._as_logged if set_up == LOGGED else self.trials[set_up]

    def run(self, budget: int) -> Run:
        """The comparison at one of its budgets."""
        trials = self._by_conversation(budget)
        return Run(
            replace(self.spec, budget=budget),
            self.scenarios,
            tuple(outcome for each in trials for outcome in each.outcomes),
            tuple(each.ingest for each in trials),
        )

    def logs(self, budget: int) -> tuple[RequestLog, ...]:
        return tuple(each.log for each in self._by_conversation(budget))

    @cached_property
    def conversation_of(self) -> np.ndarray:
        """For each query, the place of its conversation."""
        sizes = [len(each.queries) for each in self.scenarios]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def queries(self) -> list[Query]:
        return [query for each in self.scenarios for query in each.queries]

    def bill(self, set_up: SetUp, pricing: Pricing, run: Run | None = None) -> Bill:
        logs = [trial.log for trial in self.trials_of(set_up)]
        if set_up not in self._joined:
            self._joined[set_up] = Requests.joined([log.requests for log in logs])
        caching = None
        if set_up == LOGGED or memory_kind(set_up.memory).setting:  # the agent caches as it did
            logged = (
                each.log.recorded.logged for each in self.trials[HISTORY] if each.log.recorded
            )
            caching = (
                logged_caching(largest) if (largest := max(logged, key=len, default=None)) else None
            )
        return bill_of(logs, pricing, run, joined=self._joined[set_up], caching=caching)

    def marks(self, set_up: SetUp, measure: str) -> np.ndarray:
        """For each query: PASSED, UNSCORED, or 0 if it failed."""
        if (set_up, measure) not in self._marks:
            found = (result(o, measure) for each in self.trials_of(set_up) for o in each.outcomes)
            marks = [UNSCORED if each is None else each for each in found]
            self._marks[set_up, measure] = np.array(marks, dtype=np.int8)
        return self._marks[set_up, measure]

    def faults(self, set_up: SetUp) -> Counter[str]:
        return sum((Counter(each.faults) for each in self.trials_of(set_up)), Counter())

    @cached_property
    def _as_logged(self) -> list[Trial]:
        return [each.as_logged(LOGGED.memory) for each in self.trials[HISTORY]]

    def _by_conversation(self, budget: int) -> list[Trial]:
        columns = [self.trials[_at(name, budget)] for name in self.spec.memories if self.scenarios]
        return [trial for row in zip(*columns, strict=True) for trial in row]


def _at(memory: str, budget: int) -> SetUp:
    return SetUp(memory, budget if memory_kind(memory).takes_budget else None)
