"""A conversation as a strip, with each turn coloured by what a memory has made of it."""

from collections.abc import Sequence
from itertools import groupby

import plotly.graph_objects as go

from memdash.core import Turn
from memdash.memories.inside import DISTILLED, GONE, HELD, REVISED, Inside
from memdash.report.style import MUTED, colour, safe, shorten, styled, translucent

_REVISED_COLOUR = "#E69F00"
_HEIGHTS = {DISTILLED: 1.0, REVISED: 0.8, HELD: 0.6, GONE: 0.25}  # so colour is not the only cue


def fate_strip(inside: Inside, memory: str, seen: Sequence[Turn], last_turn: int) -> go.Figure:
    colours = {
        DISTILLED: colour(memory),
        HELD: translucent(colour(memory), 0.4 if DISTILLED in inside.fates.values() else 0.9),
        REVISED: _REVISED_COLOUR,
        GONE: translucent(MUTED, 0.45),
    }
    runs = [
        (fate, list(run))
        for fate, run in groupby(seen, key=lambda turn: inside.fates.get(turn.number, GONE))
    ]
    figure = go.Figure()
    for fate, name in inside.fate_names.items():
        if own := [run for each, run in runs if each == fate]:
            figure.add_bar(
                name=f"{name} ({sum(map(len, own)):,})",
                x=[(run[0].number + run[-1].number) / 2 for run in own],
                y=[_HEIGHTS[fate]] * len(own),
                width=[run[-1].number - run[0].number + 1 for run in own],
                marker={"color": colours[fate], "line_width": 0},
                hovertext=[_hover(run) for run in own],
                hoverinfo="text",
            )
    figure = styled(figure, height=140)
    figure.update_layout(barmode="overlay", barcornerradius=0, showlegend=True)
    figure.update_xaxes(title_text="Turn", title_standoff=4, range=[0.5, last_turn + 0.5])
    return figure.update_yaxes(visible=False, range=[0, 1], fixedrange=True)


def _hover(run: Sequence[Turn]) -> str:
    if len(run) > 1:
        return f"Turns {run[0].number:,} to {run[-1].number:,}"
    return f"Turn {run[0].number:,}<br>{safe(shorten(run[0].line, 110))}"
