"""Figures of the bills."""

from collections.abc import Sequence

import plotly.graph_objects as go

from memdash.cost.bills import Bill
from memdash.cost.cache import CACHING
from memdash.replay.spec import Spec
from memdash.report.cost.text import amount, uncached_month, unit
from memdash.report.style import colour, label, labelled_bars, styled, translucent


def monthly_bills(bills: Sequence[Bill], spec: Spec) -> go.Figure:
    """Each memory's month with no cache, and with the caching that costs it least."""
    billed = [bill for bill in bills if bill.requests]
    names, priced = [label(bill.memory, spec) for bill in billed], billed[0].priced
    uncached = [(uncached_month(bill), "with no cache") for bill in billed]
    cheapest = [(bill.monthly_usd, f"at best: {CACHING[bill.caching]}") for bill in billed]
    figure = go.Figure()
    for opacity, months in ((0.35, uncached), (1, cheapest)):
        figure.add_bar(
            x=[usd for usd, _ in months],
            marker_color=[translucent(colour(bill.memory), opacity) for bill in billed],
            **labelled_bars(names, (f"<b>{amount(usd, priced)}</b> {how}" for usd, how in months)),
        )
    return with_cost_axis(figure, f"{unit(priced)} a month", 60 + 60 * len(billed))


def with_cost_axis(bars: go.Figure, title: str, height: int) -> go.Figure:
    """Styles a figure of `labelled_bars`, and leaves room for their texts."""
    most = max((usd for trace in bars.data for usd in trace.x), default=0)
    bars.update_xaxes(title=title, range=[0, most * 1.45 or 1])
    bars.update_yaxes(autorange="reversed", showgrid=False, type="category")
    return styled(bars, height).update_layout(showlegend=False, margin_t=4)
