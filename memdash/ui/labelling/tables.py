"""Making tests: from a question just asked, from suggestions, and in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from memdash.bench.evidence import evidence_tokens
from memdash.report.style import excerpt
from memdash.scenario.edit import ANSWER_SEPARATOR, Question, as_written, edited, turn_numbers
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import counted
from memdash.scenario.search import TurnIndex
from memdash.scenario.suggest import suggested_questions
from memdash.ui import frame, state, widgets
from memdash.ui.cache import cached

_CANDIDATES = 6
_SUGGESTIONS_EACH = 15
_CONVERSATIONS_AT_ONCE = 20
_ANSWER_HELP = (
    f"In the conversation's own words. Join values that are all needed with {ANSWER_SEPARATOR}. "
    "An answer that its evidence doesn't spell out is scored for evidence only."
)
_NOTICE = "labelling-notice"


def notice(scenario: Scenario) -> None:
    """Confirm the last change, after the rerun that it caused."""
    sentence, digests = st.session_state.get(_NOTICE, ("", ()))
    if scenario.digest in digests:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(sentence, icon=":material/check_circle:")
            if st.button("See the comparison", type="primary"):
                del st.session_state[_NOTICE]
                st.switch_page("pages/overview.py")


def suggestions_for(scenario: Scenario) -> list[Question]:
    return cached(
        ("suggestions", scenario.digest),
        lambda _: suggested_questions(scenario, _SUGGESTIONS_EACH),
        "Looking for questions",
    )


def make_test(scenario: Scenario, text: str, after: int) -> None:
    """The answer and the evidence for the question that was just asked."""
    key = f"{scenario.digest}-{text}"
    left, right = st.columns(2)
    unanswerable = st.session_state.get(f"unanswerable-{key}", False)
    answer = left.text_input(
        "Right answer", key=f"answer-{key}", help=_ANSWER_HELP, disabled=unanswerable
    )
    search = right.text_input(
        "Find evidence",
        key=f"search-{key}",
        placeholder="Other words, or a turn such as #12",
        disabled=unanswerable,
    )
    sought = (search,) if search else (answer, text)
    evidence = () if unanswerable else _tick(scenario, sought, after, key)
    needed, budget = evidence_tokens(scenario, evidence), state.current_spec().budget
    if needed > budget:
        st.warning(
            f"This evidence is about {needed:,} tokens long, so only full history can send it "
            f"whole. Raise the budget of {budget:,} in the sidebar."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save as a test", type="primary", disabled=not (evidence or unanswerable))
        st.checkbox("The conversation doesn't answer this", key=f"unanswerable-{key}")
    if save:
        question = Question(text, after, evidence, "" if unanswerable else answer, unanswerable)
        with frame.errors_as_messages():
            _keep([edited(scenario, [question])], f"Saved as a test, at turn {after + 1}.")


def _tick(scenario: Scenario, sought: Sequence[str], after: int, key: str) -> tuple[int, ...]:
    index = cached(("turn index", scenario.digest), lambda _: TurnIndex(scenario), "Indexing")
    # A ticked turn stays in the list when the search moves on.
    ticked = st.session_state.get(f"ticked-{key}", ())
    found = {turn.number for turn in index.find(" ".join(sought), after, _CANDIDATES)}
    numbers = sorted(found | {number for number in ticked if number <= after})
    st.caption(
        "Tick every turn that the answer needs."
        if numbers
        else "No turn so far has these words. Search for others, or for a turn such as #12."
    )
    with st.container(gap=None):
        ticked = tuple(
            number
            for number in numbers
            if st.checkbox(
                f"**{number}** "
                + widgets.escape(excerpt(scenario.turn_by_number[number].line, sought, 260)),
                key=f"evidence-{key}-{number}",
            )
        )
    st.session_state[f"ticked-{key}"] = ticked
    return ticked


def review_suggestions(scenario: Scenario, selected: Sequence[Scenario]) -> None:
    """Suggested questions in a table, to edit and accept."""
    others = [each for each in selected if each is not scenario and not each.queries]
    others = others[: _CONVERSATIONS_AT_ONCE - 1]
    label = f"Also for {counted(len(others), 'other conversation')} with no questions"
    scenarios = [scenario, *others] if others and st.toggle(label, True) else [scenario]
    offered = [(each, question) for each in scenarios for question in suggestions_for(each)]
    if not offered:
        st.info(
            "Nothing to suggest: no further statement here holds a name, a figure or a date. "
            "Type a question in the Ask tab."
        )
        return
    button = st.container(horizontal=True, vertical_alignment="center")
    accept = button.container(width="content")
    all_ticked = button.toggle("Tick all", True)
    rows: list[dict[str, Any]] = st.data_editor(
        [
            {
                "Accept": all_ticked,
                "Question": question.text,
                "Answer": question.answer,
                "Turn": question.evidence[0],
                "Evidence": excerpt(
                    each.turn_by_number[question.evidence[0]].line,
                    (question.answer, question.text),
                    260,
                ),
                **({"Conversation": each.name} if len(scenarios) > 1 else {}),
            }
            for each, question in offered
        ],
        key=f"suggestions-{all_ticked}-{hash(tuple(each.digest for each in scenarios))}",
        disabled=("Turn", "Evidence", "Conversation"),
        column_config={
            "Question": st.column_config.TextColumn(width=340, required=True),
            "Evidence": st.column_config.TextColumn(width=340),
        },
    )
    accepted: dict[str, list[Question]] = {}
    for (each, question), row in zip(offered, rows, strict=True):
        if row["Accept"]:
            revised = replace(question, text=row["Question"] or "", answer=row["Answer"] or "")
            accepted.setdefault(each.name, []).append(revised)
    total = counted(sum(map(len, accepted.values())), "question")
    if accept.button(f"Accept {total}", key="accept", type="primary", disabled=not accepted):
        with frame.errors_as_messages():
            changed = [edited(s, accepted[s.name]) for s in scenarios if s.name in accepted]
            _keep(changed, f"Added {total}, marked as suggested in the results.")
    button.caption("Untick any whose answer changes later. Their wording favours keyword search.")


def edit_tests(scenario: Scenario) -> None:
    """The conversation's questions in a table, to change and delete."""
    if not scenario.queries:
        st.info("No tests yet. Accept some suggestions, or ask a question and save it.")
        return
    written = {query.number: as_written(query, scenario) for query in scenario.queries}
    button = st.container(horizontal=True, vertical_alignment="center")
    before = [_row(question) for question in written.values()]
    rows = st.data_editor(
        before,
        key=f"tests-{scenario.digest}",
        disabled=("Suggested",),
        column_config={
            "Question": st.column_config.TextColumn(width=290, required=True),
            "Answer": st.column_config.TextColumn(width=130, help=_ANSWER_HELP),
            "Evidence": st.column_config.TextColumn(width=80, help="Turn numbers, such as 3, 17"),
            "After turn": st.column_config.NumberColumn(min_value=0, step=1, required=True),
            "Type": st.column_config.TextColumn(help="Any label. Clear it to have it computed."),
        },
    )
    touched = {n: new for n, old, new in zip(written, before, rows, strict=True) if new != old}
    if button.button("Save changes", type="primary", disabled=not touched):
        with frame.errors_as_messages():
            changed = {number: _question(row) for number, row in touched.items()}
            deleted = sum(question is None for question in changed.values())
            summary = f"Tests changed: {len(changed) - deleted}. Deleted: {deleted}."
            _keep([edited(scenario, changed=changed)], summary)
    button.caption("Double-click a cell to edit it. A test counts as a turn, so later turns move.")


def _row(question: Question) -> dict[str, Any]:
    return {
        "Delete": False,
        "Question": question.text,
        "Answer": question.answer,
        "Evidence": ", ".join(map(str, question.evidence)),
        "After turn": question.after,
        "Type": question.query_type,
        "Unanswerable": question.unanswerable,
        "Suggested": question.suggested,
    }


def _question(row: Mapping[str, Any]) -> Question | None:
    if row["Delete"]:
        return None
    return Question(
        text=row["Question"] or "",
        after=int(row["After turn"] or 0),
        evidence=turn_numbers(row["Evidence"] or ""),
        answer=row["Answer"] or "",
        unanswerable=bool(row["Unanswerable"]),
        query_type=row["Type"] or "",
        suggested=row["Suggested"],
    )


def _keep(scenarios: Sequence[Scenario], sentence: str) -> None:
    for scenario in scenarios:
        state.replace_scenario(scenario)
    st.session_state[_NOTICE] = sentence, [scenario.digest for scenario in scenarios]
