"""Runs conversations through the memories that a Spec names.

Nothing here contacts a language model unless it is handed an `endpoint`. Without one, a spec
that gives a model roles gets the replies that are already cached.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from memdash.conversation.model import Query, Scenario
from memdash.core import ItemError, Memory, Progress, no_progress
from memdash.cost.bills import Bill, price_requests
from memdash.cost.pricing import Pricing
from memdash.cost.requests import request_logs
from memdash.llm.endpoint import Endpoint
from memdash.replay.parts import build_memory, build_parts
from memdash.replay.spec import Spec
from memdash.replay.workers import check_workers, run_on_workers
from memdash.scoring.model_run import Estimate, estimate, run_with_model
from memdash.scoring.outcomes import score_answers
from memdash.scoring.run import Outcome, Run
from memdash.scoring.tasks import Replays, plan, run_here, with_tests


def run_benchmark(
    scenarios: Sequence[Scenario],
    spec: Spec,
    progress: Progress = no_progress,
    *,
    endpoint: Endpoint | None = None,
    jobs: int = 1,
    cluster: str | None = None,
) -> Run:
    """Puts each conversation through each of the spec's memories, and scores what they send."""
    runs = sweep_budgets(
        scenarios, spec, [spec.budget], progress, endpoint=endpoint, jobs=jobs, cluster=cluster
    )
    return runs[spec.budget]


def run_for_evidence(
    scenarios: Sequence[Scenario], spec: Spec, progress: Progress = no_progress
) -> Run:
    """The first half of a run with no model: all but the answers, which `with_answers` adds."""
    return sweep_for_evidence(scenarios, spec, [spec.budget], progress)[spec.budget]


def with_answers(run: Run, progress: Progress = no_progress) -> Run:
    """What `run_benchmark` would have given, from what `run_for_evidence` gave."""
    parts, outcomes = build_parts(run.spec, progress), iter(run.outcomes)
    answered: list[Outcome] = []
    for scenario, _ in product(run.scenarios, run.spec.memories):
        progress(len(answered) / (len(run.outcomes) or 1), f"{scenario.name}: reading")
        answered += score_answers(list(islice(outcomes, len(scenario.queries))), scenario, parts)
    return replace(run, outcomes=tuple(answered))


def sweep_budgets(
    scenarios: Sequence[Scenario],
    spec: Spec,
    budgets: Sequence[int],
    progress: Progress = no_progress,
    *,
    endpoint: Endpoint | None = None,
    jobs: int = 1,
    cluster: str | None = None,
) -> dict[int, Run]:
    """A run for each budget. Only memories sized by the budget ingest more than once."""
    check_workers(spec, jobs, cluster)
    parts = build_parts(spec, progress)  # for workers too: it checks the spec and fetches models
    scenarios = with_tests(scenarios, spec)
    tasks = plan(scenarios, spec, budgets)
    if jobs > 1 or cluster:
        replays = run_on_workers(tasks, jobs, cluster, progress)
    elif endpoint and spec.model_roles:
        spec = replace(spec, model=endpoint.model)
        replays = run_with_model(tasks, parts, endpoint, progress)
    else:
        replays = run_here(tasks, parts, progress)
    return _runs(scenarios, spec, budgets, replays)


def sweep_for_evidence(
    scenarios: Sequence[Scenario],
    spec: Spec,
    budgets: Sequence[int],
    progress: Progress = no_progress,
) -> dict[int, Run]:
    """`sweep_budgets` without the reader, which takes most of its time."""
    parts = replace(build_parts(spec, progress), reader=None)
    scenarios = with_tests(scenarios, spec)
    replays = run_here(plan(scenarios, spec, budgets), parts, progress)
    return _runs(scenarios, spec, budgets, replays)


SWEEP_BY_MEASURE = {"evidence": sweep_for_evidence, "answered": sweep_budgets}


def _runs(
    scenarios: Sequence[Scenario], spec: Spec, budgets: Sequence[int], replays: Sequence[Replays]
) -> dict[int, Run]:
    return {
        budget: Run(
            replace(spec, budget=budget),
            tuple(scenarios),
            tuple(outcome for each in replays for outcome in each[budget].outcomes[budget]),
            tuple(each[budget].ingest for each in replays),
        )
        for budget in budgets
    }


def estimate_calls(
    scenarios: Sequence[Scenario], spec: Spec, endpoint: Endpoint, progress: Progress = no_progress
) -> Estimate:
    """What `run_benchmark` would send to the endpoint. Sends nothing."""
    tasks = plan(with_tests(scenarios, spec), spec, [spec.budget])
    return estimate(tasks, build_parts(spec, progress), endpoint, progress)


def price_memories(
    scenarios: Sequence[Scenario],
    spec: Spec,
    pricing: Pricing | None = None,
    run: Run | None = None,
    progress: Progress = no_progress,
) -> tuple[Bill, ...]:
    """What each of the spec's memories would cost on these conversations: a bill for each.

    Given a `run` of the same conversations, a bill also has the cost of a right answer.
    """
    pricing = pricing or Pricing()
    logs = request_logs(scenarios, spec, pricing, progress)
    return price_requests(logs, pricing, spec.memories, run)


def memory_at(scenario: Scenario, name: str, spec: Spec, turn: int | None = None) -> Memory:
    """A memory that has seen the conversation up to and including `turn`."""
    memory = build_memory(name, scenario, spec, build_parts(spec))
    for each in scenario.turns:
        if turn is not None and each.number > turn:
            break
        with suppress(ItemError):  # the memory has kept the turn by its rules
            memory.observe(each)
    return memory


def ask(
    scenario: Scenario, question: str, spec: Spec, turn: int | None = None
) -> tuple[Outcome, ...]:
    """What each memory would send for a question asked just after `turn`."""
    seen = tuple(each for each in scenario.turns if turn is None or each.number <= turn)
    query = Query(seen[-1].number + 1 if seen else 1, "User", question)
    asked = replace(scenario, entries=(*seen, query))
    return run_benchmark([asked], replace(spec, hindsight=False)).outcomes
