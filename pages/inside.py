"""What one memory holds at any turn."""

import streamlit as st

from memdash.api import memory_at
from memdash.report.inside.charts import fate_strip
from memdash.report.style import label
from memdash.studies.inside import look_inside, worth_a_look
from memdash.ui import model_panel, state, widgets
from memdash.ui.inside import holdings

spec = state.current_spec()
scenarios = sorted(state.selected_scenarios(), key=lambda each: each.collection != "episodes")

headline = st.container()
left, middle, right = st.columns([3, 3, 4], gap="medium")
name = left.selectbox(
    "Memory",
    worth_a_look(spec, has_tools=any(turn.calls for turn in scenarios[0].turns)),
    format_func=lambda name: label(name, spec),
    key="inside",
    **widgets.KEPT,
)
with middle:
    scenario = widgets.pick_scenario(scenarios)
last = len(scenario.entries)
turn = last
if last > 1:
    turn = right.slider("At turn", 1, last, last, key=f"inside-{scenario.digest}", **widgets.KEPT)

spec = model_panel.as_run(scenario, name, spec)
seen = [each for each in scenario.turns if each.number <= turn]
with st.spinner("Replaying the conversation"):
    inside = look_inside(memory_at(scenario, name, spec, turn), name, label(name, spec), seen)
with headline:
    widgets.finding(inside.finding, inside.detail)
widgets.chart(fate_strip(inside, name, seen, last), "fates")
holdings(inside)
