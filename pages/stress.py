"""Where each memory breaks: topical noise, a tight budget, distance and hops."""

import streamlit as st

from memdash.report.stress import text as report
from memdash.report.stress.charts import sweep_chart
from memdash.scoring.summary import MEASURES
from memdash.studies import stress
from memdash.ui import state, widgets
from memdash.ui.cache import cached
from memdash.ui.generator_form import generator_form

SECTIONS = {
    "noise": (
        "Topical noise",
        "Chatter with the same names and words as the facts: idle remarks, open questions, "
        "rejected proposals and facts about near-identical names. The facts and the questions "
        "are the same at every step.",
    ),
    "budget": (
        "Token budget",
        "Each memory's ranking, cut to six budgets. Full history is never cut.",
    ),
    "distance": ("Distance", "Questions that need one fact, by how long ago it was stated."),
    "hops": ("Hops", "How many facts must be chained together to reach the answer."),
}
LENGTHS = (120, stress.DEFAULT_TURNS, 500, 1_000, 2_000)
MEASURE = state.Kept("stress_measure", str, "evidence", "page")
SEED = state.Kept("stress_seed", int, 1, "page")
TURNS = state.Kept("stress_turns", int, stress.DEFAULT_TURNS, "page")
SELECTED = state.Kept("stress_selected", bool, False, "page")

headline = st.container()
with st.container(horizontal=True, vertical_alignment="center"):
    measure = st.segmented_control(
        "Measure",
        list(MEASURES),
        default="evidence",
        required=True,
        format_func=MEASURES.__getitem__,
        label_visibility="collapsed",
        **MEASURE.widget(MEASURES),
    )
    with st.popover("Test settings"):
        seed = st.number_input("First seed", 0, 10**9, **SEED.widget(range(10**9 + 1)))
        turns = st.selectbox("Turns in a conversation", LENGTHS, **TURNS.widget(LENGTHS))
    on_selected = st.toggle("Sweep the budget on the selected conversations", **SELECTED.widget())

spec = state.current_spec()
sweeps = cached(
    ("stress", spec, measure, seed, turns),
    lambda progress: stress.stress_sweeps(spec, measure, seed, turns, progress),
    "Generating and testing",
)
if on_selected:
    scenarios = state.selected_scenarios()
    own = cached(
        ("budget sweep", spec, measure, *(scenario.digest for scenario in scenarios)),
        lambda progress: stress.budget_sweep(scenarios, spec, measure, progress),
        "Sweeping the budget",
    )
    sweeps = sweeps | {"budget": own}

with headline:
    widgets.finding(
        report.headline(sweeps["noise"]),
        f"Three generated conversations of {turns:,} turns, by the fair protocol with no language "
        f"model. Unless a chart varies them, the budget is {spec.budget:,} tokens and "
        f"{stress.BASE_NOISE:.0%} of the chatter is topical. Bands are 95% intervals.",
    )
    if measure == "answered":
        st.caption("The reader picks from a list of options, which is easier than open answering.")

for row in (("noise", "budget"), ("distance", "hops")):
    for axis, column in zip(row, st.columns(2, gap="medium"), strict=True):
        title, explanation = SECTIONS[axis]
        with column:
            own_data = on_selected and axis == "budget"
            widgets.section(f"{title}, selected conversations" if own_data else title, explanation)
            if report.is_scored(sweeps[axis]):
                widgets.chart(sweep_chart(sweeps[axis]), f"stress_{axis}")
                st.caption(widgets.escape(report.flip_sentence(sweeps[axis])))
            else:
                st.info("No question here has the labels for this. Add some on the Ask page.")

widgets.section(
    "Generate a conversation", "It joins your conversations, and its results are marked generated."
)
generator_form()

with st.expander("All figures"):
    figures = report.table(list(sweeps.values()))
    widgets.table(figures, 400)
    widgets.download_csv(figures, "memdash-stress.csv")
