"""The tabs under the graph."""

import re

import streamlit as st

from memdash.export.cypher import to_cypher
from memdash.export.graphml import to_graphml
from memdash.export.property_graph import PropertyGraph, property_graph
from memdash.report.graph.html import graph_html
from memdash.report.graph.tables import fact_rows
from memdash.ui import widgets
from memdash.ui.fresh_download import fresh_download
from memdash.ui.graph.corrections import corrections
from memdash.ui.graph.stage import Stage


def details(stage: Stage) -> None:
    history = stage.source.history()
    stem = re.sub(r"[^\w-]+", "_", history.scenario.name)[:60]
    facts, correct, download = st.tabs(["Facts", "Corrections", "Download"], key="graph_tab")
    with facts:
        rows = fact_rows(history.facts, history.scenario)
        widgets.table(rows, 400 if len(rows) > 10 else None, placeholder="")
        widgets.download_csv(rows, f"{stem}-facts.csv")
    with correct:
        corrections(history, stage.source.scenario)
    with download:
        _downloads(stage, stem)


def _downloads(stage: Stage, stem: str) -> None:
    history = stage.source.history()

    def graphs() -> list[PropertyGraph]:
        return [property_graph(history.scenario, history.facts)]

    def view() -> str:
        return graph_html(stage.picture, history.scenario.name, stage.answer, stage.scene)

    with st.container(horizontal=True):
        fresh_download("Interactive HTML", view, f"{stem}.html")
        fresh_download("GraphML", lambda: to_graphml(graphs()), f"{stem}.graphml")
        fresh_download("Cypher", lambda: to_cypher(graphs()), f"{stem}.cypher")
    held = "every fact"
    if stage.source.capped:
        held = f"the facts that the cap had kept at turn {history.last_turn:,}, where the slider is"
    st.caption(
        "Interactive HTML is the view above, at its turn and with its question: "
        f"{len(stage.picture.entities):,} of {len(history.entities):,} entities; View draws "
        f"more. It works offline. GraphML and Cypher hold {held}. "
        "All quote source sentences. For Neo4j: `memdash export FILE --to neo4j`."
    )
