"""A decision from a script or a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from memdash.conversation.selection import Day, selection_of
from memdash.conversation.values import tool_definitions
from memdash.core import MemdashError, Progress, no_progress
from memdash.cost.pricing import Pricing
from memdash.decision import confirm as confirming
from memdash.decision.plan import plan_for
from memdash.decision.points import points_of
from memdash.decision.rule import Constraints, Decision, default_accuracy
from memdash.decision.search import search
from memdash.library.choice import Choice, chosen_spec
from memdash.library.sources import Source, load_sources
from memdash.llm.endpoint import NO_ENDPOINT, Endpoint, configured_endpoint
from memdash.masking import masked, masking
from memdash.memories.plugins.kinds import Factory
from memdash.memories.registry import DEFAULT_MEMORIES
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.confirmation import confirmation_document
from memdash.report.decision.document import decision_document
from memdash.sweep.results import Sweep

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def decide(
    *sources: Source,
    min_accuracy: float | None = None,
    max_cost: float | None = None,
    measure: str = "evidence",
    model: str | None = None,
    pricing: Pricing | None = None,
    memories: Choice | Iterable[Choice] | Mapping[str, Factory] = (),
    budgets: int | Iterable[int] = (),
    everything: bool = False,
    encoding: str | None = None,
    since: Day = None,
    until: Day = None,
    successful_only: bool = False,
    jobs: int = 1,
    dask: str | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Recommendation:
    """Finds the cheapest memory and budget that meet the constraints, as `memdash decide` does.

    Sources and `settings` are as for `compare`. `min_accuracy` is a percentage, and `max_cost` is
    US dollars a month. `model` is short for `pricing=Pricing(model=…)`. Without `memories` and
    `budgets`, it tries the sensible memories at budgets that suit the conversations. With
    `everything`, large input is not sampled, and no set-up is dropped early.

    >>> turns = [
    ...     {"speaker": "Ann", "text": "Billing is with Team Sedge.", "fact_id": "owner"},
    ...     {"speaker": "Assistant", "text": "Noted."},
    ...     {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["owner"]},
    ... ]
    >>> decide(turns, memories="window", budgets=64, min_accuracy=90).verdict
    'not_enough_tests'
    """
    spec = chosen_spec(memories or DEFAULT_MEMORIES, settings)
    pricing = pricing or Pricing()
    limit = pricing.context_limit or spec.context_limit
    pricing = replace(pricing, model=model or pricing.model, context_limit=limit)
    scenarios = load_sources(sources, encoding, selection_of(since, until, successful_only))
    least = default_accuracy(scenarios, spec) if min_accuracy is None else min_accuracy
    constraints = _constraints(least, measure, max_cost)
    _ = pricing.for_conversations(scenarios).tariff  # refuses an unknown model before the work
    budgets = tuple(budgets) if isinstance(budgets, Iterable) else (budgets,)
    plan = plan_for(
        scenarios,
        spec,
        pricing,
        memories=spec.memories if memories else (),
        budgets=(*budgets, spec.budget) if "budget" in settings else budgets,
        measure=measure,
    )
    swept = search(
        scenarios,
        plan,
        pricing,
        constraints,
        progress,
        everything=everything,
        jobs=jobs,
        cluster=dask,
    )
    return Recommendation(swept, pricing, constraints)


class Recommendation:
    """The result of `decide`.

    >>> fact = {"speaker": "Ann", "text": "Billing is with Team Sedge.", "fact_id": "owner"}
    >>> reply = {"speaker": "Assistant", "text": "Noted."}
    >>> asked = {"speaker": "Bo", "text": "Who has billing?", "required_fact_ids": ["owner"]}
    >>> found = decide([fact, reply, asked], memories="window", budgets=64)
    >>> found.choice is None, found.under(min_accuracy=0).choice["memory"]
    (True, 'history')
    """

    def __init__(self, swept: Sweep, pricing: Pricing, constraints: Constraints) -> None:
        self._pricing = pricing
        self._decision = Decision(
            swept, points_of(swept, pricing, constraints.measure), constraints
        )
        self._document = decision_document(self._decision, pricing)

    @property
    def verdict(self) -> str:
        """`use`, `too_close`, `none_meets` or `not_enough_tests`."""
        return self._decision.verdict

    @property
    def choice(self) -> dict[str, Any] | None:
        """The recommended row of `points`, or None under the last two verdicts."""
        choice = self._decision.choice
        return self._decision.figures(choice) if choice else None

    @property
    def finding(self) -> str:
        """The verdict in words, with whatever a reader must know before trusting it."""
        said = self._document
        return " ".join((said["headline"], said["reason"], *said["notes"], *said["caveats"]))

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each memory at each budget. Accuracy runs from 0 to 1."""
        types = {"budget": "Int64", "accuracy": float, "monthly_usd": float}
        return pd.DataFrame(self._document["points"]).astype(types)

    @cached_property
    def figure(self) -> Figure:
        """Accuracy against dollars a month, with the frontier marked."""
        if not (self._decision.tests and self._decision.candidates):
            raise MemdashError(f"There is nothing to draw. {self._document['headline']}")
        return accuracy_against_cost(self._decision)

    def to_dict(self) -> dict[str, Any]:
        """All that `memdash decide --json` prints, with what was lost and how to adopt it."""
        with masking(self._decision.sweep.scenarios):
            return masked(decision_document(self._decision, self._pricing))

    def under(
        self,
        *,
        min_accuracy: float | None = None,
        max_cost: float | None = None,
        pricing: Pricing | None = None,
    ) -> Recommendation:
        """Decides again with other constraints or prices. No memory runs again."""
        old, before = self._decision.constraints, self._pricing
        pricing = pricing or before
        if (pricing.agents, pricing.upkeep) != (before.agents, before.upkeep):
            raise MemdashError("Other agents or upkeep make other requests. Call decide again.")
        constraints = old if max_cost is None else replace(old, max_cost=max_cost)
        if min_accuracy is not None:
            constraints = _constraints(min_accuracy, old.measure, constraints.max_cost)
        pricing = replace(pricing, context_limit=pricing.context_limit or before.context_limit)
        return Recommendation(self._decision.sweep, pricing, constraints)

    def confirm(
        self,
        endpoint: Endpoint | None = None,
        *,
        yes: bool = False,
        steps: int = confirming.DEFAULT_STEPS,
        system: str | None = None,
        tools: Iterable[Mapping[str, Any]] = (),
    ) -> dict[str, Any]:
        """How often your model repeats logged calls, from full history and from the choice.

        Calls that are not cached are made only if `yes` is true. `system` and `tools` serve the
        logs that have none.
        """
        sweep, choice = self._decision.sweep, self._decision.choice
        if not choice or choice in (self._decision.reference, self._decision.history):
            raise MemdashError(f"There is no memory to confirm. {self._document['headline']}")
        if not (endpoint := endpoint or configured_endpoint()):
            raise MemdashError(NO_ENDPOINT)
        ask = ('pass system="…", or "" if there is none', "pass tools=[…]")
        logs = confirming.equipped(sweep.scenarios, system, tool_definitions([*tools]), ask)
        samples = [confirming.sample_of(logs, choice.set_up, sweep.spec, steps)]
        if not yes and (estimate := confirming.estimate(samples, endpoint)).calls:
            raise MemdashError(f"This needs about {estimate}. Pass yes=True to make the calls.")
        return confirmation_document(confirming.confirm(samples, endpoint)[0])

    def __repr__(self) -> str:
        best = self.points[self.points["on_frontier"]].sort_values("monthly_usd")
        table = best[["memory", "budget", "accuracy", "monthly_usd"]].round(3)
        return f"{self.finding}\n\n{table.to_string(index=False)}"


def _constraints(min_accuracy: float, measure: str, max_cost: float | None) -> Constraints:
    if not all(isinstance(each, Real) for each in (min_accuracy, max_cost or 0)):
        raise MemdashError("min_accuracy and max_cost are numbers, as in min_accuracy=90.")
    # As on the command line: taken for 0.9%, 0.9 would let everything through unnoticed.
    return Constraints(100 * min_accuracy if min_accuracy <= 1 else min_accuracy, measure, max_cost)
