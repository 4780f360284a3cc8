"""How each memory stands topical noise and longer chains of facts."""

import plotly.graph_objects as go

from memdash.report.charts import rate_hover, share_axis, whiskers
from memdash.report.style import colour, label, marked, styled
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import MEASURES, by_memory, ranking, rate
from memdash.studies.stress import Steps


def rates(sweep: Steps) -> dict[str, list[Rate]]:
    """Each memory's rate at each step."""
    found: dict[str, list[Rate]] = {}
    for run in sweep.values():
        for memory, outcomes in by_memory(run).items():
            found.setdefault(memory, []).append(rate(outcomes, "evidence"))
    return found


def headline(noise: Steps) -> str:
    """What topical noise does to the two memories that stand it best."""
    curves, run = rates(noise), [*noise.values()][-1]
    best = [each.memory for each in ranking(run, "evidence")] or list(curves)
    moves = (
        f"from {curves[memory][0].percent} to {curves[memory][-1].percent} "
        f"for {label(memory, run.spec)}"
        for memory in best[:2]
    )
    return f"As the chatter turns topical, evidence found goes {' and '.join(moves)}."


def sweep_chart(sweep: Steps, title: str) -> go.Figure:
    """A line for each memory, with its 95% intervals."""
    figure = go.Figure()
    for memory, curve in rates(sweep).items():
        figure.add_scatter(
            x=[f"{step}<br>({each.total:,})" for step, each in zip(sweep, curve, strict=True)],
            y=[each.share for each in curve],
            error_y=whiskers(curve, colour(memory)),
            hovertext=list(map(rate_hover, curve)),
            hoverinfo="name+text",
            **marked(memory, next(iter(sweep.values())).spec, 9),
        )
    figure.update_xaxes(title_text=f"{title} (number of questions)", type="category")
    figure.update_yaxes(share_axis(0.25, 1.04), title_text=MEASURES["evidence"])
    return styled(figure.update_layout(showlegend=True), 380)
