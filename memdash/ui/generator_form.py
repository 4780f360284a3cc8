"""The form that generates a conversation and adds it to the visitor's own."""

import streamlit as st

from memdash.conversation.limits import MAX_TURNS
from memdash.questions.generator import Settings, generate
from memdash.questions.generator.settings import FEWEST_TURNS, MOST_HOPS
from memdash.ui import state, widgets


def generator_form() -> None:
    usual = Settings()
    with st.form("generator"):
        left, middle, right = st.columns(3, gap="medium")
        seed = left.number_input("Seed", 0, value=usual.seed, key="generator_seed")
        turns = middle.number_input("Turns", FEWEST_TURNS, MAX_TURNS, usual.turns, step=100)
        hops = right.number_input("Most hops in a question", 1, MOST_HOPS, usual.hops)
        with left:
            facts = _share("Turns that state a fact", 5, 100, usual.fact_share)
        with middle:
            updates = _share("Facts that change an earlier one", 0, 80, usual.update_rate)
        with right:
            noise = _share("Chatter that is topical", 0, 100, 0.5)
        if st.form_submit_button("Generate and add", type="primary"):
            with st.spinner("Generating"):
                scenario = generate(Settings(seed, turns, facts, hops, updates, noise))
            (kept,) = state.add_scenarios([scenario])
            st.toast(f"Added {widgets.escape(kept.name)}. Every page now uses it.")


def _share(text: str, least: int, most: int, usual: float) -> float:
    return st.slider(text, least, most, round(usual * 100), step=5, format="%d%%") / 100
