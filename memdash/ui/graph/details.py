"""The tabs under the graph."""

import re
from dataclasses import replace

import pandas as pd
import streamlit as st

from memdash.export.cypher import to_cypher
from memdash.export.graphml import to_graphml
from memdash.export.property_graph import PropertyGraph, property_graph
from memdash.report.graph import tables
from memdash.report.graph.html import graph_html
from memdash.studies.graph_history import GraphHistory
from memdash.ui import widgets
from memdash.ui.fresh_download import fresh_download
from memdash.ui.graph.corrections import corrections
from memdash.ui.graph.source import GraphSource
from memdash.ui.graph.stage import Stage

# In pixels, so that every column fits a 1280 pixel window.
_WIDTHS = {"Old source": 235, "New source": 235, "Dropped": 480, "Evidence for": 380}
_TALLEST = 400
_WRAPPING_ROW = 72  # Streamlit wraps text only in rows over 4rem


def details(stage: Stage) -> None:
    source, focus = stage.source, stage.focus
    history = source.history()
    changes, facts, correct, cap, download = st.tabs(
        ["Changes", "Facts", "Corrections", "Size cap", "Download"], key="graph_tab"
    )
    with changes:
        _changes(history)
    with facts:
        _facts(history, focus)
    with correct:
        corrections(source)
    with cap:
        _cap(replace(source, until=None))
    with download:
        _downloads(stage)


def _changes(history: GraphHistory) -> None:
    if not history.changes:
        kept = " among the turns that the cap kept" if history.dropped else ""
        st.caption(f"No value changed{kept}.")
        return
    rows = tables.change_rows(history)
    _table(rows, wrapped=True)
    widgets.download_csv(rows, f"{_file_stem(history)}-changes.csv")


def _facts(history: GraphHistory, focus: str | None) -> None:
    facts = history.facts
    if focus:
        facts = tuple(facts[index] for index in history.entities[focus])
        st.caption(f"Only those about {widgets.escape(focus)}. Clear the entity to see all.")
    if facts:
        rows = tables.fact_rows(facts, history.scenario)
        _table(rows)
        widgets.download_csv(rows, f"{_file_stem(history)}-facts.csv")


def _cap(source: GraphSource) -> None:
    if not source.capped:
        st.caption(
            "The graph keeps every turn. Set a graph cap in the sidebar's advanced settings to "
            "see what it would drop, and what that would cost in evidence."
        )
        return
    with_cap, without = source.outcomes(), source.uncapped().outcomes()
    st.markdown(widgets.escape(tables.cap_finding(source.history(), with_cap, without)))
    for rows in (tables.lost_questions(with_cap, without), tables.dropped_rows(source.history())):
        if rows:
            _table(rows)


def _downloads(stage: Stage) -> None:
    history = stage.source.history()
    name = history.scenario.name

    def graphs() -> list[PropertyGraph]:
        return [property_graph(history.scenario, history.facts)]

    def view() -> bytes:
        return graph_html(stage.picture, name, stage.answer, stage.scene).encode(errors="replace")

    with st.container(horizontal=True):
        for text, content, suffix, mime in (
            ("Interactive HTML", view, "html", "text/html"),
            ("GraphML", lambda: to_graphml(graphs()), "graphml", "application/graphml+xml"),
            ("Cypher", lambda: to_cypher(graphs()), "cypher", "text/plain"),
        ):
            fresh_download(text, content, f"{_file_stem(history)}.{suffix}", mime)
    held = "every fact"
    if stage.source.capped:
        held = f"the facts that the cap had kept at turn {history.last_turn:,}, where the slider is"
    st.caption(
        "Interactive HTML is the view above, at its turn and with its question: "
        f"{len(stage.picture.entities):,} of {len(history.entities):,} entities; View draws "
        f"more. It works offline. GraphML and Cypher hold {held}. "
        "All quote source sentences. For Neo4j: `memdash export FILE --to neo4j`."
    )


def _table(rows: list[tables.Row], wrapped: bool = False) -> None:
    frame = pd.DataFrame(rows).convert_dtypes()
    widths = {name: st.column_config.Column(width=width) for name, width in _WIDTHS.items()}
    widths["Turn"] = st.column_config.Column(width=60, pinned=True)  # pinned, so it never grows
    widgets.table(
        frame,
        _TALLEST if len(rows) * (_WRAPPING_ROW if wrapped else 35) > _TALLEST else None,
        column_config=widths,
        row_height=_WRAPPING_ROW if wrapped else None,
        placeholder="",
    )


def _file_stem(history: GraphHistory) -> str:
    return re.sub(r"[^\w-]+", "_", history.scenario.name)[:60]
