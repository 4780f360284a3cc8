"""The charts of one run."""

from collections.abc import Sequence
from math import inf, log10
from typing import Any

import plotly.graph_objects as go

from memdash.questions.hindsight import REPLY_VALUE, TOOL_ARGUMENT
from memdash.replay.spec import Spec
from memdash.report.style import colour, label, marked, safe, shorten, styled
from memdash.report.tables import CAUSE_LABELS, CAUSE_MEANINGS, interval_text, result_text
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import (
    MEASURES,
    rates_by_type,
    scored_measures,
    summarise,
)

_MOST_BARS = 30  # more than this in a row have no room for their values
_MOST_BARS_WITH_SIGNS = 21
_MOST_SVG_POINTS = 4000
# The labels within a decade, by the fewest decades that an axis must span to use them.
_LOG_STEPS = ((3, (1,)), (1.8, (1, 3)), (0.7, (1, 2, 5)), (-inf, (1, 1.5, 2, 3, 5, 7)))
_MOST_LEVEL_LABELS = 8
# Under each type's name, since a projector has no hover.
_GLOSSES = {
    TOOL_ARGUMENT: "earlier value in a call",
    REPLY_VALUE: "earlier value in a reply",
    "direct": "recent fact",
    "distant": "old fact",
    "join": "chained facts",
    "update": "current value",
    "history": "earlier value",
    "set": "several values",
    "lesson": "learnt rule",
}
# Purples: the evidence never arrived. Greens: it arrived, and the answer was still wrong.
_CAUSE_COLOURS = {
    "error": "#B2182B",
    "invalid_request": "#E08214",
    "not_stored": "#5B3A96",
    "not_retrieved": "#8F76CC",
    "over_budget": "#C9BCEB",
    "stale": "#12786E",
    "reader": "#8CCFC5",
}


def accuracy_by_type(run: Run, measure: str | None = None) -> go.Figure:
    """Grouped bars, or a grid when there would be too many. By default, of the deciding measure."""
    measure = measure or scored_measures(run)[0]
    types, memories = rates_by_type(run, measure), run.spec.memories
    as_grid = len(types) * len(memories) > _MOST_BARS
    bars = (trace for memory in memories for trace in _bars(types, memory, run.spec))
    figure = go.Figure([_grid(types, run.spec)] if as_grid else list(bars))
    figure.update_xaxes(
        tickvals=list(range(len(types))),
        ticktext=[
            f"{safe(shorten(name, 16))} ({rates[memories[0]].total:,})"
            + (f"<br>{_GLOSSES[name]}" if name in _GLOSSES else "")
            for name, rates in types.items()
        ],
        tickangle=0 if len(types) <= _MOST_LEVEL_LABELS else None,
        range=[-0.5, len(types) - 0.5],
        fixedrange=True,
        zeroline=False,
    )
    figure.update_yaxes(
        {"autorange": "reversed"} if as_grid else share_axis(0.5, 1.16),
        showgrid=False,
        title_text=f"<b>{MEASURES[measure]}</b>",
        fixedrange=True,
    )
    figure.update_layout(barmode="overlay")
    return styled(figure, 128 + 30 * len(memories) if as_grid else 230)


def accuracy_against_tokens(run: Run, measure: str) -> go.Figure:
    """A point for each memory, at its tokens and its rate. Up and to the left is better."""
    figure = go.Figure()
    for memory, summary in summarise(run).items():
        if (rate := summary.rate(measure)).total:
            figure.add_scatter(
                x=[summary.tokens],
                y=[rate.share],
                error_y=whiskers([rate], colour(memory)),
                hovertext=[f"{rate_hover(rate)}<br>{summary.tokens:,.0f} tokens"],
                hoverinfo="name+text",
                **marked(memory, run.spec, 15),
            )
    figure.update_xaxes(title_text="Tokens a question", rangemode="tozero")
    figure.update_yaxes(share_axis(0.25, 1.05), title_text=MEASURES[measure])
    return styled(figure)


def causes(run: Run) -> go.Figure:
    """Each memory's misses by cause. A bar's `customdata` is [memory, cause]."""
    summaries = summarise(run)
    names = [safe(label(memory, run.spec)) for memory in summaries]
    figure = go.Figure()
    for cause, title in CAUSE_LABELS.items():
        counts = [summary.causes[cause] for summary in summaries.values()]
        if any(counts):
            figure.add_bar(
                x=counts,
                y=names,
                name=title,
                orientation="h",
                marker_color=_CAUSE_COLOURS[cause],
                text=[f"{count:,}" if count else "" for count in counts],
                textposition="inside",
                insidetextanchor="middle",
                textangle=0,
                customdata=[[memory, cause] for memory in summaries],
                hovertemplate=f"{title}: %{{x}}<br>{CAUSE_MEANINGS[cause]}<extra></extra>",
            )
    figure.update_layout(barmode="stack", showlegend=True, bargap=0.4)
    figure.update_xaxes(title_text="Questions missed", fixedrange=True, tickformat=",d")
    figure.update_yaxes(autorange="reversed", fixedrange=True)
    most = max(sum(summary.causes.values()) for summary in summaries.values())
    if most < 10:
        figure.update_xaxes(dtick=1)
    return styled(figure, (110 + 34 * len(names)))


def per_question(outcomes: Sequence[Outcome], spec: Spec, field: str) -> go.Figure:
    """`tokens` or `latency_ms`, a point for each outcome."""
    questions = dict.fromkeys((each.scenario, each.turn) for each in outcomes)
    place = {question: index for index, question in enumerate(questions, 1)}
    title, unit = ("Tokens", "tokens") if field == "tokens" else ("Recall (ms)", "ms")
    trace = go.Scatter if len(outcomes) <= _MOST_SVG_POINTS else go.Scattergl
    figure = go.Figure()
    for memory in spec.memories:
        own = [each for each in outcomes if each.memory == memory]
        figure.add_trace(
            trace(
                x=[place[each.scenario, each.turn] for each in own],
                y=[getattr(each, field) for each in own],
                mode="markers",
                opacity=0.85,
                hovertext=[
                    f"{safe(shorten(each.question))}<br>{result_text(each)}" for each in own
                ],
                hovertemplate=f"%{{hovertext}}<br>%{{y:,.4~r}} {unit}",
                **marked(memory, spec, 7 if len(place) < 200 else 4),
            )
        )
    values = [value for each in outcomes if (value := getattr(each, field))] or [1]
    figure.update_xaxes(title_text="Question, in order", zeroline=False, tickformat=",d")
    if len(place) < 10:
        figure.update_xaxes(dtick=1)
    figure.update_yaxes(
        log_axis(min(values) / 1.4, max(values) * 1.4), title_text=f"{title}, log scale"
    )
    return styled(figure.update_layout(showlegend=True), 260)


def log_axis(low: float, high: float) -> dict[str, Any]:
    """A logarithmic axis with whole labels, in place of Plotly's bare digits between decades."""
    decades = log10(high / low)
    steps = next(steps for least, steps in _LOG_STEPS if decades >= least)
    ticks = [step * 10.0**power for power in range(-4, 10) for step in steps]
    ticks = [tick for tick in ticks if low <= tick <= high]
    return {
        "type": "log",
        "range": [log10(low), log10(high)],
        "tickvals": ticks,
        "ticktext": [f"{tick:,.10g}" for tick in ticks],
    }


def _bars(types: dict[str, dict[str, Rate]], memory: str, spec: Spec) -> tuple[go.Bar, go.Scatter]:
    """A memory's bars, and their values, which stand clear of the whiskers."""
    width = 0.8 / len(spec.memories)
    offset = width * (spec.memories.index(memory) + 0.5) - 0.4
    scored = {
        place + offset: rates[memory]
        for place, rates in enumerate(types.values())
        if rates[memory].total
    }
    rates, name = list(scored.values()), safe(label(memory, spec))
    roomy = len(types) * len(spec.memories) <= _MOST_BARS_WITH_SIGNS
    bars = go.Bar(
        x=list(scored),
        y=[rate.share for rate in rates],
        width=0.92 * width,
        name=name,
        legendgroup=memory,
        marker_color=colour(memory),
        error_y=whiskers(rates, "rgba(100, 112, 130, 0.9)"),
        hovertext=[f"{name}<br>{rate_hover(rate)}" for rate in rates],
        hoverinfo="text",
    )
    values = go.Scatter(
        x=list(scored),
        y=[rate.interval[1] for rate in rates],
        mode="text",
        text=[safe(rate.percent if roomy else rate.percent.rstrip("%")) for rate in rates],
        textposition="top center",
        textfont={"size": 12, "weight": 600},
        legendgroup=memory,
        showlegend=False,
        hoverinfo="skip",
        cliponaxis=False,
    )
    return bars, values


def _grid(types: dict[str, dict[str, Rate]], spec: Spec) -> go.Heatmap:
    cells = [[rates[memory] for rates in types.values()] for memory in spec.memories]
    return go.Heatmap(
        y=[safe(label(memory, spec)) for memory in spec.memories],
        z=[[rate.share for rate in row] for row in cells],
        zmin=0,
        zmax=1,
        # Light throughout, so that one dark ink is readable on every cell in both themes.
        colorscale=[[0, "#F3F8F7"], [1, "#63C2B4"]],
        showscale=False,
        xgap=3,
        ygap=3,
        text=[[safe(rate.percent) if rate.total else "" for rate in row] for row in cells],
        texttemplate="%{text}",
        textfont={"size": 13, "color": "#10201E"},
        hovertext=[list(map(rate_hover, row)) for row in cells],
        hoverinfo="text",
    )


def whiskers(rates: Sequence[Rate], line_colour: str) -> dict[str, Any]:
    return {
        "array": [rate.interval[1] - rate.hits / rate.total for rate in rates],
        "arrayminus": [rate.hits / rate.total - rate.interval[0] for rate in rates],
        "color": line_colour,
        "thickness": 1.2,
        "width": 3,
    }


def share_axis(step: float, top: float) -> dict[str, Any]:
    return {"range": [0, top], "tickformat": ".0%", "dtick": step}


def rate_hover(rate: Rate) -> str:
    return f"{safe(str(rate))}, 95% interval {interval_text(rate)}" if rate.total else "Not scored"
