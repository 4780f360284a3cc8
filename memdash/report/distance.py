"""Hindsight tests by how far back their values stood."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

import plotly.graph_objects as go

from memdash.report.charts import rate_hover, share_axis, whiskers
from memdash.report.style import colour, label, safe, styled, symbol
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import ranking, rate

_NEAREST = 250  # tokens; the upper edge of the first band
_MOST_BANDS = 6
_DODGE = 0.16  # of a band: memories stand side by side, so that their whiskers can be told apart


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
    by_band, memories = bands(run), run.spec.memories
    figure = go.Figure()
    for index, memory in enumerate(memories):
        rates, name = [each[memory] for each in by_band.values()], safe(label(memory, run.spec))
        offset = _DODGE * ((index + 0.5) / len(memories) - 0.5)
        figure.add_scatter(
            x=[place + offset for place in range(len(rates))],
            y=[each.share for each in rates],
            name=name,
            mode="lines+markers",
            line_color=colour(memory),
            marker={"symbol": symbol(memory), "size": 10},
            error_y=whiskers(rates, colour(memory)),
            hovertext=[f"{name}<br>{rate_hover(each)}" for each in rates],
            hoverinfo="text",
            cliponaxis=False,
        )
    figure.update_xaxes(
        title_text="Tokens back to the oldest value that was needed (number of tests)",
        tickvals=list(range(len(by_band))),
        ticktext=[f"{name}<br>({each[memories[0]].total:,})" for name, each in by_band.items()],
        range=[-0.4, len(by_band) - 0.6],
        zeroline=False,
        fixedrange=True,
    )
    figure.update_yaxes(share_axis(0.25, 1.05), title_text="Tests passed", fixedrange=True)
    return styled(figure.update_layout(showlegend=True))


def _tests(run: Run) -> list[Outcome]:
    return [each for each in run.outcomes if each.hindsight and not each.aside]


def _short(tokens: int) -> str:
    return f"{tokens // 1000}k" if tokens >= 1000 else str(tokens)
