"""Figures of where the recorded bill went."""

from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from memdash.cost.prompts import AGENT, NOT_TOOLS, OUTPUT, SIDE, SUMMARY, SYSTEM, USER
from memdash.cost.spend import Spend
from memdash.report.cost.charts import with_cost_axis
from memdash.report.cost.spend import OTHER_TOOLS, main_sources, share, source_name, split
from memdash.report.cost.text import amount, unit
from memdash.report.style import MUTED, labelled_bars, safe, styled

_COLOURS = {
    SYSTEM: "#A9B1BF",
    SUMMARY: "#C08552",
    USER: "#DDCC77",
    AGENT: "#8F9BD9",
    SIDE: "#A9B1BF",
    OUTPUT: "#E39AA8",
    OTHER_TOOLS: "#C5DDD6",
}
_TOOL_COLOURS = ("#44AA99", "#88CCEE", "#117733", "#AA4499", "#999933", "#4477AA")
_MISS = "#E4572E"
_MARKED_MISS = 0.2  # of a prompt: a provider's rounding loses a little at every request


def split_chart(spend: Spend, by: str) -> go.Figure:
    parts = split(spend, by)
    texts = (f"{amount(usd, spend.priced)} ({share(usd, spend)})" for usd in parts.values())
    sources = [_colours(spend)[source] for source in main_sources(spend)]
    colours = sources if by == "source" else _COLOURS[AGENT]
    bars = go.Bar(x=list(parts.values()), marker_color=colours, **labelled_bars(parts, texts))
    rows = max(len(sources), len(spend.by_cause))  # the two charts stand side by side
    return with_cost_axis(go.Figure(bars), unit(spend.priced), 70 + 26 * rows)


def prompt_over_time(spend: Spend, conversation: str) -> go.Figure:
    """Each request of one conversation, stacked by source, with misses and compactions marked."""
    prompts = spend.prompts[conversation]
    colours, logged = _colours(spend), prompts.logged
    stacks = {source: np.zeros(len(prompts.ends)) for source in (*NOT_TOOLS, *colours, OTHER_TOOLS)}
    for source, tokens in prompts.by_source().items():
        stacks[source if source in stacks else OTHER_TOOLS] += tokens
    steps = np.arange(1, len(prompts.ends) + 1)
    figure = go.Figure()
    for source, tokens in stacks.items():
        if tokens.any():
            figure.add_scatter(
                x=steps.tolist(),
                y=tokens.round().tolist(),
                name=safe(source_name(source)),
                stackgroup="prompt",
                line={"width": 0, "shape": "hvh"},
                fillcolor=colours[source],
                hovertemplate="%{y:,}",
            )
    missed = logged.missed > _MARKED_MISS * logged.prompt
    marks = (
        ("Cache expired", missed & logged.expired, "triangle-down", _MISS),
        ("Other miss", missed & ~logged.expired, "x", _MISS),
        ("Compaction", logged.compacted, "diamond", MUTED),
    )
    for name, rows, symbol, colour in marks:
        if (at := np.flatnonzero(rows[: len(steps)])).size:
            figure.add_scatter(
                x=steps[at].tolist(),
                y=logged.prompt[at].tolist(),
                name=name,
                mode="markers",
                marker={"symbol": symbol, "size": 12, "color": colour},
                marker_line={"color": "white", "width": 1},
                cliponaxis=False,
                hovertemplate="%{y:,} tokens",
            )
    figure.update_xaxes(title="Request")
    figure.update_yaxes(title="Tokens in the prompt", rangemode="tozero")
    styled(figure, 360).update_layout(hovermode="x unified", showlegend=True, margin_t=8)
    return figure.update_layout(legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"})


def _colours(spend: Spend) -> dict[str, str]:
    tools = (source for source in main_sources(spend) if source not in _COLOURS)
    return dict(zip(tools, cycle(_TOOL_COLOURS))) | _COLOURS
