"""The context graph of one conversation: how it grew, what changed, and where questions went."""

from dataclasses import replace

import streamlit as st

from memdash.report.graph.html import view_status
from memdash.report.graph.scope import neighbourhood
from memdash.report.graph.tables import ENGLISH_ONLY, MAY_BE_WRONG, growth_finding, path_finding
from memdash.report.style import shorten
from memdash.ui import model_panel, state, widgets
from memdash.ui.contexts import side_by_side
from memdash.ui.graph import stage as graph_stage
from memdash.ui.graph.canvas import graph_library
from memdash.ui.graph.details import details
from memdash.ui.graph.source import GraphSource

FEW_FACTS = "Few turns state a plain fact; code and shell output seldom do. All are still searched."
TURNS_A_FACT = 10  # with more than this, a newcomer wonders where the rest went

spec = state.current_spec()
# Progress bars stay inside these, so that they never shift the graph and reset its zoom.
top, controls, stage, context = (st.container() for _ in range(4))
headline = top.empty()
conversation, question, search, view = controls.columns([3, 5, 3, 1.4], vertical_alignment="bottom")

with top:
    ordered = graph_stage.best_first(state.selected_scenarios(), spec)
with conversation:
    scenario = widgets.pick_scenario(ordered)
with view:
    most, labelled = graph_stage.view_options(scenario, spec.protocol)
source = GraphSource.of(scenario, model_panel.as_run(scenario, "graph", spec), labelled)
if source.capped:  # it forgets, so its end state cannot show an earlier turn
    source = replace(source, until=graph_stage.chosen_turn(scenario))
with top:
    history = source.history()
with question:
    query = graph_stage.pick_question(source)
with search:
    focus = graph_stage.pick_entity(history)

with top:
    sent = source.sent(query) if query else None
    path = source.path(sent) if sent else None
    entities = neighbourhood(history, focus, path or (), most)
    source.drawing(entities, path or ())
scene = {
    "path": path,
    "focus": entities.index(focus) if focus else None,
    "partial": len(entities) < len(history.entities),
    "status": view_status(history, entities),
}

with stage:
    if history.facts or source.capped:
        detail = path_finding(sent) if sent else "" if labelled else MAY_BE_WRONG
        if not (sent or labelled) and len(history.facts) * TURNS_A_FACT < history.last_turn:
            detail = FEW_FACTS
        graph_stage.replay(source, entities, scene, detail, headline)
        graph_library()
    else:
        with headline:
            widgets.finding(growth_finding(history))
        st.info(f"There is nothing to draw. {FEW_FACTS}")
with context:
    if query:
        widgets.section("What the graph sent under the fair protocol")
        st.markdown(widgets.escape(shorten(query.text, 400)))
        side_by_side([each for each in source.outcomes() if each.turn == query.number], spec)

details(source, entities, focus, scene)
st.caption(ENGLISH_ONLY)
