"""The decision as a picture: every set-up's accuracy against its bill."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go

from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.report.cost.text import dollars
from memdash.report.decision.words import interval_of, measure_name, name_of
from memdash.report.style import MUTED, colour, label, safe, styled, symbol, translucent

_MET = "#009E73"
_WARNING = "#D55E00"
_WIDE_RANGE = 8  # dearest over cheapest: from here on, cost is on a logarithmic axis
_RING_SIZE, _PLOT_PIXELS = 24, (700, 300)  # the plot is about that large at 1280 by 720
_MET_DARK = "#00694D"  # under white text


def accuracy_against_cost(decision: Decision, *, final: bool = True) -> go.Figure:
    """A line for each memory through its budgets. A point's `customdata` is its memory and budget.

    Until the sweep is `final`, no point is marked as the choice.
    """
    by_memory: dict[str, list[Point]] = defaultdict(list)
    for point in decision.points:
        if not point.excluded:
            by_memory[point.set_up.memory].append(point)
    traces = [_frontier(decision), *(_memory(each, decision) for each in by_memory.values())]
    axis, place = _cost_axis(decision)
    shapes, notes = _limits(decision), []
    if (history := decision.history) and history.bill.requests:
        shapes.append(_upright(history.usd, MUTED))
        where = _beside(place(history.usd), axis)
        notes.append({"text": _reference(history), "showarrow": False, **where})
    lowest = min(decision.least, *(each.share for each in decision.candidates))
    width, height = axis["range"][1] - axis["range"][0], 1.09 - lowest

    def pixels(usd: float, share: float) -> tuple[float, float]:
        return place(usd) / width * _PLOT_PIXELS[0], share / height * _PLOT_PIXELS[1]

    if final and (choice := decision.choice):
        _put_ring(traces, _ring(choice, "Recommended", _MET, decision), pixels)
        notes.append(_pointer(name_of(choice, decision), place(choice.usd), choice.share, axis))
    elif final and decision.verdict == "not_enough_tests" and (leader := decision.leader):
        _put_ring(traces, _ring(leader, "Best so far, not proven", _WARNING, decision), pixels)
    layout = {
        "xaxis": axis,
        "yaxis": {
            "title": {"text": measure_name(decision)},
            "range": [lowest - 0.05, 1.04],
            "tickformat": ".0%",
        },
        "shapes": shapes,
        "annotations": notes,
        "dragmode": False,
        "hovermode": "closest",
    }
    legend = {"font_size": 12, "itemwidth": 30}
    return styled(go.Figure(traces, layout), 420).update_layout(legend=legend)


def _reference(history: Point) -> str:
    if history.excluded:
        return f"Full history would cost {dollars(history.usd)}, but is too long"
    if history.bill.caching == "off":
        return f"Full history: {dollars(history.usd)} (caching would not lower it)"
    return f"Full history, cached: {dollars(history.usd)}"


def _memory(points: list[Point], decision: Decision) -> dict[str, Any]:
    memory = points[0].set_up.memory
    best = [point in decision.frontier for point in points]
    return {
        "type": "scatter",
        "name": safe(label(memory, decision.sweep.spec)),
        "x": [point.usd for point in points],
        "y": [point.share for point in points],
        "customdata": [[memory, point.set_up.budget] for point in points],
        "mode": "lines+markers",
        "line": {"color": translucent(colour(memory), 0.55), "width": 1.5},
        "marker": {
            "color": colour(memory),
            "symbol": symbol(memory),
            "size": [12 if each else 8 for each in best],
            "opacity": [1 if each else 0.8 for each in best],
            "line": {"width": 0},
        },
        "hoverinfo": "text",
        "hovertext": [_hover(point, decision) for point in points],
    }


def _hover(point: Point, decision: Decision) -> str:
    return (
        f"<b>{safe(name_of(point, decision))}</b><br>{safe(str(point.rate))}, 95% interval "
        f"{interval_of(point)}<br>{dollars(point.usd)} a month"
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
        "line": {"color": translucent(MUTED, 0.3), "width": 9},
        "hoverinfo": "skip",
    }


def _ring(point: Point, name: str, shade: str, decision: Decision) -> dict[str, Any]:
    low, high = point.tally.interval
    return {
        "type": "scatter",
        "name": name,
        "x": [point.usd],
        "y": [point.share],
        "mode": "markers",
        "marker": {
            "symbol": "circle-open",
            "size": _RING_SIZE,
            "color": shade,
            "line": {"width": 3},
        },
        "error_y": {
            "array": [high - point.share],
            "arrayminus": [point.share - low],
            "color": shade,
        },
        "customdata": [[point.set_up.memory, point.set_up.budget]],
        "hoverinfo": "text",
        "hovertext": [_hover(point, decision)],
        "cliponaxis": False,
    }


def _pointer(name: str, x: float, y: float, axis: dict[str, Any]) -> dict[str, Any]:
    """Names the choice, whose own marker may lie under others. The frontier is to its left."""
    low, high = axis["range"]
    has_room = x < low + 0.65 * (high - low)
    return {
        "text": f"<b>{safe(name)}</b>",
        "x": x,
        "y": y,
        "ax": 30 if has_room else -10,
        "ay": 64,
        "xanchor": "left" if has_room else "right",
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
        "y1": 1.04,
        "fillcolor": translucent(_MET, 0.09),
        "opacity": 1,
        "line": {"width": 0},
        "layer": "below",
        "label": {
            "text": f"At least {decision.constraints.min_accuracy:g}%",
            "textposition": "top left",
            "font": {"size": 12, "color": _MET},
        },
    }
    most = decision.constraints.max_cost
    return [band, _upright(most, _WARNING)] if most else [band]


def _cost_axis(decision: Decision) -> tuple[dict[str, Any], Callable[[float], float]]:
    """The axis, and the function from dollars to a place on it."""
    bills = [each.usd for each in decision.points if each.bill.requests]
    low, high = min(bills), max(bills)
    is_log = low > 0 and high / low >= _WIDE_RANGE
    place: Callable[[float], float] = math.log10 if is_log else float
    margin = 0.04 * (place(high) - place(low) or place(high) or 1)
    axis: dict[str, Any] = {
        "title": {"text": "USD a month" + (" (logarithmic)" if is_log else "")},
        "type": "log" if is_log else "linear",
        "range": [place(low) - margin, place(high) + margin],
        "tickprefix": "$",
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
