"""Where the graph's lead comes from: its parts, switched on one at a time on the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import sqrt

from memdash.core import Progress, no_progress
from memdash.memories.registry import WINDOW_PREFIX
from memdash.scoring.run import Run
from memdash.scoring.statistics import Z_SCORE, Comparison, Rate, compare
from memdash.scoring.summary import by_memory, paired, scored_measures, summarise
from memdash.sweep.compare import run_benchmark

# Each memory is the one before it and one part more: the part's name in JSON, and what it adds.
STEPS = {
    "bm25": ("keywords", "passages that share words with the question"),
    "ranked": ("conversation ranking", "neighbours, speakers, dates and recency, with no graph"),
    "graph-links": ("links", "turns that name the same things"),
    "graph": ("facts", "chains of facts, with outdated ones left out"),
}


@dataclass(frozen=True)
class Gain:
    """A step's rate less that of the step before, on the same questions."""

    share: float
    interval: tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Rung:
    memory: str
    part: str
    adds: str
    evidence: Rate
    outdated: Rate  # of the questions about something that changed, those sent an old value
    gain: Gain | None = None
    outdated_change: Gain | None = None  # below zero is better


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
        Rung(
            memory=memory,
            part=part,
            adds=adds,
            evidence=summaries[memory].evidence,
            outdated=summaries[memory].stale_in_context,
            gain=_gain(paired(whole, memory, lower, "evidence")) if lower else None,
            outdated_change=_gain(paired_outdated(whole, memory, lower)) if lower else None,
        )
        for (lower, memory), (part, adds) in zip(
            pairwise(["", *names]), STEPS.values(), strict=True
        )
    ]
    return Ladder(tuple(steps), run, whole)


def paired_outdated(run: Run, first: str, second: str) -> Comparison:
    """Compares two memories on outdated values. A "win" is one that only the first sent."""
    outcomes = by_memory(run)
    return compare(
        (one.scenario, bool(one.stale_lines), bool(other.stale_lines))
        for one, other in zip(outcomes[first], outcomes[second], strict=True)
        if one.has_stale
    )


def _gain(test: Comparison) -> Gain | None:
    asked = test.wins + test.ties + test.losses
    return Gain(test.difference, gain_interval(test)) if asked else None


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
    added = run_benchmark(run.scenarios, spec, progress, jobs=jobs, cluster=cluster, read=False)
    both = replace(run.spec, memories=run.spec.memories + missing)
    return replace(run, spec=both, outcomes=(*run.outcomes, *added.outcomes))
