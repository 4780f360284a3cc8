"""The decision as a picture: every set-up's accuracy against its bill."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import plotly.graph_objects as go

from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.report.cost.text import unit
from memdash.report.decision.words import interval_of, measure_name, monthly, name_of
from memdash.report.style import MUTED, marked, safe, styled, translucent
from memdash.sweep.results import LOGGED

_MET = "#009E73"
_WARNING = "#D55E00"
_WIDE_RANGE = 8  # dearest over cheapest: from here on, cost is on a logarithmic axis
_RING_SIZE, _PLOT_PIXELS = 24, (700, 300)  # the plot is about that large at 1280 by 720
_RING_REACH = 0.7 * _RING_SIZE
_DASHED = {"width": 1.5, "dash": "dash"}
_LABEL_ROOM = 0.16  # of the range of accuracy, above it and below it
_MET_DARK = "#00694D"  # under white text


def accuracy_against_cost(decision: Decision, *, final: bool = True) -> go.Figure:
    """The frontier, the reference and the choice, with every other set-up as a faint dot.

    A point's `customdata` is its memory and budget. Until the sweep is `final`, none is chosen.
    """
    figure, reference = go.Figure(), decision.reference
    across = _add_cost_axis(figure, decision)
    bottom, top = _add_accuracy_axis(figure, decision)
    is_ringed = final and decision.verdict != "none_meets"
    ringed = decision.leader if is_ringed else None

    def pixels(point: Point) -> tuple[float, float]:
        return across(point.usd) * _PLOT_PIXELS[0], point.share / (top - bottom) * _PLOT_PIXELS[1]

    def add_points(points: Sequence[Point], **look: Any) -> None:
        # Plotly gives a click to the smallest marker near it, so those in the ring answer for it.
        answering = [
            ringed if ringed and math.dist(pixels(each), pixels(ringed)) <= _RING_REACH else each
            for each in points
        ]
        figure.add_scatter(
            x=[point.usd for point in points],
            y=[point.share for point in points],
            customdata=[[point.set_up.memory, point.set_up.budget] for point in answering],
            hovertext=[_hover(point, decision) for point in answering],
            hoverinfo="text",
            mode="markers",
            **look,
        )

    figure.add_scatter(
        name="Frontier (best buys)",
        x=[point.usd for point in decision.frontier],
        y=[point.share for point in decision.frontier],
        mode="lines",
        line={"color": translucent(MUTED, 0.6), "width": 3},
        hoverinfo="skip",
    )
    if ringed:
        add_points([ringed], **_ring(ringed, is_choice=ringed is decision.choice))
    by_memory: dict[str, list[Point]] = defaultdict(list)
    for point in decision.candidates:
        is_shown = point in decision.frontier or point in (reference, decision.leader)
        by_memory[point.set_up.memory if is_shown else ""].append(point)
    if others := by_memory.pop("", []):
        add_points(others, name="Other set-ups", marker_color=translucent(MUTED, 0.4))
    for memory, points in by_memory.items():
        add_points(points, **marked(memory, decision.sweep.spec, 13))
    _add_limits(figure, decision, across)
    if final and (choice := decision.choice):
        name = "Keep what you have" if choice is reference else name_of(choice, decision)
        _add_pointer(figure, name, across(choice.usd), choice.share, top)
    figure.update_layout(dragmode=False, hovermode="closest")
    return styled(figure, 410).update_layout(legend_font_size=12)


def _hover(point: Point, decision: Decision) -> str:
    return (
        f"<b>{safe(name_of(point, decision))}</b><br>{safe(str(point.rate))}, 95% interval "
        f"{interval_of(point)}<br>{monthly(point)} a month"
    )


def _ring(point: Point, is_choice: bool) -> dict[str, Any]:
    name, shade = ("Recommended", _MET) if is_choice else ("Best so far, not proven", _WARNING)
    low, high = point.tally.interval
    marker = {"symbol": "circle-open", "size": _RING_SIZE, "color": shade, "line": {"width": 3}}
    whiskers = {"array": [high - point.share], "arrayminus": [point.share - low], "color": shade}
    return {"name": name, "marker": marker, "error_y": whiskers, "cliponaxis": False}


def _add_pointer(figure: go.Figure, name: str, across: float, share: float, top: float) -> None:
    """Names the choice from above the points, with a line down to its ring."""
    figure.add_annotation(
        text=f"<b>{safe(name)}</b>",
        x=across,
        xref="paper",
        y=share,
        ax=0,
        ay=top,
        ayref="y",
        xanchor="left" if across < 0.2 else "right" if across > 0.8 else "center",
        yanchor="top",
        standoff=13,
        arrowcolor=_MET,
        bgcolor=_MET_DARK,
        font={"color": "white", "size": 13},
        borderpad=3,
    )


def _add_limits(figure: go.Figure, decision: Decision, across: Callable[[float], float]) -> None:
    """The reference's bill, the cost limit, and the band of enough accuracy."""
    side = "right"  # of the reference's line, where the labels have more room
    if (reference := decision.reference) and reference.bill.requests:
        side, anchor = ("right", "left") if across(reference.usd) < 0.5 else ("left", "right")
        name = "As logged" if reference.set_up == LOGGED else "Full history"
        text = f" {name}: {monthly(reference)}{', but too long' if reference.excluded else ''} "
        at_foot = {"textposition": "start", "textangle": 0, "xanchor": anchor, "yanchor": "bottom"}
        figure.add_vline(
            reference.usd, line=_DASHED | {"color": MUTED}, label={"text": text, **at_foot}
        )
    if most := decision.constraints.max_cost:
        figure.add_vline(most, line=_DASHED | {"color": _WARNING})
    least = {
        "text": f"At least {decision.constraints.min_accuracy:g}%",
        "font": {"size": 12, "color": _MET},
    }
    band = {"fillcolor": translucent(_MET, 0.09), "opacity": 1, "line_width": 0, "layer": "below"}
    figure.add_hrect(decision.least, 1, label=least, label_textposition=f"bottom {side}", **band)


def _add_cost_axis(figure: go.Figure, decision: Decision) -> Callable[[float], float]:
    """Returns the function from dollars to a share of the axis's length."""
    shown = [each for each in (*decision.candidates, decision.reference) if each]
    bills, priced = [each.usd for each in shown if each.bill.requests], shown[0].bill.priced
    is_log = min(bills) > 0 and max(bills) / min(bills) >= _WIDE_RANGE
    place: Callable[[float], float] = math.log10 if is_log else float
    low, high = place(min(bills)), place(max(bills))
    margin = 0.04 * (high - low or high or 1)
    low, high = low - margin, high + margin
    figure.update_xaxes(
        {"type": "log", "dtick": "D2"} if is_log else {},
        title_text=f"{unit(priced)} a month" + " (logarithmic)" * is_log,
        range=[low, high],
        tickformat="$,~r" if priced else ",~r",
    )
    return lambda usd: (place(usd) - low) / (high - low)


def _add_accuracy_axis(figure: go.Figure, decision: Decision) -> tuple[float, float]:
    """Returns its range, with room above 100% and below the lowest point for labels."""
    lowest = min(0.9, decision.least, *(each.share for each in decision.candidates))
    bottom, top = lowest - _LABEL_ROOM * (1 - lowest), 1 + _LABEL_ROOM * (1 - lowest)
    step = next(each for each in (2, 5, 10, 20, 25) if (1 - lowest) * 100 / each <= 5)
    figure.update_yaxes(
        title_text=measure_name(decision),
        range=[bottom, top],
        tickvals=[percent / 100 for percent in range(100, -1, -step)],
        tickformat=".0%",
        zeroline=False,
    )
    return bottom, top
