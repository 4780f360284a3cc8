"""How each memory stands topical noise and longer chains of facts."""

import plotly.graph_objects as go

from memdash.report.charts import rate_chart
from memdash.report.style import label
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import by_memory, ranking, rate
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
    """A line for each memory."""
    curves = {
        memory: {
            f"{step}<br>({each.total:,})": each for step, each in zip(sweep, curve, strict=True)
        }
        for memory, curve in rates(sweep).items()
    }
    figure = rate_chart(curves, next(iter(sweep.values())).spec, "evidence")
    return figure.update_xaxes(title_text=f"{title} (number of questions)", type="category")
