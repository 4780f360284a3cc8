"""Figures of the bills and of the calculator."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from memdash.cost.bills import Bill
from memdash.cost.charges import KINDS
from memdash.cost.formula import Chat
from memdash.cost.senders import BASELINE
from memdash.replay.spec import Spec
from memdash.report.cost.text import amount
from memdash.report.style import MUTED, colour, label, safe, styled, symbol, translucent

# Pale, and apart from the default memories' colours, which these must not be taken for.
_KIND_COLOURS = {
    "plain": "#8F9BD9",
    "read": "#6FC7B1",
    "written": "#DDCC77",
    "storage": "#BBCC33",
    "output": "#E39AA8",
    "upkeep": "#C08552",
}
_CACHED = "#E4572E"
_MOST_BARS = 50
_MOST_POINTS = 400
_MARKERS = 8


def monthly_bills(bills: Sequence[Bill], spec: Spec) -> go.Figure:
    """Each memory's month, split by kind of token."""
    billed = [bill for bill in bills if bill.requests]
    names = [safe(label(bill.memory, spec)) for bill in billed]
    priced = all(bill.priced for bill in billed)
    figure = go.Figure()
    for kind, title in KINDS.items():
        usd = [bill.monthly_by_kind[kind] for bill in billed]
        if any(usd):
            figure.add_bar(
                y=names,
                x=usd,
                name=title,
                orientation="h",
                marker_color=_KIND_COLOURS[kind],
                customdata=[amount(each, priced) for each in usd],
                hovertemplate="%{customdata}",
            )
    totals = [bill.monthly_usd for bill in billed]
    for name, total in zip(names, totals, strict=True):
        figure.add_annotation(
            x=total, y=name, text=amount(total, priced), showarrow=False, xanchor="left", xshift=4
        )
    figure.update_layout(barmode="stack", showlegend=True, bargap=0.35)
    figure.update_xaxes(
        title=f"{_unit(bills)} a month", range=[0, max(totals, default=0) * 1.25 or 1]
    )
    figure.update_yaxes(autorange="reversed", showgrid=False)
    return styled(figure, _height(bills))


def cost_so_far(bills: Sequence[Bill], spec: Spec) -> go.Figure:
    """A conversation's running cost, with each break-even marked."""
    figure = go.Figure()
    for bill in (bill for bill in bills if bill.requests):
        name = label(bill.memory, spec)
        if bill.memory == BASELINE:
            for caching, title, dash in (("off", "uncached", "dot"), ("all", "cached", "solid")):
                usd = bill.so_far[caching] / bill.sessions
                _add_line(figure, bill.memory, f"History, {title}", bill.turns, usd, dash)
            continue
        usd = bill.so_far[bill.caching] / bill.sessions
        _add_line(figure, bill.memory, name, bill.turns, usd)
        if turn := bill.break_even_turn:
            figure.add_scatter(
                x=[turn],
                y=usd[bill.turns == turn],
                mode="markers",
                marker={"symbol": "circle-open", "size": 16, "color": colour(bill.memory)},
                marker_line_width=2,
                cliponaxis=False,
                name=safe(name),
                showlegend=False,
                hovertemplate="breaks even at turn %{x:,}",
            )
    figure.update_xaxes(title="Turn", rangemode="tozero")
    figure.update_yaxes(
        title=f"{_unit(bills)} a session", rangemode="tozero", exponentformat="none"
    )
    return styled(figure, _height(bills))


def chat_requests(chat: Chat) -> go.Figure:
    """What each of the calculator's requests is made of, and what a cache bills it as."""
    shown = np.arange(0, chat.turns, -(-chat.turns // _MOST_BARS))
    turns = (shown + 1).tolist()
    parts = (
        ("System prompt", np.full(chat.turns, chat.system), translucent(MUTED, 0.3)),
        ("Re-sent history", chat.history_by_turn(), colour(BASELINE)),
        ("New message", np.full(chat.turns, chat.user), _KIND_COLOURS["written"]),
    )
    figure = go.Figure()
    hover = "turn %{x:,}: %{y:,.0f} tokens"
    for name, tokens, tint in parts:
        figure.add_bar(
            x=turns, y=tokens[shown].tolist(), name=name, marker_color=tint, hovertemplate=hover
        )
    figure.add_scatter(
        x=turns,
        y=chat.cached_by_turn()[shown].tolist(),
        name="Billed with a cache",
        mode="lines+markers",
        line={"color": _CACHED, "width": 3},
        marker_size=5,
        hovertemplate=hover,
    )
    figure.update_xaxes(title="Turn")
    figure.update_yaxes(title="Input tokens", rangemode="tozero")
    styled(figure, 320)
    return figure.update_layout(barmode="stack", barcornerradius=0, bargap=0.15)


def _add_line(
    figure: go.Figure, memory: str, name: str, x: np.ndarray, y: np.ndarray, dash: str = "solid"
) -> None:
    shown = np.unique(np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round().astype(int))
    figure.add_scatter(
        x=x[shown].tolist(),
        y=y[shown].tolist(),
        name=safe(name),
        mode="lines+markers",
        line={"color": colour(memory), "dash": dash, "width": 2.5},
        marker={"symbol": symbol(memory), "size": 7, "maxdisplayed": _MARKERS},
        hovertemplate="turn %{x:,}: %{y:,.4~r}",
        showlegend=True,
    )


def _unit(bills: Sequence[Bill]) -> str:
    return "USD" if all(bill.priced for bill in bills) else "Input tokens"


def _height(bills: Sequence[Bill]) -> int:
    return 240 + 24 * max(len(bills), 3)
