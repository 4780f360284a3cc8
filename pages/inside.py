"""What one memory holds at any turn."""

import streamlit as st

from memdash.english.counts import counted
from memdash.memories.registry import memory_kinds
from memdash.report.style import label
from memdash.studies.inside import memory_at
from memdash.ui import state, widgets

MEMORY = state.Kept("inside", str, "compaction", "page")
TURN: state.Kept[int | None] = state.Kept("turn", int | None, None, "page")
MOST_ROWS = 5_000

spec = state.current_spec()
headline = st.container(height=86, border=False)  # fixed, or the slider would jump
left, middle, right = st.columns([3, 3, 4], gap="medium")
names = [k.name for k in memory_kinds().values() if spec.embeddings or not k.needs_embeddings]
name = left.selectbox("Memory", names, 0, lambda each: label(each, spec), **MEMORY.widget(names))
with middle:
    scenario = widgets.pick_scenario(state.selected_scenarios(), TURN)
turn = last = len(scenario.entries)
if last > 1:
    turn = right.slider("At turn", 1, last, **TURN.widget(range(1, last + 1), instead=last))

with st.spinner("Replaying the conversation"):
    held = list(memory_at(scenario, name, spec, turn).contents())
sources = {number for line in held for number in line.sources}
seen = counted(sum(each.number <= turn for each in scenario.turns), "turn")
with headline:
    widgets.finding(
        f"{label(name, spec)} holds {counted(len(held), 'line')}, from {len(sources):,} of {seen}.",
        f"These are the last {MOST_ROWS:,}." * (len(held) > MOST_ROWS),
    )
rows = [{"From turn": ", ".join(map(str, each.sources)), "Line": each.text} for each in held]
widths = {
    "From turn": st.column_config.Column(width=80),
    "Line": st.column_config.Column(width=850),
}
widgets.table(rows[-MOST_ROWS:], 420 if len(rows) > 11 else None, column_config=widths)
