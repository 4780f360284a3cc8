"""A comparison is a sweep with one budget: its run, its requests, and single questions."""

from collections.abc import Sequence
from dataclasses import replace

from memdash.conversation.model import Query, Scenario
from memdash.core import Progress, no_progress
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE, RequestLog
from memdash.llm.endpoint import Endpoint
from memdash.replay.parts import build_parts
from memdash.replay.spec import Spec
from memdash.scoring.run import Outcome, Run
from memdash.sweep.model_run import Estimate, estimate
from memdash.sweep.plan import Plan, with_tests
from memdash.sweep.running import passes_of, try_all


def run_benchmark(
    scenarios: Sequence[Scenario],
    spec: Spec,
    progress: Progress = no_progress,
    *,
    endpoint: Endpoint | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    read: bool = True,
) -> Run:
    """Puts each conversation through each of the spec's memories, and scores what they send.

    Without `read`, only the evidence is scored.
    """
    if endpoint and spec.model_roles:
        spec = replace(spec, model=endpoint.model)
    tested, plan = with_tests(scenarios, spec), _scoring(spec, read)
    swept = try_all(tested, plan, progress, endpoint=endpoint, jobs=jobs, cluster=cluster)
    return swept.run(spec.budget)


def request_logs(
    scenarios: Sequence[Scenario],
    spec: Spec,
    pricing: Pricing | None = None,
    progress: Progress = no_progress,
    jobs: int | None = 1,
) -> tuple[RequestLog, ...]:
    """A log for each conversation and memory. Full history is the baseline, so it is always in."""
    pricing, memories = pricing or Pricing(), tuple(dict.fromkeys((BASELINE, *spec.memories)))
    spec = replace(spec, memories=memories, protocol="fair", context_limit=None)
    plan = Plan(
        spec=spec,
        budgets=(spec.budget,),
        agents=tuple(pricing.agents),
        upkeep=pricing.upkeep,
        asked=False,
    )
    return try_all(with_tests(scenarios, spec), plan, progress, jobs=jobs).logs(spec.budget)


def estimate_calls(
    scenarios: Sequence[Scenario], spec: Spec, endpoint: Endpoint, progress: Progress = no_progress
) -> Estimate:
    """What `run_benchmark` would send to the endpoint. Sends nothing."""
    passes = passes_of(with_tests(scenarios, spec), _scoring(spec, read=True))
    return estimate(passes, build_parts(spec, progress), endpoint, progress)


def ask(
    scenario: Scenario, question: str, spec: Spec, turn: int | None = None
) -> tuple[Outcome, ...]:
    """What each memory would send for a question asked just after `turn`."""
    seen = tuple(each for each in scenario.turns if turn is None or each.number <= turn)
    query = Query(seen[-1].number + 1 if seen else 1, "User", question)
    asked = replace(scenario, entries=(*seen, query))
    return run_benchmark([asked], replace(spec, hindsight=False)).outcomes


def _scoring(spec: Spec, read: bool) -> Plan:
    return Plan(spec=spec, budgets=(spec.budget,), billed=False, read=read, explained=True)
