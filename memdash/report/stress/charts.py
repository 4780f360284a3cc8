"""One stress sweep as a chart."""

import plotly.graph_objects as go

from memdash.report.charts import rate_lines
from memdash.report.stress.text import AXES, flips, rates
from memdash.report.style import MUTED
from memdash.scoring.summary import MEASURES
from memdash.studies.stress import Sweep


def sweep_chart(sweep: Sweep) -> go.Figure:
    """A line for each memory in its 95% band, and a mark where the ranking flips."""
    titles = f"{AXES[sweep.axis]} (number of questions)", MEASURES[sweep.measure]
    steps = [step.label for step in sweep.steps]
    figure = rate_lines(rates(sweep), steps, sweep.steps[0].run, titles)
    for flip in flips(sweep)[:1]:
        at = flip.step - 0.5
        line = {"color": MUTED, "width": 1.5, "dash": "dash"}
        figure.add_shape(type="line", x0=at, x1=at, y0=0, y1=1, line=line)
        figure.add_annotation(
            x=at,
            y=0.06,
            text=" flips, within the margin " if flip.too_close else " ranking flips ",
            showarrow=False,
            xanchor="left" if at <= (len(steps) - 1) / 2 else "right",
        )
    return figure
