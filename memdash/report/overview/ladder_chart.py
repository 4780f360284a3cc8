"""The ladder as bars: what each step keeps of the one before, and what it gains."""

import plotly.graph_objects as go

from memdash.report.overview.ladder_text import gain_text
from memdash.report.style import colour, safe, styled
from memdash.studies.ladder import Ladder


def ladder_chart(ladder: Ladder) -> go.Figure:
    steps = ladder.steps
    figure = go.Figure()
    figure.add_bar(
        x=[step.evidence.share for step in steps],
        y=[f"{'+ ' * bool(place)}{step.name}" for place, step in enumerate(steps)],
        orientation="h",
        marker_color=[colour(step.memory) for step in steps],
        text=[
            f"<b>{safe(str(step.evidence))}</b>" + (f"   {gain_text(step)}" if place else "")
            for place, step in enumerate(steps)
        ],
        textposition="outside",
        cliponaxis=False,
        hovertext=[step.adds for step in steps],
        hoverinfo="text",
    )
    figure.update_xaxes(
        range=[0, 1.45],
        tickvals=[0, 0.25, 0.5, 0.75, 1],
        tickformat=".0%",
        title_text="Evidence found",
        fixedrange=True,
    )
    figure.update_yaxes(autorange="reversed", showgrid=False, fixedrange=True)
    return styled(figure, 210).update_layout(margin_t=4, bargap=0.3)
