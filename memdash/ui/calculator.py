"""The Cost page's lesson: re-sent history against a prefix cache, in a chat of equal turns."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.cost.formula import Chat
from memdash.cost.pricing import Pricing
from memdash.cost.traffic import Traffic
from memdash.report.cost.charts import chat_requests, chat_so_far
from memdash.report.cost.text import chat_detail, chat_finding
from memdash.ui import state, widgets
from memdash.ui.choices import between
from memdash.ui.pricing import current_pricing
from memdash.ui.typed_numbers import parse_decimal

# By field of Chat: the label, the least and the most.
_SIZES = {
    "turns": ("Turns", 1, 100_000),
    "system": ("System tokens", 0, 10_000_000),
    "user": ("User tokens", 0, 10_000_000),
    "assistant": ("Assistant tokens", 0, 10_000_000),
}
_RATES = {
    "read": ("Cache read ×", Chat.read_multiplier),
    "write": ("Cache write ×", Chat.write_multiplier),
    "input_price": ("Input $/M", 3.0),
    "output_price": ("Output $/M", 15.0),
}
_SOURCE: state.Kept[str | None] = state.Kept("chat_source", str | None, None, "page", private=True)
_FIELDS: dict[str, state.Kept[Any]] = {
    name: state.Kept(f"chat_{name}", between(least, most), getattr(Chat, name), "page")
    for name, (_, least, most) in _SIZES.items()
} | {name: state.Kept(f"chat_{name}", str, f"{n:g}", "page") for name, (_, n) in _RATES.items()}


def draw(scenarios: Sequence[Scenario]) -> None:
    """The finding, its two charts and their fields, which `scenarios` can fill."""
    finding, charts = st.container(), st.container()
    chat, prices = _fields(scenarios)
    with finding:
        widgets.finding(chat_finding(chat), chat_detail(chat, *prices))
    each_request, so_far = charts.columns(2)
    with each_request:
        widgets.section(
            "What each request sends",
            "A turn here is one message and its reply, and the cache always hits. The first "
            "request costs more than without a cache, as it pays to write the system prompt.",
        )
        widgets.chart(chat_requests(chat), "chat_each_turn")
    with so_far:
        widgets.section("What it has cost so far", "Replies included.")
        widgets.chart(chat_so_far(chat, prices), "chat_so_far")


def _fields(scenarios: Sequence[Scenario]) -> tuple[Chat, tuple[float, float]]:
    """The chat, and its input and output prices."""
    widths = [3, *[2] * len(_SIZES), 2]
    source, *columns, more = st.columns(widths, gap="xsmall", vertical_alignment="bottom")
    by_name = {scenario.name: scenario for scenario in scenarios}
    source.selectbox(
        "Fill from a conversation",
        list(by_name),
        None,
        placeholder="An example",
        help="Takes its number of requests, their mean sizes and its model's prices.",
        **_SOURCE.widget(by_name, then=lambda: _fill(by_name.get(_SOURCE.get() or ""))),
    )
    sizes = {
        name: column.number_input(text, least, most, **_FIELDS[name].widget())
        for column, (name, (text, least, most)) in zip(columns, _SIZES.items(), strict=True)
    }
    with more.popover("Prices", width="stretch"):
        typed = {
            name: st.text_input(text, placeholder=f"{usual:g}", **_FIELDS[name].widget())
            for name, (text, usual) in _RATES.items()
        }
    read, write, input_price, output_price = (
        usual if (rate := parse_decimal(typed[name], text)) is None else rate
        for name, (text, usual) in _RATES.items()
    )
    return Chat(**sizes, read_multiplier=read, write_multiplier=write), (input_price, output_price)


def _fill(scenario: Scenario | None) -> None:
    """Sets the fields from a conversation, or back to the example."""
    chat, rates = Chat(), [usual for _, usual in _RATES.values()]
    pricing = Pricing()
    with suppress(MemdashError):  # the bills say what is wrong with the prices
        pricing = current_pricing()
    if scenario and len(sent := Traffic.of(scenario, pricing.agents).history):
        chat = Chat.like(sent.assuming(pricing.system, None, one_model=False))
        with suppress(MemdashError):
            listed = pricing.for_conversations([scenario]).tariff.tiers[0]
            per_input = 1 / (listed.input or 1)
            rates = [listed.read * per_input, listed.write * per_input, listed.input, listed.output]
    elif scenario:
        st.toast("No agent replies in that conversation, so this is the example.")
    for name, (_, _, most) in _SIZES.items():
        _FIELDS[name].set(min(getattr(chat, name), most))
    for name, rate in zip(_RATES, rates, strict=True):
        _FIELDS[name].set(f"{rate:g}")
