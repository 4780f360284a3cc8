"""All that a memo argues from: a decision, and a closer look at a few set-ups of one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memdash.cost.bills import Bill, price_requests
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE, RequestLog
from memdash.decision.plan import require_fair
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.decision.specimen import Specimen, specimen_of
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.sweep.results import Sweep

_MOST_IN_DETAIL = 3  # besides full history


@dataclass(frozen=True, kw_only=True)
class Case:
    decision: Decision
    pricing: Pricing
    run: Run
    logs: tuple[RequestLog, ...]  # of the run's memories, and of full history

    @classmethod
    def of_run(
        cls, run: Run, logs: Sequence[RequestLog], pricing: Pricing, constraints: Constraints
    ) -> "Case":
        """Decides among the run's own memories, at its one budget."""
        require_fair(run.spec)
        sweep = Sweep.of_run(run, logs)
        decision = Decision(sweep, points_of(sweep, pricing, constraints.measure, run), constraints)
        return cls(decision=decision, pricing=pricing, run=run, logs=tuple(logs))

    @classmethod
    def of_sweep(cls, decision: Decision, pricing: Pricing, run: Run | None) -> "Case":
        """`run` is the result of `closer_look(decision)`, if there is one."""
        spec = replace(decision.sweep.spec, memories=(BASELINE,))
        run = run or replace(decision.sweep, spec=spec).run(spec.budget)
        logs = tuple(
            trial.log
            for set_up, trials in decision.sweep.trials.items()
            if set_up.memory in run.spec.memories and set_up.budget in (None, run.spec.budget)
            for trial in trials
        )
        return cls(decision=decision, pricing=pricing, run=run, logs=logs)

    @cached_property
    def specimen(self) -> Specimen | None:
        return specimen_of(self.decision, self.pricing.agents)

    @cached_property
    def bills(self) -> tuple[Bill, ...]:
        logged = {log.memory for log in self.logs}
        billed = [name for name in self.run.spec.memories if name in logged]
        return price_requests(self.logs, self.pricing, billed, self.run)


def closer_look(decision: Decision) -> Spec | None:
    """Settings for a full run of the leading set-up and its best rivals at the same budget.

    None if the decision was among an agent's own settings, which share no budget.
    """
    spec = decision.sweep.spec
    if decision.among_settings:
        return None
    in_order = (decision.leader, decision.close_rival, *decision.frontier[::-1], *decision.points)
    leader = next((each for each in in_order if each and each.set_up.budget), None)
    if not leader:
        return spec
    level = [each for each in decision.points if each.set_up.budget == leader.set_up.budget]
    best = sorted(level, key=lambda each: (each is not leader, -each.share))[:_MOST_IN_DETAIL]
    memories = (BASELINE, *(each.set_up.memory for each in best))
    return replace(leader.set_up.applied(spec), memories=memories)
