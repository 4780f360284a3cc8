"""Our prompts and the published curves, on one horizontal scale."""

import plotly.graph_objects as go

from memdash.replay.spec import Spec
from memdash.report.position.depths import (
    MIDDLE,
    PUBLISHED,
    PUBLISHED_PLACES,
    Placement,
    middle_rate,
)
from memdash.report.style import FAINT, colour, label, safe, shorten, styled, symbol

_HEIGHT = 330
_GOLDEN_RATIO = 0.618034  # its multiples spread evenly, which scatters points without chance
# None of these is a memory's colour.
_PUBLISHED_LOOKS = (
    ("#C0504D", "solid"),
    ("#4BACC6", "dash"),
    ("#9C8AB8", "dot"),
    ("#8A9A7B", "dashdot"),
)


def evidence_depths(placed: dict[str, list[Placement]], spec: Spec) -> go.Figure:
    """A point for each line of evidence, in a row for each memory."""
    figure = go.Figure()
    for row, (memory, lines) in enumerate(placed.items()):
        figure.add_scatter(
            x=[100 * each.depth for each in lines],
            y=[row + 0.45 * (index * _GOLDEN_RATIO % 1) - 0.1 for index in range(len(lines))],
            mode="markers",
            marker={"color": colour(memory), "symbol": symbol(memory), "size": 6, "opacity": 0.65},
            hovertext=[
                f"{safe(shorten(each.outcome.question))}<br>"
                f"Line {each.line + 1:,} of {len(each.outcome.context):,}"
                for each in lines
            ],
            hoverinfo="text",
        )
        figure.add_annotation(
            x=0,
            y=row - 0.13,
            text=f"<b>{safe(label(memory, spec))}</b>: {middle_rate(lines)} in the middle",
            showarrow=False,
            xanchor="left",
            yanchor="bottom",
            font_size=13,
        )
    _shade_middle(figure, 0, 100)
    figure.update_layout(showlegend=False)
    figure.update_xaxes(
        title_text="Depth in the prompt",
        range=[-3, 103],
        tickvals=[0, 20, 50, 80, 100],
        ticktext=["Start", "20%", "50%", "80%", "End"],
        zeroline=False,
    )
    figure.update_yaxes(visible=False, range=[len(placed) - 0.5, -0.55])
    return styled(figure, max(_HEIGHT, 60 * len(placed) + 80)).update_layout(margin_t=4)


def published_curves() -> go.Figure:
    figure = go.Figure()
    for (model, accuracy), (line_colour, dash) in zip(
        PUBLISHED.items(), _PUBLISHED_LOOKS, strict=True
    ):
        figure.add_scatter(
            name=model,
            x=PUBLISHED_PLACES,
            y=accuracy,
            mode="lines+markers",
            line={"color": line_colour, "dash": dash},
            hovertemplate="%{y}% at place %{x}",
        )
    _shade_middle(figure, PUBLISHED_PLACES[0], PUBLISHED_PLACES[-1])
    figure.update_xaxes(
        title_text="Place of the useful document among 20", tickvals=PUBLISHED_PLACES
    )
    figure.update_yaxes(title_text="Accuracy", ticksuffix="%", range=[48, 78])
    legend = {"orientation": "v", "x": 1, "xanchor": "right", "y": 1, "yanchor": "top"}
    return styled(figure, _HEIGHT).update_layout(
        margin_t=4, legend=legend | {"bgcolor": "rgba(0, 0, 0, 0)"}
    )


def _shade_middle(figure: go.Figure, start: float, end: float) -> None:
    low, high = (start + share * (end - start) for share in MIDDLE)
    figure.add_vrect(low, high, fillcolor=FAINT, line_width=0, layer="below")
