"""Figures of the bills and of the calculator."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from memdash.cost.bills import Bill, Winner
from memdash.cost.charges import KINDS
from memdash.cost.formula import Chat
from memdash.cost.rules import duration
from memdash.cost.senders import BASELINE
from memdash.replay.spec import Spec
from memdash.report.cost.text import amount, dollars
from memdash.report.style import MUTED, colour, label, safe, shorten, styled, symbol, translucent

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
_LESSON_HEIGHT = 270
_MOST_BARS = 50
_MOST_POINTS = 400
_MARKERS = 8
_LIMIT_IN_VIEW = 4  # a limit further above the largest prompt would flatten every line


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


def winner_map(winners: Sequence[Winner], spec: Spec) -> go.Figure:
    """The cheapest memory for each length and gap, and what it saves on full history."""
    lengths = sorted({winner.turns for winner in winners})
    gaps = sorted({winner.gap for winner in winners})
    figure = go.Figure()
    for memory in dict.fromkeys(winner.memory for winner in winners):
        won = [winner for winner in winners if winner.memory == memory]
        name = label(memory, spec).removesuffix(" (rule-based)") if memory else "Too long"
        tint = translucent(colour(memory), 0.4) if memory else translucent(MUTED, 0.1)
        # The whole grid each time: Plotly misplaces a heat map that has a single column.
        cells = {(winner.turns, winner.gap): 1 for winner in won}
        figure.add_heatmap(
            z=[[cells.get((length, gap)) for length in lengths] for gap in gaps],
            colorscale=[tint, tint],
            showscale=False,
            xgap=3,
            ygap=3,
            hoverinfo="skip",
        )
        for winner in won:
            saving = f"<br>{-winner.saving:+.0%}".replace("-", "−") if winner.saving else ""
            figure.add_annotation(
                x=lengths.index(winner.turns),
                y=gaps.index(winner.gap),
                text=safe(shorten(name, 18)) + saving,
                showarrow=False,
                font_size=13,
            )
    across = {"tickvals": [*range(len(lengths))], "ticktext": [f"{n:,}" for n in lengths]}
    up = {"tickvals": [*range(len(gaps))], "ticktext": [*map(duration, gaps)]}
    figure.update_xaxes(across, title="Length in turns", showgrid=False, zeroline=False)
    figure.update_yaxes(up, title="Gap between requests", zeroline=False)
    return styled(figure, 300).update_yaxes(showgrid=False).update_layout(margin_t=8)


def window_use(bills: Sequence[Bill], spec: Spec, limit: int | None) -> go.Figure:
    """The size of each request, which no cache changes."""
    figure = go.Figure()
    for bill in (bill for bill in bills if bill.requests):
        _add_line(figure, bill.memory, label(bill.memory, spec), bill.turns, bill.prompts)
    if limit and limit <= _LIMIT_IN_VIEW * max(bill.peak_prompt for bill in bills):
        figure.add_hline(limit, line={"color": MUTED, "dash": "dash"}, annotation_text="Limit")
    figure.update_xaxes(title="Turn", rangemode="tozero")
    figure.update_yaxes(title="Tokens in the window", rangemode="tozero")
    return styled(figure, 300)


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
    styled(figure, _LESSON_HEIGHT)
    return figure.update_layout(barmode="stack", barcornerradius=0, bargap=0.15)


def chat_so_far(chat: Chat, prices: tuple[float, float]) -> go.Figure:
    """The calculator's running cost, with a cache and without."""
    lines = (("Uncached", chat.resent_by_turn(), "dot"), ("Cached", chat.cached_by_turn(), "solid"))
    figure = go.Figure()
    turns = np.arange(1, chat.turns + 1)
    for name, tokens, dash in lines:
        usd = (tokens.cumsum() * prices[0] + turns * chat.assistant * prices[1]) / 1e6
        _add_line(figure, BASELINE, name, turns, usd, dash)
        figure.add_annotation(
            x=chat.turns,
            y=usd[-1],
            text=dollars(usd[-1]),
            showarrow=False,
            xanchor="left",
            xshift=6,
        )
    figure.update_xaxes(title="Turn", range=[0, chat.turns * 1.18])
    figure.update_yaxes(title="USD", rangemode="tozero", exponentformat="none")
    return styled(figure, _LESSON_HEIGHT)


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
