"""The decision as a picture: accuracy against cost, with the constraints drawn in."""

import plotly.graph_objects as go

from memdash.report.charts import share_axis, whiskers
from memdash.report.cost.text import dollars
from memdash.report.memo.decision import Decision
from memdash.report.memo.verdict import name_of
from memdash.report.style import colour, safe, styled, symbol, translucent
from memdash.report.summary import MEASURES

_MET = "#009E73"
_LIMIT_IN_VIEW = 3  # a limit further beyond the dearest would crowd every point to the left


def accuracy_against_cost(decision: Decision) -> go.Figure:
    figure, constraints = go.Figure(), decision.constraints
    for option in decision.candidates:
        name = safe(name_of(option, decision))
        figure.add_scatter(
            x=[option.usd],
            y=[option.share],
            name=name,
            mode="markers",
            marker={"color": colour(option.memory), "symbol": symbol(option.memory), "size": 13},
            error_y=whiskers([option.rate], colour(option.memory)),
            hovertext=[f"{name}<br>{safe(str(option.rate))}<br>{dollars(option.usd)} a month"],
            hoverinfo="text",
            cliponaxis=False,
            showlegend=True,
        )
    dearest, most = decision.candidates[-1].usd, constraints.max_cost
    if most is not None and most > _LIMIT_IN_VIEW * dearest:
        most = None
    edge = 1.15 * max(dearest, most or 0) or 1
    least = constraints.min_accuracy / 100
    figure.add_shape(
        type="rect",
        x0=0,
        x1=edge if most is None else most,
        y0=least,
        y1=1.05,
        fillcolor=translucent(_MET, 0.13),
        line_width=0,
        layer="below",
        opacity=1,
        name="Meets the constraints",
        showlegend=True,
    )
    lowest = min(least, *(option.rate.interval[0] for option in decision.candidates))
    figure.update_xaxes(title_text="USD a month", range=[0, edge], tickprefix="$", tickformat=",~r")
    figure.update_yaxes(share_axis(0.1 if lowest > 0.5 else 0.25, 1.05))
    figure.update_yaxes(
        title_text=MEASURES[decision.measure or "evidence"], range=[max(lowest - 0.05, 0), 1.05]
    )
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    height = max(220, 60 + 22 * len(decision.candidates))
    return styled(figure, height).update_layout(legend=legend, margin_t=8)
