"""What one memory holds at any turn."""

import streamlit as st

from memdash.api import memory_at
from memdash.memories.registry import memory_kinds
from memdash.report.inside.charts import fate_strip
from memdash.report.inside.views import look_inside
from memdash.report.style import label
from memdash.ui import model_panel, state, widgets
from memdash.ui.inside import holdings

SELECTIVE = ("notes", "reflective", "compaction", "window")  # these have the most to show

spec = state.current_spec()
usable = (n for n, kind in memory_kinds().items() if spec.embeddings or not kind.needs_embeddings)
scenarios = sorted(state.selected_scenarios(), key=lambda each: each.collection != "episodes")
leading = [name for name in spec.memories if name in SELECTIVE]
if any(turn.outcome for turn in scenarios[0].turns):
    leading.append("reflective")
names = list(dict.fromkeys((*leading, *SELECTIVE, *spec.memories, *usable)))

headline = st.container()
left, middle, right = st.columns([3, 3, 4], gap="medium")
name = left.selectbox(
    "Memory",
    names,
    format_func=lambda name: label(name, spec),
    key="inside",
    **widgets.KEPT,
)
with middle:
    scenario = widgets.pick_scenario(scenarios)
last = len(scenario.entries)
turn = right.slider("At turn", 1, last, last, key=f"inside-{scenario.digest}") if last > 1 else last

spec = model_panel.as_run(scenario, name, spec)
seen = [each for each in scenario.turns if each.number <= turn]
with st.spinner("Replaying the conversation"):
    inside = look_inside(memory_at(scenario, name, spec, turn), label(name, spec), seen)
with headline:
    widgets.finding(inside.finding, inside.detail)
widgets.chart(fate_strip(inside, name, seen, last), "fates")
holdings(inside)
