"""The top of the Graph page: what to look at, the turn slider and the graph itself."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memdash.conversation.model import Query, Scenario
from memdash.replay.spec import Spec
from memdash.report.graph.scope import MOST_ENTITIES, READABLE_ENTITIES, best_connected, showiness
from memdash.report.graph.tables import growth_finding
from memdash.report.questions import question_title
from memdash.report.style import shorten
from memdash.studies.graph_history import GraphHistory
from memdash.ui.graph.canvas import SLIDER, graph_canvas
from memdash.ui.graph.corrections import strike
from memdash.ui.graph.source import GraphSource
from memdash.ui.widgets import finding

_ENTITY, _NEXT_ENTITY = "graph_entity", "graph_next_entity"
_MOST_TRIED, _LONGEST_TRIED = 12, 400  # conversations, and turns in one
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


def best_first(scenarios: Sequence[Scenario], spec: Spec) -> list[Scenario]:
    """The conversations, led by the one whose graph makes the best first picture."""
    short = [each for each in scenarios if len(each.entries) <= _LONGEST_TRIED][:_MOST_TRIED]
    if len(short) < 2:
        return list(scenarios)
    # By name, so that a correction to the graph on screen does not move it down the list.
    opening = st.session_state.setdefault("graph_opening", {})
    if (names := tuple(each.name for each in short)) not in opening:
        histories = (GraphSource.of(each, spec, labelled=False).history() for each in short)
        opening[names] = max(histories, key=showiness).scenario.name
    return sorted(scenarios, key=lambda each: each.name != opening[names])


def chosen_turn(scenario: Scenario) -> int:
    last = len(scenario.entries)
    return int(min(st.session_state.get(_turn_key(scenario), last), last))


def pick_question(source: GraphSource) -> Query | None:
    scenario = source.scenario
    by_turn = {query.number: query for query in source.questions()}
    key = f"graph_question_{scenario.name}"
    if st.session_state.get(key) not in (None, *by_turn):
        st.session_state[key] = None

    def go_to_its_turn() -> None:
        query = by_turn.get(st.session_state[key])
        # A hindsight test has no turn of its own: the memory has seen those before its messages.
        turn = max(query.asked_at - query.hindsight, 1) if query else len(scenario.entries)
        st.session_state.update({_turn_key(scenario): turn, _ENTITY: None})

    def title(turn: int) -> str:
        return f"{turn}. {shorten(question_title(by_turn[turn]), 120)}"

    turn = st.selectbox(
        "Light up a question's path",
        list(by_turn),
        None,
        title,
        key=key,
        on_change=go_to_its_turn,
        placeholder="Pick a question" if by_turn else "This conversation has no questions",
        disabled=not by_turn,
    )
    return by_turn.get(turn or 0)


def pick_entity(history: GraphHistory) -> str | None:
    if _NEXT_ENTITY in st.session_state:
        st.session_state[_ENTITY] = st.session_state.pop(_NEXT_ENTITY)
    chosen = st.session_state.get(_ENTITY)
    names = best_connected(history)[:_MOST_SEARCHED]
    if chosen is not None and chosen not in names:
        if chosen in history.entities:
            names.append(chosen)
        else:
            st.session_state[_ENTITY] = None
    return st.selectbox("Find an entity", names, None, key=_ENTITY, placeholder="Type a name")


@st.fragment
def replay(
    source: GraphSource,
    entities: tuple[str, ...],
    scene: dict[str, Any],
    detail: str,
    headline: DeltaGenerator,
) -> None:
    """A fragment, so that a step of the slider redraws nothing else.

    It keeps `scene` up to date in place, since the download beside it is not drawn again.
    """
    history, scenario = source.history(), source.scenario
    last = turn = len(scenario.entries)
    slider, toggle = st.columns([4.2, 1], vertical_alignment="center")
    if last > 1:
        # A value that is set here would reach the browser late, and undo the steps taken since.
        turn = slider.container(key=SLIDER).slider(
            "Turn",
            1,
            last,
            last,
            key=_turn_key(scenario),
            format="Turn %d",
            label_visibility="collapsed",
        )
    with headline:
        finding(growth_finding(history, turn), detail)
    scene["turn"] = turn
    scene["hideSuperseded"] = toggle.toggle("Hide superseded", key="graph_hide_superseded")
    drawing = source.drawing(entities, scene["path"] or ())
    centre, struck = graph_canvas(drawing, scene | {"correctable": not source.labelled})
    if centre is not None and centre in range(len(entities)):
        st.session_state[_NEXT_ENTITY] = entities[centre]
    if struck is not None and struck in range(len(history.facts)):
        strike(scenario, history.facts[struck])
    if centre is not None or struck is not None or source.until not in (None, turn):
        st.rerun()


def _turn_key(scenario: Scenario) -> str:
    return f"graph_turn_{scenario.name}"
