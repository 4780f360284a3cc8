"""Tokens and time against the length of the conversation."""

import math
from collections.abc import Sequence

import plotly.graph_objects as go

from memdash.replay.spec import Spec
from memdash.report.charts import log_axis
from memdash.report.scaling.text import Curve
from memdash.report.style import MUTED, colour, label, marked, safe, styled
from memdash.studies.scaling import Latency

_MARKERS_A_LINE = 6
_MOST_CROSSES = 12


def tokens_a_question(measured: Sequence[Curve], spec: Spec, log: bool = False) -> go.Figure:
    values = [[point.tokens for point in curve.points] for curve in measured]
    figure = _growth(measured, values, spec, "Tokens a question", log)
    for curve in measured:
        if lost := [point for point in curve.points if not point.evidence_found]:
            lost = lost[:: math.ceil(len(lost) / _MOST_CROSSES)]
            figure.add_scatter(
                x=[point.filler_turns for point in lost],
                y=[point.tokens for point in lost],
                name=safe(label(curve.memory, spec)),
                mode="markers",
                marker={
                    "symbol": "x-thin",
                    "size": 13,
                    "line": {"color": colour(curve.memory), "width": 2.5},
                },
                hovertemplate="fact not found",
                cliponaxis=False,
            )
    if spec.context_limit and spec.context_limit < max(map(max, values)):
        figure.add_scatter(
            x=[0, measured[0].points[-1].filler_turns],
            y=[spec.context_limit] * 2,
            mode="lines+text",
            text=["Context limit", ""],
            textposition="top right",
            line={"color": MUTED, "dash": "dash", "width": 1.5},
            hoverinfo="skip",
        )
    return figure


def tokens_in_all(measured: Sequence[Curve], spec: Spec, log: bool = False) -> go.Figure:
    return _growth(measured, [curve.totals for curve in measured], spec, "Tokens in all", log)


def recall_time(timings: Sequence[Latency], spec: Spec) -> go.Figure:
    figure = go.Figure()
    _add_timings(figure, timings, spec, "median_ms")
    _add_timings(figure, timings, spec, "p95_ms", dotted=True)
    times = [time for each in timings for time in (each.median_ms, each.p95_ms)]
    return _on_log_axes(figure, timings, times, "Recall (ms, log scale)")


def ingest_time(timings: Sequence[Latency], spec: Spec) -> go.Figure:
    figure = go.Figure()
    _add_timings(figure, timings, spec, "ingest_ms")
    times = [each.ingest_ms for each in timings]
    return _on_log_axes(figure, timings, times, "Ingest, all turns (ms, log scale)")


def _growth(
    measured: Sequence[Curve], values: Sequence[Sequence[int]], spec: Spec, title: str, log: bool
) -> go.Figure:
    figure = go.Figure()
    for index, (curve, heights) in enumerate(zip(measured, values, strict=True)):
        # Lines often coincide, so each puts its few markers in other places.
        every = max(len(heights) // _MARKERS_A_LINE, 1)
        offset = index * every // len(measured)
        figure.add_scatter(
            x=[point.filler_turns for point in curve.points],
            y=heights,
            mode="lines+markers",
            marker_opacity=[float(place % every == offset) for place in range(len(heights))],
            hovertemplate="%{y:,} tokens",
            cliponaxis=False,
            **marked(curve.memory, spec, 9),
        )
    figure.update_layout(hovermode="x unified", showlegend=False)
    figure.update_xaxes(title_text="Turns since the fact", rangemode="tozero")
    if log:
        low, high = max(min(map(min, values)), 1), max(*map(max, values), 1)
        figure.update_yaxes(log_axis(low / 1.5, high * 1.5), title_text=f"{title} (log scale)")
    else:
        figure.update_yaxes(title_text=title, rangemode="tozero", tickformat=",d")
    return styled(figure, 260).update_layout(margin_t=8)


def _add_timings(
    figure: go.Figure, timings: Sequence[Latency], spec: Spec, field: str, dotted: bool = False
) -> None:
    for memory in spec.memories:
        own = [each for each in timings if each.memory == memory]
        figure.add_scatter(
            x=[each.turns for each in own],
            y=[getattr(each, field) for each in own],
            showlegend=not dotted,
            mode="lines" if dotted else "lines+markers",
            line_dash="dot" if dotted else "solid",
            hovertemplate=f"%{{y:,.3~r}} ms{', 95th percentile' if dotted else ''}",
            **marked(memory, spec, 9),
        )


def _on_log_axes(
    figure: go.Figure, timings: Sequence[Latency], times: Sequence[float], title: str
) -> go.Figure:
    lengths = sorted({each.turns for each in timings})
    figure.update_xaxes(
        type="log", tickvals=lengths, tickformat=",d", title_text="Turns (log scale)"
    )
    figure.update_yaxes(log_axis(max(min(times), 1e-4) / 1.5, max(times) * 1.5), title_text=title)
    return styled(figure.update_layout(showlegend=True), 340)
