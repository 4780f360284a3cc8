"""Tokens and time against the length of the conversation."""

from collections.abc import Sequence

import plotly.graph_objects as go

from memdash.replay.spec import Spec
from memdash.report.charts import log_axis
from memdash.report.scaling.text import Curve
from memdash.report.style import marked, styled
from memdash.studies.scaling import Latency

_MARKERS_A_LINE = 6


def tokens_a_question(measured: Sequence[Curve], spec: Spec, log: bool = False) -> go.Figure:
    figure = go.Figure()
    for index, curve in enumerate(measured):
        # Lines often coincide, so each puts its few markers in other places.
        every = max(len(curve.points) // _MARKERS_A_LINE, 1)
        offset = index * every // len(measured)
        figure.add_scatter(
            x=[point.filler_turns for point in curve.points],
            y=[point.tokens for point in curve.points],
            mode="lines+markers",
            marker_opacity=[float(place % every == offset) for place in range(len(curve.points))],
            hovertemplate="%{y:,} tokens",
            cliponaxis=False,
            **marked(curve.memory, spec, 9),
        )
    tokens = [point.tokens or 1 for curve in measured for point in curve.points]
    axis = log_axis(min(tokens) / 1.5, max(tokens) * 1.5) if log else {"rangemode": "tozero"}
    figure.update_xaxes(title_text="Turns since the fact", rangemode="tozero")
    figure.update_yaxes(axis, title_text="Tokens a question", tickformat=",d")
    return styled(figure.update_layout(hovermode="x unified", showlegend=True), 300)


def recall_time(timings: Sequence[Latency], spec: Spec) -> go.Figure:
    figure = go.Figure()
    for memory in spec.memories:
        own = [each for each in timings if each.memory == memory]
        figure.add_scatter(
            x=[each.turns for each in own],
            y=[each.median_ms for each in own],
            customdata=[each.p95_ms for each in own],
            hovertemplate="%{y:,.3~r} ms; 95th percentile %{customdata:,.3~r} ms",
            **marked(memory, spec, 9),
        )
    lengths = sorted({each.turns for each in timings})
    times = [max(each.median_ms, 1e-4) for each in timings]
    figure.update_xaxes(type="log", tickvals=lengths, title_text="Turns (log scale)")
    figure.update_yaxes(
        log_axis(min(times) / 1.5, max(times) * 1.5), title_text="Median recall (ms, log scale)"
    )
    return styled(figure.update_layout(showlegend=True), 400)
