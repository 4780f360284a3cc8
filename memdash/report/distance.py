"""Hindsight tests by how far back their values stood."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

import plotly.graph_objects as go

from memdash.report.charts import rate_lines
from memdash.report.style import label
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import ranking, rate

_NEAREST = 250  # tokens; the upper edge of the first band
_MOST_BANDS = 6


def bands(run: Run) -> dict[str, dict[str, Rate]]:
    """For each band of distance that has tests, nearest first, each memory's rate."""
    tests = _tests(run)
    furthest = max((each.distance or 0 for each in tests), default=0)
    step = 2 if furthest < _NEAREST * 2 ** (_MOST_BANDS - 1) else 4
    edges = [_NEAREST * step**power for power in range(_MOST_BANDS - 1)]
    between = (f"{_short(low)} to {_short(high)}" for low, high in pairwise(edges))
    names = [f"under {_NEAREST}", *between, f"{_short(edges[-1])} or more"]
    groups: dict[int, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for test in tests:
        groups[bisect_right(edges, test.distance or 0)][test.memory].append(test)
    return {
        names[band]: {memory: rate(group[memory], "evidence") for memory in run.spec.memories}
        for band, group in sorted(groups.items())
    }


def finding(run: Run) -> str:
    """How the leading memory does on values within a budget's reach, and on those beyond it."""
    memory = next((each.memory for each in ranking(run, "evidence")), run.spec.memories[0])
    tests, budget = [each for each in _tests(run) if each.memory == memory], run.spec.budget
    near = rate((each for each in tests if (each.distance or 0) <= budget), "evidence")
    far = rate((each for each in tests if (each.distance or 0) > budget), "evidence")
    name = label(memory, run.spec)
    if near.total and far.total:
        return (
            f"{name} passes {near} of the tests whose values stood within {budget:,} tokens, "
            f"and {far} of those further back."
        )
    reach = "within" if near.total else "more than"
    return (
        f"{name} passes {rate(tests, 'evidence')} of the tests, whose values all stood {reach} "
        f"{budget:,} tokens back."
    )


def chart(run: Run) -> go.Figure:
    """A line for each memory, from the nearest values to the furthest."""
    by_band = bands(run)
    curves = {memory: [each[memory] for each in by_band.values()] for memory in run.spec.memories}
    titles = "Tokens back to the oldest value that was needed (number of tests)", "Tests passed"
    return rate_lines(curves, list(by_band), run, titles)


def _tests(run: Run) -> list[Outcome]:
    return [each for each in run.outcomes if each.hindsight and not each.aside]


def _short(tokens: int) -> str:
    return f"{tokens // 1000}k" if tokens >= 1000 else str(tokens)
