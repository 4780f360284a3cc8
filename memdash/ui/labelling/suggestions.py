"""Suggested questions in a table, to edit and accept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memdash.conversation.edit import Question, edited
from memdash.conversation.model import Scenario
from memdash.english.counts import counted
from memdash.questions.suggest import suggested_questions
from memdash.report.style import excerpt
from memdash.ui import frame, state
from memdash.ui.cache import cached
from memdash.ui.labelling import changes
from memdash.ui.labelling.drafts import DraftTable, Row

_SUGGESTIONS_EACH = 15
_CONVERSATIONS_AT_ONCE = 20


def suggestions_for(scenario: Scenario) -> list[Question]:
    return cached(
        ("suggestions", scenario.digest),
        lambda _: suggested_questions(scenario, _SUGGESTIONS_EACH),
        "Looking for questions",
    )


def review(scenario: Scenario, selected: Sequence[Scenario]) -> None:
    """Offers questions for this conversation, and for selected ones that have none."""
    if changes.was_just_changed(scenario):
        # New suggestions under the same button would be accepted unseen by a double click.
        st.caption("The tests have just changed. See the comparison, or look for more questions.")
        st.button("Suggest more", on_click=changes.forget_change)
        return
    others = [each for each in selected if each is not scenario and not each.queries]
    others = others[: _CONVERSATIONS_AT_ONCE - 1]
    label = f"Also for {counted(len(others), 'other conversation')} with no questions"
    also = state.Kept("suggest for others", bool, True).of(scenario)
    scenarios = [scenario, *others] if others and st.toggle(label, **also.widget()) else [scenario]
    offered = {
        f"{each.name}\n{question.text}\n{question.answer}": (each, question)
        for each in scenarios
        for question in suggestions_for(each)
    }
    if not offered:
        st.info(
            "Nothing to suggest: no further statement here holds a name, a figure or a date. "
            "Type a question in the Ask tab."
        )
        return
    rows = {name: _row(*each, named=len(scenarios) > 1) for name, each in offered.items()}
    table = DraftTable("suggestions", scenario, rows)
    accepted: defaultdict[str, list[Question]] = defaultdict(list)
    for name, row in table.edited().items():
        if row["Accept"]:
            each, question = offered[name]
            revised = replace(question, text=row["Question"] or "", answer=row["Answer"] or "")
            accepted[each.name].append(revised)
    count = sum(map(len, accepted.values()))
    total, some_unticked = counted(count, "question"), count < len(offered)
    with st.container(horizontal=True, vertical_alignment="center"):
        accept = st.button(f"Accept {total}", key="accept", type="primary", disabled=not count)
        tick = "Tick all" if some_unticked else "Untick all"
        st.button(tick, on_click=table.fill, args=("Accept", some_unticked))
        table.discard_button()
        st.caption("Untick any whose answer changes later. Their wording favours keyword search.")
    if accept and state.once("accept"):
        with frame.errors_as_messages():
            changed = [edited(s, accepted[s.name]) for s in scenarios if s.name in accepted]
            changes.keep(changed, f"Added {total}, marked as suggested.", [table.draft])
    table.draw(
        disabled=("Turn", "Evidence", "Conversation"),
        column_config={
            "Question": st.column_config.TextColumn(width=340, required=True),
            "Evidence": st.column_config.TextColumn(width=340),
        },
    )


def _row(scenario: Scenario, question: Question, named: bool) -> Row:
    (turn,) = question.evidence
    line = scenario.turn_by_number[turn].line
    return {
        "Accept": True,
        "Question": question.text,
        "Answer": question.answer,
        "Turn": turn,
        "Evidence": excerpt(line, (question.answer, question.text), 260),
        **({"Conversation": scenario.name} if named else {}),
    }
