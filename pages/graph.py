"""The context graph of one conversation: how it grew, what changed, and where questions went."""

import streamlit as st

from memdash.report.graph.scope import neighbourhood
from memdash.report.graph.tables import ENGLISH_ONLY, growth_finding
from memdash.ui import model_panel, state, widgets
from memdash.ui.contexts import side_by_side
from memdash.ui.graph import stage as graph_stage
from memdash.ui.graph.canvas import graph_library
from memdash.ui.graph.details import details
from memdash.ui.graph.source import GraphSource

spec = state.current_spec()
# Progress bars stay inside these, so that they never shift the graph and reset its zoom.
top, controls, stage, context = (st.container() for _ in range(4))
headline = top.empty()
conversation, question, search, view = controls.columns([3, 5, 3, 1.4], vertical_alignment="bottom")

with conversation:
    # Those in which something changes come first, since they have a history to show.
    scenario = widgets.pick_scenario(
        sorted(
            state.selected_scenarios(), key=lambda s: not any(q.stale_fact_ids for q in s.queries)
        )
    )
with view:
    most, labelled = graph_stage.view_options(scenario, spec.protocol)
source = GraphSource.of(scenario, model_panel.as_run(scenario, "graph", spec), labelled)
with top:
    history = source.history()
with question:
    query = graph_stage.pick_question(scenario)
with search:
    focus = graph_stage.pick_entity(history)

with top:
    path = source.path(query.number) if query else None
    entities = neighbourhood(history, focus, path or (), most)
    drawing = source.drawing(entities, path or ())

with stage:
    if history.facts:
        graph_stage.replay(history, entities, drawing, path, focus, headline)
        graph_library()
    else:
        with headline:
            widgets.finding(growth_finding(history))
        st.info("There is nothing to draw. Pick another conversation, or add one under Scenarios.")
with context:
    if query:
        widgets.section("What the graph sent under the fair protocol")
        st.markdown(widgets.escape(query.text))
        side_by_side([each for each in source.outcomes() if each.turn == query.number], spec)

details(source, entities, focus)
st.caption(ENGLISH_ONLY)
