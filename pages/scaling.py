"""How tokens grow with the length of a conversation."""

import streamlit as st

from memdash.core import Progress
from memdash.report import findings
from memdash.report.scaling import curves, growth_chart, growth_finding, growth_rows
from memdash.studies import scaling
from memdash.sweep.compare import run_benchmark
from memdash.ui import secrets, state, widgets
from memdash.ui.cache import cached

STEP, LONGEST = 10, 800
SIZES = range(STEP, LONGEST + 1, STEP)
TURNS = state.Kept("turns", int, LONGEST, "page")
LOG = state.Kept("log", bool, False, "page")

spec = state.current_spec()


def measure_growth(progress: Progress) -> tuple[scaling.Growth, ...]:
    conversations = scaling.growth_conversations(SIZES, spec.protocol)
    return scaling.growth(run_benchmark(conversations, spec, progress))


@secrets.fragment  # so that a step of the slider redraws nothing else
def show(points: tuple[scaling.Growth, ...]) -> None:
    headline = st.container(height=116, border=False)  # fixed, or the slider would jump
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        turns = st.slider("Turns", STEP, LONGEST, step=STEP, **TURNS.widget(SIZES))
        log = st.toggle("Log scale", **LOG.widget())
    measured = curves(points, turns)
    with headline:
        widgets.finding(*growth_finding(measured, spec))
    widgets.chart(growth_chart(measured, spec, log), "per_question")
    widgets.table(growth_rows(measured, spec))


show(cached(("growth", spec), measure_growth, "Running the memories at every length"))
st.caption(
    f"{findings.counting(spec)} The small talk shares no words with the question, so searches "
    "stay well under the budget. The Stress page has harder noise."
)
