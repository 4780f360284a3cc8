"""The top of the Graph page: what to look at, the turn slider and the graph itself."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memdash.report.graph.history import GraphHistory
from memdash.report.graph.html import view_status
from memdash.report.graph.scope import MOST_ENTITIES, READABLE_ENTITIES, best_connected
from memdash.report.graph.tables import growth_finding
from memdash.report.style import shorten
from memdash.scenario.model import Query, Scenario
from memdash.ui.graph.canvas import graph_canvas
from memdash.ui.widgets import finding

_ENTITY = "graph_entity"
_MOST_SEARCHED = 5_000  # a select box sends every option to the browser


def view_options(scenario: Scenario, protocol: str) -> tuple[int, bool]:
    """The most entities to draw, and whether to build the graph from the labelled facts."""
    has_triples = any(label.triple for label in scenario.labels)
    with st.popover("View", width="stretch"):
        most = st.slider(
            "Most entities drawn",
            10,
            MOST_ENTITIES,
            READABLE_ENTITIES,
            5,
            help="A larger graph shows the neighbourhood of the entity or question that you pick.",
        )
        labelled = st.toggle(
            "Build from the labelled facts",
            protocol == "article",
            disabled=not has_triples,
            help="The graph as it would be with perfect extraction. The article's protocol and "
            "the ceiling use it.",
        )
    return most, labelled and has_triples


def pick_question(scenario: Scenario) -> Query | None:
    by_turn = {query.number: query for query in scenario.queries}
    key = f"graph_question_{scenario.digest}"

    def go_to_its_turn() -> None:
        st.session_state[_turn_key(scenario)] = st.session_state[key] or len(scenario.entries)
        st.session_state[_ENTITY] = None

    turn = st.selectbox(
        "Light up a question's path",
        list(by_turn),
        None,
        lambda turn: f"{turn}. {shorten(by_turn[turn].text, 120)}",
        key=key,
        on_change=go_to_its_turn,
        placeholder="Pick a question" if by_turn else "This conversation has no questions",
        disabled=not by_turn,
    )
    return by_turn.get(turn or 0)


def pick_entity(history: GraphHistory) -> str | None:
    chosen = st.session_state.get(_ENTITY)
    names = best_connected(history)[:_MOST_SEARCHED]
    if chosen not in history.entities:
        st.session_state[_ENTITY] = None
    elif chosen not in names:
        names.append(chosen)
    return st.selectbox("Find an entity", names, None, key=_ENTITY, placeholder="Type a name")


@st.fragment
def replay(
    history: GraphHistory,
    entities: tuple[str, ...],
    drawing: dict[str, Any],
    path: list[int] | None,
    focus: str | None,
    headline: DeltaGenerator,
) -> None:
    """A fragment, so that a step of the slider redraws nothing else."""
    last = turn = history.last_turn
    slider, toggle = st.columns([4.2, 1], vertical_alignment="center")
    if last > 1:
        key = _turn_key(history.scenario)
        st.session_state.setdefault(key, last)
        turn = slider.slider(
            "Turn", 1, last, key=key, format="Turn %d", label_visibility="collapsed"
        )
    with headline:
        finding(growth_finding(history, turn))
    scene = {
        "turn": turn,
        "hideSuperseded": toggle.toggle("Hide superseded", key="graph_hide_superseded"),
        "path": path,
        "focus": entities.index(focus) if focus else None,
        "partial": len(entities) < len(history.entities),
        "status": "No fact is on its path: it found its turns by their words"
        if path == []
        else view_status(history, entities),
    }
    graph_canvas(drawing, scene, entities, lambda name: st.session_state.update({_ENTITY: name}))
    if st.session_state[_ENTITY] != focus:
        st.rerun()


def _turn_key(scenario: Scenario) -> str:
    return f"graph_turn_{scenario.digest}"
