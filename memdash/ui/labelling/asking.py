"""Making a test of a question that was just asked."""

from collections.abc import Sequence

import streamlit as st

from memdash.conversation.edit import ANSWER_SEPARATOR, Question, edited
from memdash.conversation.model import Scenario
from memdash.conversation.search import TurnIndex
from memdash.core import Turn
from memdash.report.style import excerpt
from memdash.scoring.evidence import Evidence
from memdash.text import sentences
from memdash.ui import frame, state, widgets
from memdash.ui.cache import cached
from memdash.ui.labelling import changes

ANSWER_HELP = (
    f"In the conversation's own words. Join values that are all needed with {ANSWER_SEPARATOR}. "
    "An answer that its evidence doesn't spell out is scored for evidence only."
)
QUOTE_HELP = (
    "The words of the turn that a memory must send. With no quote that is the whole turn or, in a "
    "long turn, the sentence that spells out the answer."
)
_CANDIDATES = 6
_SHORTEST_QUOTED = 80  # characters; a shorter turn is its own quote
_MOST_SENTENCES = 300


def make_test(scenario: Scenario, text: str, after: int) -> None:
    """Asks for the answer and the evidence. They stay when the question is reworded."""
    answer = state.Kept("answer", str, "").of(scenario)
    unanswerable = state.Kept("unanswerable", bool, False).of(scenario)
    # Each ticked turn's quote, by the turn's place among turns, which a new test does not move.
    ticks = state.Kept[dict[int, str]]("evidence", dict[int, str], {}).of(scenario)
    left, right = st.columns(2)
    left.text_input(
        "Right answer", help=ANSWER_HELP, disabled=unanswerable.get(), live=True, **answer.widget()
    )
    search = right.text_input(
        "Find evidence",
        key=f"search-{scenario.name}",
        placeholder="Other words, or a turn such as #12",
        disabled=unanswerable.get(),
    )
    question = Question(text, after, unanswerable=True)
    if not unanswerable.get():
        quotes = _tick(scenario, (search,) if search else (answer.get(), text), after, ticks)
        marked = tuple(filter(None, quotes.values()))
        question = Question(text, after, tuple(quotes), answer.get(), quotes=marked)
    ready = None
    if question.evidence or question.unanswerable:
        with frame.errors_as_messages():
            ready = edited(scenario, [question])
            _warn_if_too_long(ready, after + 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save as a test", type="primary", disabled=not ready)
        st.checkbox("The conversation doesn't answer this", **unanswerable.widget())
    if save and ready and state.once("save-test"):
        with frame.errors_as_messages():
            done = f"Saved as a test, at turn {after + 1}."
            changes.keep([(scenario, ready)], done, (answer, unanswerable, ticks))


def _warn_if_too_long(scenario: Scenario, number: int) -> None:
    query = next(each for each in scenario.queries if each.number == number)
    needed, budget = Evidence(query, scenario).tokens, state.current_spec().budget
    if needed > budget:
        st.warning(
            f"This evidence is about {needed:,} tokens long, so only full history can send it "
            f"whole. Mark a quote, or raise the budget of {budget:,} in the sidebar."
        )


def _tick(
    scenario: Scenario, sought: Sequence[str], after: int, ticks: state.Kept[dict[int, str]]
) -> dict[int, str]:
    """The number of each ticked turn, with its quote or an empty string."""
    index = cached(("turn index", scenario.digest), lambda _: TurnIndex(scenario), "Indexing")
    found = {turn.number for turn in index.find(" ".join(sought), after, _CANDIDATES)}
    before, ticked = ticks.get(), {}
    # A ticked turn stays in the list when the search moves on.
    listed = {
        place: turn
        for place, turn in enumerate(scenario.turns)
        if turn.number <= after and (turn.number in found or place in before)
    }
    st.caption(
        "Tick every turn that the answer needs."
        if listed
        else "No turn so far has these words. Search for others, or for a turn such as #12."
    )
    with st.container(gap=None):
        for place, turn in listed.items():
            key = f"{scenario.digest}-{place}"
            text = f"**{turn.number}** {widgets.escape(excerpt(turn.line, sought, 260))}"
            if st.checkbox(text, place in before, key=f"evidence-{key}"):
                ticked[place] = _quote(turn, before.get(place, ""), f"quote-{key}")
    ticks.set({place: quote for place, quote in before.items() if place not in listed} | ticked)
    return {listed[place].number: quote for place, quote in ticked.items()}


def _quote(turn: Turn, kept: str, key: str) -> str:
    if len(turn.body) < _SHORTEST_QUOTED:
        return ""
    options = list(dict.fromkeys(filter(None, (*sentences(turn.body)[:_MOST_SENTENCES], kept))))
    quote = st.selectbox(
        f"Quote from turn {turn.number}",
        options,
        options.index(kept) if kept else None,
        key=key,
        help=QUOTE_HELP,
        placeholder="Optional: pick a sentence, or paste the words",
        accept_new_options=True,
    )
    return (quote or "").strip()
