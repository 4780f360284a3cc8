"""One stress sweep as a chart."""

import plotly.graph_objects as go

from memdash.report.charts import share_axis
from memdash.report.stress.text import AXES, flips, rates
from memdash.report.style import MUTED, colour, label, safe, styled, symbol, translucent
from memdash.report.tables import interval_text
from memdash.scoring.summary import MEASURES, is_ceiling, is_reference
from memdash.studies.stress import Sweep

_MOST_BANDS = 4  # more intervals than this hide one another; the tooltips and table keep them


def sweep_chart(sweep: Sweep) -> go.Figure:
    """A line for each memory in its 95% band, and a mark where the ranking flips."""
    curves, run = rates(sweep), sweep.steps[0].run
    places = list(range(len(sweep.steps)))
    bands, lines = [], []
    for memory, curve in curves.items():
        name = safe(label(memory, run.spec))
        lows, highs = zip(*(rate.interval for rate in curve), strict=True)
        bands.append(
            go.Scatter(
                x=places + places[::-1],
                y=highs + lows[::-1],
                mode="none",
                fill="toself",
                fillcolor=translucent(colour(memory), 0.14),
                legendgroup=memory,
                showlegend=False,
                hoverinfo="skip",
            )
        )
        unranked = is_reference(memory, run) or is_ceiling(memory)
        lines.append(
            go.Scatter(
                x=places,
                y=[rate.share for rate in curve],
                name=name,
                legendgroup=memory,
                mode="lines+markers",
                line={"color": colour(memory), "width": 2.5, "dash": "dot" if unranked else None},
                marker={"symbol": symbol(memory), "size": 9},
                hovertext=[f"{name}: {rate}<br>95%: {interval_text(rate)}" for rate in curve],
                hoverinfo="text",
                cliponaxis=False,
            )
        )
    figure = go.Figure((bands if len(curves) <= _MOST_BANDS else []) + lines)
    for flip in flips(sweep)[:1]:
        at = flip.step - 0.5
        line = {"color": MUTED, "width": 1.5, "dash": "dash"}
        figure.add_shape(type="line", x0=at, x1=at, y0=0, y1=1, line=line)
        figure.add_annotation(
            x=at,
            y=0.06,
            text=" flips, within the margin " if flip.too_close else " ranking flips ",
            showarrow=False,
            xanchor="left" if at <= places[-1] / 2 else "right",
        )
    counts = [rate.total for rate in next(iter(curves.values()))]
    ticks, title = [step.label for step in sweep.steps], AXES[sweep.axis]
    if len(set(counts)) == 1:
        title += f" ({counts[0]:,} questions)"
    else:
        ticks = [f"{tick} ({count:,})" for tick, count in zip(ticks, counts, strict=True)]
        title += " (questions)"
    figure.update_xaxes(
        title_text=title,
        tickvals=places,
        ticktext=ticks,
        range=[-0.2, len(places) - 0.8],
        zeroline=False,
        fixedrange=True,
    )
    figure.update_yaxes(share_axis(0.25, 1.04), title_text=MEASURES[sweep.measure], fixedrange=True)
    return styled(figure, 290 + 20 * (len(curves) // 3 - 1))
