"""The decision as a picture: every set-up's accuracy against its bill."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go

from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.report.decision.words import interval_of, measure_name, monthly, name_of
from memdash.report.style import MUTED, colour, label, safe, styled, symbol, translucent
from memdash.sweep.results import LOGGED

_MET = "#009E73"
_WARNING = "#D55E00"
_WIDE_RANGE = 8  # dearest over cheapest: from here on, cost is on a logarithmic axis
_RING_SIZE, _PLOT_PIXELS = 24, (700, 300)  # the plot is about that large at 1280 by 720
_LABEL_ROOM = 0.16  # of the range of accuracy, above it and below it
_MET_DARK = "#00694D"  # under white text


def accuracy_against_cost(decision: Decision, *, final: bool = True) -> go.Figure:
    """The frontier, the reference and the choice, with every other set-up as a faint dot.

    A point's `customdata` is its memory and budget. Until the sweep is `final`, none is chosen.
    """
    reference = decision.reference
    by_memory: dict[str, list[Point]] = defaultdict(list)
    for point in decision.candidates:
        is_shown = point in decision.frontier or point in (reference, decision.leader)
        by_memory[point.set_up.memory if is_shown else ""].append(point)
    traces = [_frontier(decision)]
    if others := by_memory.pop("", []):
        faint = {"color": translucent(MUTED, 0.4), "size": 6}
        traces.append(_markers(others, "Other set-ups", decision, faint))
    for memory, points in by_memory.items():
        marker = {"color": colour(memory), "symbol": symbol(memory), "size": 13}
        traces.append(_markers(points, safe(label(memory, decision.sweep.spec)), decision, marker))
    axis, place = _cost_axis(decision)
    lowest = min(0.9, decision.least, *(each.share for each in decision.candidates))
    # No point lies above 100% or below the lowest, so labels there can cover none.
    top, bottom = 1 + _LABEL_ROOM * (1 - lowest), lowest - _LABEL_ROOM * (1 - lowest)
    shapes, notes = _limits(decision), []
    if reference and reference.bill.requests:
        shapes.append(_upright(reference.usd, MUTED))
        where = _beside(place(reference.usd), axis)
        notes.append({"text": _reference(reference), "showarrow": False, **where})
    width, height = axis["range"][1] - axis["range"][0], top - bottom

    def pixels(usd: float, share: float) -> tuple[float, float]:
        return place(usd) / width * _PLOT_PIXELS[0], share / height * _PLOT_PIXELS[1]

    if final and (choice := decision.choice):
        _put_ring(traces, _ring(choice, "Recommended", _MET, decision), pixels)
        name = "Keep what you have" if choice is reference else name_of(choice, decision)
        notes.append(_pointer(name, place(choice.usd), choice.share, top, axis))
    elif final and decision.verdict == "not_enough_tests" and (leader := decision.leader):
        _put_ring(traces, _ring(leader, "Best so far, not proven", _WARNING, decision), pixels)
    step = next(each for each in (2, 5, 10, 20, 25) if (1 - lowest) * 100 / each <= 5)
    layout = {
        "xaxis": axis,
        "yaxis": {
            "title": {"text": measure_name(decision)},
            "range": [bottom, top],
            "tickvals": [percent / 100 for percent in range(100, -1, -step)],
            "tickformat": ".0%",
            "zeroline": False,
        },
        "shapes": shapes,
        "annotations": notes,
        "dragmode": False,
        "hovermode": "closest",
    }
    legend = {"font_size": 12, "itemwidth": 30}
    return styled(go.Figure(traces, layout), 420).update_layout(legend=legend)


def _reference(point: Point) -> str:
    name = "As logged" if point.set_up == LOGGED else "Full history"
    return f"{name}: {monthly(point)}{', but too long' if point.excluded else ''}"


def _markers(
    points: list[Point], name: str, decision: Decision, marker: dict[str, Any]
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "name": name,
        "x": [point.usd for point in points],
        "y": [point.share for point in points],
        "customdata": [[point.set_up.memory, point.set_up.budget] for point in points],
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "text",
        "hovertext": [_hover(point, decision) for point in points],
    }


def _hover(point: Point, decision: Decision) -> str:
    return (
        f"<b>{safe(name_of(point, decision))}</b><br>{safe(str(point.rate))}, 95% interval "
        f"{interval_of(point)}<br>{monthly(point)} a month"
    )


def _put_ring(
    traces: list[dict[str, Any]],
    ring: dict[str, Any],
    pixels: Callable[[float, float], tuple[float, float]],
) -> None:
    """Plotly gives a click to the smallest marker near it, so those in the ring answer for it."""
    centre = pixels(ring["x"][0], ring["y"][0])
    for trace in traces[1:]:
        for at, position in enumerate(map(pixels, trace["x"], trace["y"])):
            if math.dist(position, centre) <= _RING_SIZE * 0.7:
                trace["customdata"][at] = ring["customdata"][0]
                trace["hovertext"][at] = ring["hovertext"][0]
    traces.insert(1, ring)


def _frontier(decision: Decision) -> dict[str, Any]:
    return {
        "type": "scatter",
        "name": "Frontier (best buys)",
        "x": [point.usd for point in decision.frontier],
        "y": [point.share for point in decision.frontier],
        "mode": "lines",
        "line": {"color": translucent(MUTED, 0.6), "width": 3},
        "hoverinfo": "skip",
    }


def _ring(point: Point, name: str, shade: str, decision: Decision) -> dict[str, Any]:
    low, high = point.tally.interval
    marker = {"symbol": "circle-open", "size": _RING_SIZE, "color": shade, "line": {"width": 3}}
    whiskers = {"array": [high - point.share], "arrayminus": [point.share - low], "color": shade}
    return _markers([point], name, decision, marker) | {"error_y": whiskers, "cliponaxis": False}


def _pointer(name: str, x: float, y: float, top: float, axis: dict[str, Any]) -> dict[str, Any]:
    """Names the choice from above the points, with a line down to its ring."""
    low, high = axis["range"]
    across = (x - low) / (high - low)
    return {
        "text": f"<b>{safe(name)}</b>",
        "x": x,
        "y": y,
        "ax": 0,
        "ay": top,
        "ayref": "y",
        "xanchor": "left" if across < 0.2 else "right" if across > 0.8 else "center",
        "yanchor": "top",
        "standoff": 13,
        "arrowcolor": _MET,
        "bgcolor": _MET_DARK,
        "font": {"color": "white", "size": 13},
        "borderpad": 3,
    }


def _limits(decision: Decision) -> list[dict[str, Any]]:
    """The band of enough accuracy, and the cost limit."""
    band = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": decision.least,
        "y1": 1,
        "fillcolor": translucent(_MET, 0.09),
        "opacity": 1,
        "line": {"width": 0},
        "layer": "below",
        "label": {
            "text": f"At least {decision.constraints.min_accuracy:g}%",
            "textposition": "bottom right",
            "font": {"size": 12, "color": _MET},
        },
    }
    most = decision.constraints.max_cost
    return [band, _upright(most, _WARNING)] if most else [band]


def _cost_axis(decision: Decision) -> tuple[dict[str, Any], Callable[[float], float]]:
    """The axis, and the function from dollars to a place on it."""
    shown = [each for each in (*decision.candidates, decision.reference) if each]
    bills = [each.usd for each in shown if each.bill.requests]
    unit = "USD" if shown[0].bill.priced else "Input tokens"
    low, high = min(bills), max(bills)
    is_log = low > 0 and high / low >= _WIDE_RANGE
    place: Callable[[float], float] = math.log10 if is_log else float
    margin = 0.04 * (place(high) - place(low) or place(high) or 1)
    axis: dict[str, Any] = {
        "title": {"text": f"{unit} a month" + (" (logarithmic)" if is_log else "")},
        "type": "log" if is_log else "linear",
        "range": [place(low) - margin, place(high) + margin],
        "tickprefix": "$" * (unit == "USD"),
        "tickformat": ",~r",
    }
    if is_log:
        powers = range(math.floor(place(low)), math.ceil(place(high)) + 1)
        axis["tickvals"] = [step * 10**power for power in powers for step in (1, 2, 5)]
    return axis, place


def _upright(usd: float, line_colour: str) -> dict[str, Any]:
    line = {"color": line_colour, "width": 1.5, "dash": "dash"}
    return {"type": "line", "x0": usd, "x1": usd, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _beside(x: float, axis: dict[str, Any]) -> dict[str, Any]:
    """A place by the foot of an upright line, on the side that has more room."""
    is_left = x < sum(axis["range"]) / 2
    side = {"xanchor": "left" if is_left else "right", "xshift": 4 if is_left else -4}
    return {"x": x, "y": 0, "yref": "paper", "yanchor": "bottom", **side}
