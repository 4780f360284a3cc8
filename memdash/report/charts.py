"""The charts of one run."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from memdash.questions.hindsight import REPLY_VALUE, TOOL_ARGUMENT
from memdash.replay.spec import Spec
from memdash.report.style import colour, label, marked, safe, shorten, styled
from memdash.report.tables import CAUSE_LABELS, CAUSE_MEANINGS, rate_text, result_text
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import MEASURES, rates_by_type, scored_measures, summarise

LOG_AXIS = {"type": "log", "tickformat": ",~r"}  # without a format, 200 would read as 2
MOST_BARS = 30  # more than this in a row have no room for their values
_MOST_BARS_WITH_SIGNS = 21
_MOST_SVG_POINTS = 4000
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
    """Bars in a group for each type of question. By default, of the deciding measure."""
    measure = measure or scored_measures(run)[0]
    types, memories = rates_by_type(run, measure), run.spec.memories
    bars, figure = len(types) * len(memories), go.Figure()
    for place, memory in enumerate(memories):
        scored = {at: each[memory] for at, each in enumerate(types.values()) if each[memory].total}
        rates, name = list(scored.values()), safe(label(memory, run.spec))
        group = {"x": list(scored), "offsetgroup": place, "legendgroup": memory}
        figure.add_bar(
            y=[rate.share for rate in rates],
            name=name,
            marker_color=colour(memory),
            error_y=_whiskers(rates, "rgba(100, 112, 130, 0.9)"),
            hovertext=[f"{name}<br>{safe(rate_text(rate))}" for rate in rates],
            hoverinfo="text",
            **group,
        )
        sign = "%" if bars <= _MOST_BARS_WITH_SIGNS else ""
        figure.add_scatter(  # a bar's own text would lie across its whisker
            y=[rate.interval[1] for rate in rates],
            mode="text",
            text=[safe(rate.percent.rstrip("%") + sign) for rate in rates],
            textposition="top center",
            textfont={"size": 12, "weight": 600},
            visible=bars <= MOST_BARS,
            showlegend=False,
            hoverinfo="skip",
            **group,
        )
    figure.update_xaxes(
        tickvals=list(range(len(types))),
        ticktext=[
            f"{safe(shorten(name, 16))} ({rates[memories[0]].total:,})"
            + (f"<br>{_GLOSSES[name]}" if name in _GLOSSES else "")
            for name, rates in types.items()
        ],
        range=[-0.5, len(types) - 0.5],
        fixedrange=True,
        zeroline=False,
    )
    figure.update_yaxes(range=[0, 1.2], tickformat=".0%", dtick=0.5, showgrid=False)
    figure.update_yaxes(title_text=f"<b>{MEASURES[measure]}</b>", fixedrange=True)
    figure.update_layout(scattermode="group", scattergap=0.2, bargap=0.2, bargroupgap=0.08)
    return styled(figure, 230)


def accuracy_against_tokens(run: Run, measure: str) -> go.Figure:
    """A point for each memory, at its tokens and its rate. Up and to the left is better."""
    points = {memory: {each.tokens: each.rate(measure)} for memory, each in summarise(run).items()}
    figure = rate_chart(points, run.spec, measure)
    return figure.update_xaxes(title_text="Tokens a question", rangemode="tozero")


def rate_chart(curves: Mapping[str, Mapping[Any, Rate]], spec: Spec, measure: str) -> go.Figure:
    """Each memory's rates, by their place on the x axis, with their 95% intervals."""
    figure = go.Figure()
    for memory, curve in curves.items():
        scored = {place: rate for place, rate in curve.items() if rate.total}
        figure.add_scatter(
            x=list(scored),
            y=[rate.share for rate in scored.values()],
            error_y=_whiskers(list(scored.values()), colour(memory)),
            hovertext=[safe(rate_text(rate)) for rate in scored.values()],
            hoverinfo="name+text",
            **marked(memory, spec, 11),
        )
    figure.update_yaxes(range=[0, 1.05], tickformat=".0%", title_text=MEASURES[measure])
    return styled(figure.update_layout(showlegend=True), 380)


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
    if all(sum(summary.causes.values()) < 10 for summary in summaries.values()):
        figure.update_xaxes(dtick=1)
    return styled(figure, 110 + 34 * len(names))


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
    figure.update_xaxes(title_text="Question, in order", zeroline=False, tickformat=",d")
    if len(place) < 10:
        figure.update_xaxes(dtick=1)
    figure.update_yaxes(LOG_AXIS, title_text=f"{title}, log scale")
    return styled(figure.update_layout(showlegend=True), 260)


def _whiskers(rates: Sequence[Rate], line_colour: str) -> dict[str, Any]:
    return {
        "array": [rate.interval[1] - rate.hits / rate.total for rate in rates],
        "arrayminus": [rate.hits / rate.total - rate.interval[0] for rate in rates],
        "color": line_colour,
        "thickness": 1.2,
        "width": 3,
    }
