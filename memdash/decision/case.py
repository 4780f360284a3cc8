"""A decision among the memories of one run, for when a sweep is too slow or is not wanted."""

from collections.abc import Sequence

from memdash.cost.pricing import Pricing
from memdash.cost.senders import RequestLog
from memdash.decision.plan import require_fair
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision
from memdash.scoring.run import Run
from memdash.sweep.results import Sweep


def decision_of_run(
    run: Run, logs: Sequence[RequestLog], pricing: Pricing, constraints: Constraints
) -> Decision:
    """Decides among the run's own memories, at its one budget."""
    require_fair(run.spec)
    sweep = Sweep.of_run(run, logs)
    return Decision(sweep, points_of(sweep, pricing, constraints.measure, run), constraints)
