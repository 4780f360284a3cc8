"""The same memories under rising pressure: topical noise, and longer chains of facts."""

from collections import defaultdict
from dataclasses import replace

from memdash.core import Progress, no_progress
from memdash.questions.generator import Settings, generate
from memdash.questions.generator.theme import THEMES
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.sweep.compare import run_benchmark

NOISE_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
BASE_NOISE = 0.5  # held fixed while the hops vary
DEFAULT_TURNS = 240
_QUESTIONS = 40

Steps = dict[str, Run]  # by label, each with only the outcomes that belong to that step


def stress_sweeps(spec: Spec, progress: Progress = no_progress) -> dict[str, Steps]:
    """The sweeps over `noise` and `hops`, on one generated conversation for each theme."""
    # The fair protocol has a budget, and without a model no bill is run up.
    spec = replace(spec, protocol="fair", model=None, model_roles=())
    runs = {}
    for done, noise in enumerate(NOISE_SHARES):
        progress(done / len(NOISE_SHARES), f"Testing with {noise:.0%} topical noise")
        scenarios = [
            generate(Settings(seed, DEFAULT_TURNS, noise=noise, questions=_QUESTIONS))
            for seed in range(1, len(THEMES) + 1)
        ]
        runs[noise] = run_benchmark(scenarios, spec, read=False)
    by_noise = {f"{noise:.0%}": run for noise, run in runs.items()}
    return {"noise": by_noise, "hops": _by_hops(runs[BASE_NOISE])}


def _by_hops(run: Run) -> Steps:
    """Questions on one fact, and joins. A set needs several facts too, but chains none."""
    hops = {
        (scenario.name, query.number): len(query.required_fact_ids)
        for scenario in run.scenarios
        for query in scenario.queries
        if len(query.required_fact_ids) == 1 or query.query_type == "join"
    }
    groups = defaultdict(list)
    for outcome in run.outcomes:
        if count := hops.get((outcome.scenario, outcome.turn)):
            groups[count].append(outcome)
    return {str(count): replace(run, outcomes=tuple(groups[count])) for count in sorted(groups)}
