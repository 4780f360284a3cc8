"""Making a test of a question that was just asked."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import streamlit as st

from memdash.conversation.edit import ANSWER_SEPARATOR, Question, edited
from memdash.conversation.model import Scenario
from memdash.core import Turn
from memdash.masking import masked, unmasked
from memdash.report.style import excerpt
from memdash.retrieval.turns import TurnIndex
from memdash.scoring.evidence import Evidence
from memdash.text import sentences
from memdash.ui import frame, state, widgets
from memdash.ui.cache import cached
from memdash.ui.labelling import changes

TAB = state.Kept("ask tab", str, "")  # the one that is open on the page, for each conversation
HINDSIGHT, ASK, SUGGESTED, EDIT = "Hindsight tests", "Ask", "Suggested questions", "Edit tests"
ANSWER_HELP = (
    f"In the conversation's own words. Join values that are all needed with {ANSWER_SEPARATOR}. "
    "An answer that its evidence doesn't spell out is scored for evidence only."
)
QUOTE_HELP = (
    "The words of the turn that a memory must send. With no quote that is the whole turn or, in a "
    "long turn, the sentence that spells out the answer."
)
_DISCARDS = "drafts discarded"  # in the keys of the ticks, so that a discarded one goes
_CANDIDATES = 6
_SHORTEST_QUOTED = 80  # characters; a shorter turn is its own quote
_MOST_SENTENCES = 300


class Draft:
    """All that is typed and ticked for a test of one conversation, in one browser tab."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.question = state.Kept[str | None]("question", str | None, None).of(scenario)
        self.after = state.Kept[int | None]("after", int | None, None).of(scenario)
        self.answer = state.Kept("answer", str, "").of(scenario)
        self.search = state.Kept("evidence search", str, "").of(scenario)
        self.unanswerable = state.Kept("unanswerable", bool, False).of(scenario)
        # A new test renumbers what follows it, so these two go by a turn's place among turns.
        self.turns_before = state.Kept("turns before", int, 0).of(scenario)
        self.ticks = state.Kept[dict[int, str]]("evidence", dict[int, str], {}).of(scenario)

    @property
    def labels(self) -> tuple[state.Kept[Any], ...]:
        """The parts that a saved test uses up. The question and its turn stay on screen."""
        return self.answer, self.search, self.unanswerable, self.ticks

    def discard(self) -> None:
        parts: list[state.Kept[Any]] = [self.question, self.after, self.turns_before, *self.labels]
        for part in parts:
            part.clear()
        st.session_state[_DISCARDS] = st.session_state.get(_DISCARDS, 0) + 1


def ask(draft: Draft, example: str) -> tuple[str, int]:
    """Draws the boxes for a question and for the turn after which it is asked."""
    turns, last = draft.scenario.turns, len(draft.scenario.entries)

    def turns_before() -> int:
        return bisect_right(turns, draft.after.get() or 0, key=lambda turn: turn.number)

    if (place := draft.turns_before.get()) and place != turns_before():
        draft.after.set(turns[place - 1].number)
    left, right = st.columns([7, 2])
    question = left.text_input("Question", **draft.question.widget(instead=masked(example)))
    follow = draft.after.widget(
        range(1, last + 1), instead=last, then=lambda: draft.turns_before.set(turns_before())
    )
    return unmasked(question.strip()), right.number_input("Ask after turn", 1, last, **follow)


def make_test(draft: Draft, text: str, after: int) -> None:
    """Asks for the answer and the evidence. They stay when the question is reworded."""
    scenario, is_unanswerable = draft.scenario, draft.unanswerable.get()
    left, right = st.columns(2)
    answer = left.text_input(
        "Right answer",
        help=ANSWER_HELP,
        disabled=is_unanswerable,
        live=True,
        **draft.answer.widget(),
    )
    search = right.text_input(
        "Find evidence",
        placeholder="Other words, or a turn such as #12",
        disabled=is_unanswerable,
        **draft.search.widget(),
    )
    question = Question(text, after, unanswerable=True)
    if not is_unanswerable:
        answer = unmasked(answer)
        quotes = _tick(draft, (search,) if search else (answer, text), after)
        marked = tuple(filter(None, quotes.values()))
        question = Question(text, after, tuple(quotes), answer, quotes=marked)
    ready = None
    if question.evidence or question.unanswerable:
        with frame.errors_as_messages():
            ready = edited(scenario, [question])
            _warn_if_too_long(ready, after + 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save as a test", type="primary", disabled=not ready)
        st.button("Discard", "discard-test", type="tertiary", on_click=draft.discard)
        st.checkbox("The conversation doesn't answer this", **draft.unanswerable.widget())
    if save and ready and state.once("save-test"):
        with frame.errors_as_messages():
            changes.keep([ready], f"Saved as a test, at turn {after + 1}.", draft.labels)


def _warn_if_too_long(scenario: Scenario, number: int) -> None:
    query = next(each for each in scenario.queries if each.number == number)
    needed, budget = Evidence(query, scenario).tokens, state.current_spec().budget
    if needed > budget:
        st.warning(
            f"This evidence is about {needed:,} tokens long, so only full history can send it "
            f"whole. Mark a quote, or raise the budget of {budget:,} in the sidebar."
        )


def _tick(draft: Draft, sought: Sequence[str], after: int) -> dict[int, str]:
    """The number of each ticked turn, with its quote or an empty string."""
    scenario, ticks = draft.scenario, draft.ticks
    index = cached(("turns", scenario.digest), lambda _: TurnIndex(scenario.turns), "Indexing")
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
            key = f"{scenario.digest}-{st.session_state.get(_DISCARDS)}-{place}"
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
        masked,
        key=key,
        help=QUOTE_HELP,
        placeholder="Optional: pick a sentence, or paste the words",
        accept_new_options=True,
    )
    return unmasked(quote or "").strip()
