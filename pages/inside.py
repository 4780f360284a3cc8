"""What one memory holds at any turn."""

import streamlit as st

from memdash.report.inside.charts import fate_strip
from memdash.report.style import label
from memdash.studies.inside import look_inside, memory_at, worth_a_look
from memdash.ui import model_panel, state, widgets
from memdash.ui.inside import holdings

MEMORY: state.Kept[str | None] = state.Kept("inside", str | None, None, "page")
TURN: state.Kept[int | None] = state.Kept("turn", int | None, None, "page")

spec = state.current_spec()
scenarios = sorted(state.selected_scenarios(), key=lambda each: each.collection != "episodes")

headline = st.container(height=86, border=False)  # fixed, or the slider would jump
left, middle, right = st.columns([3, 3, 4], gap="medium")
memories = worth_a_look(spec, has_tools=any(turn.calls for turn in scenarios[0].turns))
name = left.selectbox(
    "Memory",
    memories,
    format_func=lambda name: label(name, spec),
    **MEMORY.widget(memories, instead=memories[0]),
)
with middle:
    scenario = widgets.pick_scenario(scenarios, TURN)
turn = last = len(scenario.entries)
if last > 1:
    turn = right.slider("At turn", 1, last, **TURN.widget(range(1, last + 1), instead=last))

spec = model_panel.as_run(scenario, name, spec)
seen = [each for each in scenario.turns if each.number <= turn]
with st.spinner("Replaying the conversation"):
    inside = look_inside(memory_at(scenario, name, spec, turn), name, label(name, spec), seen)
with headline:
    widgets.finding(inside.finding, inside.detail)
widgets.chart(fate_strip(inside, name, seen, last), "fates")
holdings(inside)
