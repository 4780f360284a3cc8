"""Evidence found beside outdated values sent: for each memory, and for each step of the ladder."""

from collections.abc import Sequence

import plotly.graph_objects as go

from memdash.report.overview.ladder_text import OUTDATED, gain_text, step_names
from memdash.report.style import colour, label, safe, styled
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import MEASURES, summarise
from memdash.studies.ladder import Ladder

_Bars = Sequence[tuple[Rate, str]]  # each bar's rate, with a note to write under its value
_TITLES = (f"<b>{MEASURES['evidence']}</b> (more is better)", f"<b>{OUTDATED}</b> (less is better)")


def measures_chart(run: Run) -> go.Figure:
    summaries = summarise(run)
    return _side_by_side(
        {memory: label(memory, run.spec) for memory in summaries},
        [(each.evidence, "") for each in summaries.values()],
        [(each.stale_in_context, "") for each in summaries.values()],
    )


def ladder_chart(ladder: Ladder) -> go.Figure:
    """Each step's rates, with their changes under them."""
    steps = ladder.steps
    return _side_by_side(
        dict(zip((step.memory for step in steps), step_names(ladder), strict=True)),
        [(step.evidence, gain_text(step.gain)) for step in steps],
        [(step.outdated, gain_text(step.outdated_change)) for step in steps],
    )


def _side_by_side(names: dict[str, str], evidence: _Bars, outdated: _Bars) -> go.Figure:
    """A row for each memory. The second panel is left out where no question's answer changed."""
    panels = [evidence, outdated] if any(rate.total for rate, _ in outdated) else [evidence]
    has_notes = any(note for _, note in evidence)
    figure = go.Figure()
    for place, bars in enumerate(panels):
        axis, left = str(place + 1) if place else "", place / len(panels)
        figure.add_bar(
            x=[rate.share for rate, _ in bars],
            y=list(map(safe, names.values())),
            xaxis=f"x{axis}",
            orientation="h",
            marker_color=list(map(colour, names)),
            text=[f"<b>{safe(str(rate))}</b>{note and '<br>'}{note}" for rate, note in bars],
            textposition="outside",
            textfont_size=13,
            constraintext="none",
            cliponaxis=False,
            hoverinfo="skip",
        )
        figure.layout[f"xaxis{axis}"] = {
            "domain": [left, left + 1 / len(panels) - 0.01],
            "range": [0, 1.8 if has_notes else 1.6],  # room for the text beside a full bar
            "visible": False,
            "fixedrange": True,
        }
        figure.add_annotation(text=_TITLES[place], x=left, y=1, xref="paper", yref="paper")
    figure.update_annotations(xanchor="left", yanchor="bottom", showarrow=False, font_size=13)
    figure.update_yaxes(autorange="reversed", showgrid=False, fixedrange=True)
    figure = styled(figure, 26 + len(names) * (44 if has_notes else 23))
    return figure.update_layout(margin={"t": 24, "b": 2}, bargap=0.3, showlegend=False)
