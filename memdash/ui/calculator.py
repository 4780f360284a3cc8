"""The simple calculator of the Cost page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from memdash.bench.run import Spec
from memdash.cost.formula import Chat
from memdash.report.cost.charts import chat_by_turn
from memdash.report.cost.text import chat_finding, dollars
from memdash.report.style import label
from memdash.ui import widgets

_MOST_TURNS = 100_000
_MOST_TOKENS = 10_000_000
_MOST_USD = 10_000.0


def draw(contexts: Mapping[str, float], spec: Spec) -> None:
    """`contexts` are the tokens of context that each retrieval memory was measured to send."""
    top, usual = st.container(), Chat()
    columns = iter(st.columns(8, gap="xsmall", vertical_alignment="bottom"))

    def number(text: str, key: str, least: Any, most: Any, value: Any, step: Any) -> Any:
        return next(columns).number_input(
            text,
            least,
            most,
            value,
            step,
            format="%d" if isinstance(value, int) else "%g",
            key=f"chat_{key}",
            **widgets.KEPT,
        )

    chat = Chat(
        number("Turns", "turns", 1, _MOST_TURNS, usual.turns, 5),
        number("System tokens", "system", 0, _MOST_TOKENS, usual.system, 500),
        number("User tokens", "user", 0, _MOST_TOKENS, usual.user, 25),
        number("Assistant tokens", "assistant", 0, _MOST_TOKENS, usual.assistant, 25),
        number("Cache read ×", "read", 0.0, 10.0, usual.read_multiplier, 0.05),
        number("Cache write ×", "write", 0.0, 10.0, usual.write_multiplier, 0.05),
    )
    prices = (
        number("Input $/M", "input_price", 0.0, _MOST_USD, 3.0, 0.25),
        number("Output $/M", "output_price", 0.0, _MOST_USD, 15.0, 0.25),
    )
    uncached = chat.usd(chat.input_tokens, *prices)
    cached = chat.usd(chat.cached_equivalent_tokens, *prices)
    with top:
        widgets.finding(
            chat_finding(chat),
            f"With the replies, that is {dollars(uncached)} a conversation uncached and "
            f"{dollars(cached)} cached. The model processes {chat.processed_tokens:,} tokens "
            "either way.",
        )
    each_turn, so_far = st.columns(2)
    with each_turn:
        widgets.section("Each turn")
        widgets.chart(chat_by_turn(chat, contexts, spec, cumulative=False), "chat_each_turn")
    with so_far:
        widgets.section("So far")
        widgets.chart(chat_by_turn(chat, contexts, spec, cumulative=True), "chat_so_far")
    sizes = ", ".join(f"{label(name, spec)} {tokens:,.0f}" for name, tokens in contexts.items())
    st.caption(
        "A turn here is one message and its reply, and the cache always hits. "
        + (
            "The other memories have their system prompt cached, and send as much context as they "
            f"did for the selected conversations ({widgets.escape(sizes)} tokens)."
            if contexts
            else ""
        )
    )
