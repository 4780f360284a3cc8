"""The Cost page's lesson: re-sent history against a prefix cache, in a chat of equal turns."""

import streamlit as st

from memdash.cost.formula import Chat
from memdash.report.cost.charts import chat_requests
from memdash.report.cost.text import chat_finding
from memdash.ui import state, widgets
from memdash.ui.choices import between

# By field of Chat: the label, the least and the most.
_SIZES = {
    "turns": ("Turns", 1, 100_000),
    "system": ("System tokens", 0, 10_000_000),
    "user": ("User tokens", 0, 10_000_000),
    "assistant": ("Assistant tokens", 0, 10_000_000),
}


def draw() -> None:
    finding, (picture, fields) = st.container(), st.columns([4, 1], gap="medium")
    sizes = {}
    for name, (text, least, most) in _SIZES.items():
        kept = state.Kept(f"chat_{name}", between(least, most), getattr(Chat, name), "page")
        sizes[name] = fields.number_input(text, least, most, **kept.widget())
    chat = Chat(**sizes)
    with finding:
        widgets.finding(
            chat_finding(chat),
            "A model's API remembers nothing, so each request carries the whole conversation "
            f"again. Here a cache always hits, and charges {chat.read_multiplier:g}× for the start "
            f"that it has seen and {chat.write_multiplier:g}× for the rest.",
        )
    with picture:
        widgets.chart(chat_requests(chat), "chat_each_turn")
