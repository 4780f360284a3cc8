"""The same memories under rising pressure: noise, distance, hops and a shrinking budget."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from memdash.conversation.model import Query, Scenario
from memdash.core import Progress, no_progress
from memdash.questions.generator import Settings, generate
from memdash.questions.generator.theme import THEMES
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.sweep.compare import sweep_budgets

NOISE_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
BASE_NOISE = 0.5  # held fixed while distance, hops and budget vary
BUDGETS = (64, 128, 256, 512, 1_024, 2_048)
DEFAULT_TURNS = 240
_DISTANCE_LIMITS = (10, 40, 100, 400)
_FEWEST_QUESTIONS = 5  # a step with fewer says nothing


@dataclass(frozen=True)
class Step:
    label: str
    run: Run  # only the outcomes that belong to this step


@dataclass(frozen=True)
class Sweep:
    axis: str  # noise, distance, hops or budget
    measure: str  # evidence or answered
    steps: tuple[Step, ...]


def stress_sweeps(
    spec: Spec,
    measure: str,
    seed: int = 1,
    turns: int = DEFAULT_TURNS,
    progress: Progress = no_progress,
) -> dict[str, Sweep]:
    """All four sweeps, on one generated conversation for each theme."""
    spec = _by_rules(spec)
    runs = {}
    for done, noise in enumerate(NOISE_SHARES):

        def report(share: float, _: str, done: int = done, noise: float = noise) -> None:
            progress((done + share) / len(NOISE_SHARES), f"Testing with {noise:.0%} topical noise")

        scenarios = [
            generate(Settings(seed + offset, turns, noise=noise, questions=min(turns // 6, 100)))
            for offset in range(len(THEMES))
        ]
        budgets = sorted({spec.budget, *(BUDGETS if noise == BASE_NOISE else ())})
        runs[noise] = sweep_budgets(scenarios, spec, budgets, report, read=measure == "answered")
    base = runs[BASE_NOISE][spec.budget]
    by_noise = tuple(Step(f"{noise:.0%}", runs[noise][spec.budget]) for noise in NOISE_SHARES)
    return {
        "noise": Sweep("noise", measure, by_noise),
        "budget": _by_budget(runs[BASE_NOISE], measure),
        "distance": Sweep("distance", measure, _sliced(base, _distance)),
        "hops": Sweep("hops", measure, _sliced(base, _hops)),
    }


def budget_sweep(
    scenarios: Sequence[Scenario],
    spec: Spec,
    measure: str,
    progress: Progress = no_progress,
) -> Sweep:
    runs = sweep_budgets(scenarios, _by_rules(spec), BUDGETS, progress, read=measure == "answered")
    return _by_budget(runs, measure)


def _by_rules(spec: Spec) -> Spec:
    """The spec under the fair protocol, which has a budget, and with no model to run up a bill."""
    return replace(spec, protocol="fair", model=None, model_roles=())


def _by_budget(runs: Mapping[int, Run], measure: str) -> Sweep:
    steps = tuple(Step(f"{budget:,}", runs[budget]) for budget in BUDGETS)
    return Sweep("budget", measure, steps)


def _sliced(
    run: Run, step_of: Callable[[Query, Scenario], tuple[int, str] | None]
) -> tuple[Step, ...]:
    """Divides a run's questions among steps, each given as its order and its label."""
    members: dict[tuple[int, str], set[tuple[str, int]]] = {}
    for scenario in run.scenarios:
        for query in scenario.queries:
            if step := step_of(query, scenario):
                members.setdefault(step, set()).add((scenario.name, query.number))
    return tuple(
        Step(
            label,
            replace(run, outcomes=tuple(o for o in run.outcomes if (o.scenario, o.turn) in asked)),
        )
        for (_, label), asked in sorted(members.items())
        if len(asked) >= _FEWEST_QUESTIONS
    )


def _distance(query: Query, scenario: Scenario) -> tuple[int, str] | None:
    """A question's step by distance. A join has none, so that distance is not mixed with hops."""
    if len(query.required_fact_ids) != 1:
        return None
    distance = query.number - scenario.label_by_id[query.required_fact_ids[0]].turn
    least = 1
    for limit in _DISTANCE_LIMITS:
        if distance <= limit:
            return least, f"{least}–{min(limit, len(scenario.entries))}"
        least = limit + 1
    return least, f"{least}+"


def _hops(query: Query, scenario: Scenario) -> tuple[int, str] | None:
    hops = len(query.required_fact_ids)
    return (hops, str(hops)) if hops == 1 or query.query_type == "join" else None
