"""Figures of the bills and of the calculator."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from memdash.cost.bills import Bill
from memdash.cost.formula import Chat
from memdash.cost.senders import BASELINE
from memdash.replay.spec import Spec
from memdash.report.cost.text import amount, uncached_month
from memdash.report.style import MUTED, colour, label, safe, styled, translucent

_CACHED, _NEW = "#E4572E", "#DDCC77"
_MOST_BARS = 50


def monthly_bills(bills: Sequence[Bill], spec: Spec) -> go.Figure:
    """Each memory's month with no cache, and with the caching that costs it least."""
    billed = [bill for bill in bills if bill.requests]
    ways = {
        "no cache": (0.35, [uncached_month(bill) for bill in billed]),
        "cached where that pays": (1, [bill.monthly_usd for bill in billed]),
    }
    figure = go.Figure()
    for way, (opacity, months) in ways.items():
        figure.add_bar(
            y=[safe(label(bill.memory, spec)) for bill in billed],
            x=months,
            orientation="h",
            marker_color=[translucent(colour(bill.memory), opacity) for bill in billed],
            text=[f"<b>{amount(usd, billed[0].priced)}</b> {way}" for usd in months],
            textposition="outside",
            constraintext="none",
            hoverinfo="skip",
        )
    most = max(max(months) for _, months in ways.values())
    unit = "USD" if billed[0].priced else "Input tokens"
    figure.update_xaxes(title=f"{unit} a month", range=[0, most * 1.35 or 1])
    figure.update_yaxes(autorange="reversed", showgrid=False)
    return styled(figure, 60 + 60 * len(billed)).update_layout(showlegend=False, margin_t=4)


def chat_requests(chat: Chat) -> go.Figure:
    """What each of the calculator's requests is made of, and what a cache bills it as."""
    shown = np.arange(0, chat.turns, -(-chat.turns // _MOST_BARS))
    turns = (shown + 1).tolist()
    parts = (
        ("System prompt", np.full(chat.turns, chat.system), translucent(MUTED, 0.3)),
        ("Re-sent history", chat.history_by_turn(), colour(BASELINE)),
        ("New message", np.full(chat.turns, chat.user), _NEW),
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
