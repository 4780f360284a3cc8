"""The context graph of one conversation: the chain that answers a question, and what changed."""

from dataclasses import replace

import streamlit as st

from memdash.report.findings import Finding
from memdash.report.graph.answer import answer_finding
from memdash.report.graph.tables import ENGLISH_ONLY, MAY_BE_WRONG, growth_finding
from memdash.report.style import shorten
from memdash.ui import state, widgets
from memdash.ui.contexts import side_by_side
from memdash.ui.graph import controls, stage
from memdash.ui.graph.canvas import graph_library
from memdash.ui.graph.details import details
from memdash.ui.graph.source import GraphSource

FEW_FACTS = "Few turns state a plain fact; code and shell output seldom do. All are still searched."
TURNS_A_FACT = 10  # with more than this, a newcomer wonders where the rest went

spec = state.current_spec()
stage.take_view()
# Progress bars stay inside these, so that they never shift the graph and reset its zoom.
top, choices, canvas, context = (st.container() for _ in range(4))
headline = top.empty()
conversation, question, search, view = choices.columns([3, 7, 3, 1.5], vertical_alignment="bottom")

with conversation:
    scenario = controls.pick_conversation(state.selected_scenarios())
with view:
    most, labelled = controls.view_options(scenario, spec.protocol)
source = GraphSource.of(scenario, spec, labelled)
with top:
    whole, questions = source.history(), source.questions()
with question:
    query = controls.pick_question(questions)
if source.capped:  # it forgets, so its end state cannot show an earlier turn
    source = replace(source, until=controls.chosen_turn(scenario, query))
with top:
    history = source.history()
with search:
    focus = controls.pick_entity(history)
with top:
    answer = source.answer(query) if query else None
    shown = stage.Stage(source, answer, focus, source.picture(focus, query, most))

note = FEW_FACTS if len(whole.facts) * TURNS_A_FACT < whole.last_turn else MAY_BE_WRONG
finding = Finding(growth_finding(whole), "" if labelled else note)
with headline:  # it does not follow the slider, which would jump whenever the line wrapped
    widgets.finding(*(answer_finding(answer) if answer and whole.facts else finding))
with canvas:
    if history.facts or source.capped:
        stage.show(shown)
        graph_library()
    else:
        st.info("There is nothing to draw: no turn gave a fact.")
with context:
    if query:
        widgets.section("What the graph sent under the fair protocol")
        st.markdown(widgets.escape(shorten(query.text, 400)))
        outcomes = state.run_of([scenario], source.spec).outcomes
        side_by_side([each for each in outcomes if each.turn == query.number], spec)

if history.dropped:
    st.caption(f"By this turn, the sidebar's cap has dropped {len(history.dropped):,} turns.")
details(shown)
st.caption(ENGLISH_ONLY)
