"""Where each memory breaks: under topical noise, and on longer chains of facts."""

import streamlit as st

from memdash.report.stress import headline, sweep_chart
from memdash.studies import stress
from memdash.ui import state, widgets
from memdash.ui.cache import cached

spec = state.current_spec()
sweeps = cached(
    ("stress", spec),
    lambda progress: stress.stress_sweeps(spec, progress),
    "Generating and testing",
)
widgets.finding(
    headline(sweeps["noise"]),
    f"Three generated conversations of {stress.DEFAULT_TURNS:,} turns, by the fair protocol with "
    f"a budget of {spec.budget:,} tokens and no language model. Whiskers are 95% intervals.",
)
noise, hops = st.columns(2, gap="medium")
with noise:
    widgets.section(
        "Topical noise",
        "Chatter with the same names and words as the facts: idle remarks, open questions, "
        "rejected proposals and facts about near-identical names. The facts and the questions "
        "are the same at every step.",
    )
    widgets.chart(sweep_chart(sweeps["noise"], "Share of the chatter that is topical"))
with hops:
    widgets.section("Hops", f"With {stress.BASE_NOISE:.0%} of the chatter topical.")
    widgets.chart(sweep_chart(sweeps["hops"], "Facts that the question joins"))
