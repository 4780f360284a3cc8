"""Where the graph's lead comes from: its parts, switched on one at a time on the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import sqrt

from memdash.core import Progress, no_progress
from memdash.memories.registry import WINDOW_PREFIX
from memdash.replay.parts import build_parts
from memdash.replay.workers import run_on_workers
from memdash.scoring.run import Run
from memdash.scoring.statistics import Z_SCORE, Comparison, Rate
from memdash.scoring.summary import paired, scored_measures, summarise
from memdash.scoring.tasks import plan, run_here

# Each memory is the one before it and one part more.
STEPS = {
    "bm25": ("Keywords", "Passages that share words with the question"),
    "ranked": ("Conversation ranking", "Neighbours, speakers, dates and recency; still no graph"),
    "graph-links": ("Links", "Turns that name the same things"),
    "graph": ("Facts", "Chains of facts, with outdated ones left out"),
}


@dataclass(frozen=True, kw_only=True)
class Rung:
    memory: str
    name: str
    adds: str
    evidence: Rate
    gain: float | None = None  # over the step before, as a share of the questions
    interval: tuple[float, float] | None = None  # of the gain


@dataclass(frozen=True)
class Ladder:
    steps: tuple[Rung, ...]
    asked: Run  # the run that the user asked for
    whole: Run  # the same, with the steps that it lacked


def climb(
    run: Run, progress: Progress = no_progress, jobs: int = 1, cluster: str | None = None
) -> Ladder | None:
    """Runs the steps that `run` lacks. None unless it scored the graph by the fair protocol."""
    prefix = next(
        (each for each in ("", WINDOW_PREFIX) if f"{each}graph" in run.spec.memories), None
    )
    if prefix is None or scored_measures(run)[:1] != ("evidence",):
        return None
    if run.spec.protocol != "fair":
        return None
    names = [prefix + name for name in STEPS]
    whole = _with_memories(run, names, progress, jobs, cluster)
    summaries = summarise(whole)
    steps = [
        Rung(memory=memory, name=name, adds=adds, evidence=summaries[memory].evidence)
        for memory, (name, adds) in zip(names, STEPS.values(), strict=True)
    ]
    for place, (lower, upper) in enumerate(pairwise(names), 1):
        test = paired(whole, upper, lower, "evidence")
        steps[place] = replace(steps[place], gain=test.difference, interval=gain_interval(test))
    return Ladder(tuple(steps), run, whole)


def gain_interval(test: Comparison) -> tuple[float, float]:
    """Agresti and Min's (2005) interval for paired rates, widened to the bootstrap's."""
    wins, losses, total = (
        test.wins + 0.5,
        test.losses + 0.5,
        test.wins + test.ties + test.losses + 2,
    )
    centre = (wins - losses) / total
    half = Z_SCORE * sqrt(wins + losses - (wins - losses) ** 2 / total) / total
    low, high = test.interval or (centre, centre)
    return max(min(centre - half, low), -1), min(max(centre + half, high), 1)


def _with_memories(
    run: Run, names: Sequence[str], progress: Progress, jobs: int, cluster: str | None
) -> Run:
    if not (missing := tuple(name for name in names if name not in run.spec.memories)):
        return run
    spec = replace(run.spec, memories=missing, model=None, model_roles=())
    tasks = plan(run.scenarios, spec, [spec.budget])
    if jobs > 1 or cluster:
        replays = run_on_workers(tasks, jobs, cluster, progress)
    else:
        replays = run_here(tasks, replace(build_parts(spec), reader=None), progress)
    added = (outcome for each in replays for outcome in each[spec.budget].outcomes[spec.budget])
    both = replace(run.spec, memories=run.spec.memories + missing)
    return replace(run, spec=both, outcomes=(*run.outcomes, *added))
