"""Bring conversations in, manage them, and read them."""

import streamlit as st

from memdash.english.counts import counted
from memdash.questions.hindsight import with_hindsight
from memdash.ui import conversations, imports, links, state, transcript, uploads, widgets
from memdash.ui.cache import cached
from memdash.ui.choices import CONVERSATION
from memdash.ui.labelling import asking

FROM = state.Kept("from", int, 1, "page")

own, selected, records = state.own_scenarios(), state.selected_scenarios(), imports.current()
turns = counted(sum(len(scenario.turns) for scenario in selected), "turn")
questions = sum(len(scenario.queries) for scenario in selected)
setting = state.current_spec().hindsight
logged = cached(
    ("hindsight tests", setting, *(scenario.digest for scenario in selected)),
    lambda _: [each.hindsight for each in with_hindsight(selected, setting)],
    "Finding tests in the log",
)
from_log, aside = sum(map(len, logged)), sum(test.aside for each in logged for test in each)
tests = f" and {counted(questions, 'question')}" if questions or not from_log else ""
tests += f", with {counted(from_log, 'test')} made from the log itself" if from_log else ""
is_untouched = not (own or records or state.opened_run())
detail = "These are the bundled ones. Bring your own, and every page switches to it." * is_untouched
if aside:
    detail = (
        f"The other pages count the {counted(from_log - aside, 'test')} of tool calls, and report "
        f"the {counted(aside, 'test')} of replies apart."
    )
widgets.finding(f"Comparing on {counted(len(selected), 'conversation')}: {turns}{tests}.", detail)
uploads.sources()
if is_untouched and not from_log and st.button("No log at hand? Try two sample agent logs"):
    state.select_scenarios([links.COLLECTIONS["agents"]])
    st.switch_page("pages/overview.py")

for record in reversed(records):
    if record.waiting and not record.names:
        conversations.waiting(record)
if own:
    is_scored = questions or from_log
    with st.container(horizontal=True):
        if st.button("See the comparison", type="primary" if is_scored else "secondary"):
            st.switch_page("pages/overview.py")
        label = "Review its tests" if is_scored else "Add questions to score it"
        if st.button(label, type="secondary" if is_scored else "primary"):
            if is_scored:
                counts = logged if from_log else [each.queries for each in selected]
                tested = next(each for each, count in zip(selected, counts, strict=True) if count)
                CONVERSATION.set(tested.name)
                asking.TAB.of(tested).set(asking.HINDSIGHT if from_log else asking.EDIT)
            st.switch_page("pages/ask.py")
    conversations.own(own)
for record in reversed(records):
    if record.waiting and record.names:
        conversations.waiting(record)

widgets.section("Transcript")
left, middle, right = st.columns([5, 2, 2], vertical_alignment="bottom")
with left:
    shown = widgets.pick_scenario(selected, FROM)
last = len(shown.entries)
first = middle.number_input("From turn", 1, last, **FROM.widget(range(1, last + 1)))
with right:
    transcript.download([shown], "Scenario file", "download-shown")
if shown.description:
    st.caption(widgets.escape(shown.description))
transcript.transcript(shown, first)
