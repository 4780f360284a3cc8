"""What the Graph page looks at. Each choice is in the page's link."""

from collections.abc import Sequence

import streamlit as st

from memdash.conversation.model import Query, Scenario
from memdash.masking import masked
from memdash.report.graph.scope import MOST_ENTITIES, best_connected
from memdash.report.questions import question_title
from memdash.report.style import shorten
from memdash.studies.graph_history import GraphHistory
from memdash.ui.kept import Kept
from memdash.ui.widgets import pick_scenario

QUESTION: Kept[int | None] = Kept("question", int | None, None, "page")  # by its turn
TURN: Kept[int | None] = Kept("turn", int | None, None, "page")
ENTITY: Kept[str | None] = Kept("entity", str | None, None, "page", private=True)
CARD: Kept[str | None] = Kept("card", str | None, None, "page", private=True)
HIDE_SUPERSEDED = Kept("hide_superseded", bool, False, "page")
_MOST = Kept("most", int, 0, "page")
_LABELLED: Kept[bool | None] = Kept("labelled", bool | None, None, "page")

NO_QUESTION = 0
_SIZES = (0, 10, 20, 35, 50, 100, MOST_ENTITIES)  # with 0, as many as can be read
_MOST_SEARCHED = 5_000  # a select box sends every option to the browser


def pick_conversation(scenarios: Sequence[Scenario]) -> Scenario:
    """One of the conversations; at first, the one whose question chains the most facts."""
    first = max(scenarios, key=lambda each: max(map(_hops, each.queries), default=0))
    ordered = sorted(scenarios, key=lambda each: each is not first)
    return pick_scenario(ordered, QUESTION, TURN, ENTITY, CARD)


def view_options(scenario: Scenario, protocol: str) -> tuple[int | None, bool]:
    """The most entities to draw, and whether to build the graph from the labelled facts."""
    has_triples = any(label.triple for label in scenario.labels)
    with st.popover("View", width="stretch"):
        most = st.select_slider(
            "Most entities drawn",
            _SIZES,
            format_func=lambda size: str(size or "Readable"),
            help="A larger graph shows the neighbourhood of the entity or question that you pick.",
            **_MOST.widget(_SIZES),
        )
        labelled = st.toggle(
            "Build from the labelled facts",
            disabled=not has_triples,
            help="The graph as it would be with perfect extraction. The article's protocol and "
            "the ceiling use it.",
            **_LABELLED.widget(instead=protocol == "article"),
        )
    return most or None, labelled and has_triples


def pick_question(questions: Sequence[Query]) -> Query | None:
    """A question or none; at first, the one that chains the most facts, if any chains two."""
    by_turn = {query.number: query for query in questions}
    longest = max(questions, key=_hops, default=None)
    first = longest.number if longest and _hops(longest) else NO_QUESTION

    def title(turn: int) -> str:
        if turn == NO_QUESTION:
            return "None: the whole graph" if by_turn else "This conversation has no questions"
        return f"{turn}. {shorten(question_title(by_turn[turn]), 120)}"

    def start_afresh() -> None:
        for each in (TURN, ENTITY, CARD):
            each.clear()

    turns = [NO_QUESTION, *by_turn]
    shown = QUESTION.widget(turns, instead=first, then=start_afresh)
    return by_turn.get(st.selectbox("Question", turns, format_func=title, **shown))


def pick_entity(history: GraphHistory) -> str | None:
    chosen = ENTITY.get(history.entities)
    names = list(
        dict.fromkeys((*best_connected(history)[:_MOST_SEARCHED], *filter(None, [chosen])))
    )
    shown = ENTITY.widget(names, then=lambda: CARD.set(ENTITY.get(names)))
    name: str | None = st.selectbox(
        "Find an entity", names, None, masked, placeholder="Type a name", **shown
    )
    return name


def chosen_turn(scenario: Scenario, query: Query | None) -> int:
    """The slider's turn. Until it is moved, that is the question's, or else the last."""
    last = len(scenario.entries)
    # A hindsight test has no turn of its own: the memory has seen those before its messages.
    asked = max(query.asked_at - query.hindsight, 1) if query else last
    return TURN.get(range(1, last + 1)) or min(asked, last)


def _hops(query: Query) -> int:
    """How many facts a join is labelled as needing. Any other question counts as 0."""
    return len(query.required_fact_ids) if query.query_type == "join" else 0
