"""How often each memory's requests lose each of the four parts that a step needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdash.report.style import colour, label, safe, styled
from memdash.report.tables import Row
from memdash.scoring.run import Run
from memdash.scoring.summary import summarise

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MEANINGS = {
    "task": "what the user has said",
    "thread": "the agent's own turns since its last reply to the user",
    "values": "the ids, paths, dates, amounts and quoted lines that it used next",
    "source": "the results that those values came from, with their calls",
}
EXPLANATION = (
    "An agent can fetch a value or a source again, which is billed as one more request. It cannot "
    "get the task or the thread back."
)


def lost_rows(run: Run) -> list[Row]:
    """A row for each memory; none if the run has no hindsight test."""
    return [
        {
            "Memory": label(memory, run.spec),
            "Steps kept": str(summary.evidence),
            "Conversations that lost nothing": str(summary.conversations_unharmed),
            **{f"Lost the {part}": rate.percent for part, rate in summary.lost.items()},
            "Invalid requests": f"{summary.causes['invalid_request']:,}",
        }
        for memory, summary in summarise(run).items()
        if summary.lost["task"].total
    ]


def lost_chart(run: Run) -> Figure:
    import plotly.graph_objects as go

    figure = go.Figure()
    for memory, summary in summarise(run).items():
        rates = summary.lost.values()
        figure.add_bar(
            name=safe(label(memory, run.spec)),
            x=[part.capitalize() for part in summary.lost],
            y=[rate.share for rate in rates],
            text=[rate.percent for rate in rates],
            textposition="outside",
            cliponaxis=False,
            marker_color=colour(memory),
            hovertext=[f"{rate} lost {MEANINGS[part]}" for part, rate in summary.lost.items()],
            hoverinfo="text+name",
        )
    figure.update_yaxes(title_text="Steps that lost it", tickformat=".0%", rangemode="tozero")
    return styled(figure.update_layout(showlegend=True, dragmode=False), 280)
