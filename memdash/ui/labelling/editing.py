"""A conversation's written questions in a table, to change and delete."""

from collections import Counter

import streamlit as st

from memdash.conversation.edit import ANSWER_SEPARATOR, Question, as_written, edited, turn_numbers
from memdash.conversation.model import Query, Scenario
from memdash.scoring.summary import TYPE_MEANINGS
from memdash.ui import frame, state
from memdash.ui.labelling import changes
from memdash.ui.labelling.asking import ANSWER_HELP, QUOTE_HELP
from memdash.ui.labelling.drafts import DraftTable, Row

_TYPE_HELP = "Any label. Clear it to have it computed.\n" + "".join(
    f"\n- **{name}**: {meaning}" for name, meaning in TYPE_MEANINGS.items()
)


def edit_tests(scenario: Scenario) -> None:
    if not scenario.queries:
        st.info("No tests yet to edit. Accept some suggestions, or ask a question and save it.")
        return
    queries = _by_name(scenario)
    written = {name: as_written(query, scenario) for name, query in queries.items()}
    table = DraftTable("tests", scenario, {n: _row(each) for n, each in written.items()})
    touched = {name: row for name, row in table.edited().items() if row != table.rows[name]}
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save changes", type="primary", disabled=not touched)
        table.discard_button()
        st.caption("Double-click a cell to edit it. A test counts as a turn, so later turns move.")
    if save and state.once("save-tests"):
        with frame.errors_as_messages():
            changed = {queries[n].number: _question(row, written[n]) for n, row in touched.items()}
            deleted = sum(question is None for question in changed.values())
            done = f"Tests changed: {len(changed) - deleted}. Deleted: {deleted}."
            changes.keep([edited(scenario, changed=changed)], done, [table.draft])
    table.draw(
        disabled=("Suggested",),
        column_config={
            "Question": st.column_config.TextColumn(width=290, required=True),
            "Answer": st.column_config.TextColumn(width=130, help=ANSWER_HELP),
            "Evidence": st.column_config.TextColumn(width=80, help="Turn numbers, such as 3, 17"),
            "Quote": st.column_config.TextColumn(
                width=110, help=f"{QUOTE_HELP} Join quotes of several turns with{ANSWER_SEPARATOR}."
            ),
            "After turn": st.column_config.NumberColumn(min_value=0, step=1, required=True),
            "Type": st.column_config.TextColumn(help=_TYPE_HELP),
        },
    )


def _by_name(scenario: Scenario) -> dict[str, Query]:
    seen: Counter[str] = Counter()
    queries = {}
    for query in scenario.queries:
        seen[query.text] += 1
        queries[f"{seen[query.text]} {query.text}"] = query
    return queries


def _row(question: Question) -> Row:
    return {
        "Delete": False,
        "Question": question.text,
        "Answer": question.answer,
        "Evidence": ", ".join(map(str, question.evidence)),
        "Quote": ANSWER_SEPARATOR.join(question.quotes),
        "After turn": question.after,
        "Type": question.query_type,
        "Unanswerable": question.unanswerable,
        "Suggested": question.suggested,
    }


def _question(row: Row, before: Question) -> Question | None:
    if row["Delete"]:
        return None
    quotes, typed = before.quotes, row["Quote"] or ""
    if typed != _row(before)["Quote"]:  # a quote from a table may itself hold the separator
        quotes = tuple(filter(None, map(str.strip, typed.split(ANSWER_SEPARATOR))))
    return Question(
        text=row["Question"] or "",
        after=int(row["After turn"] or 0),
        evidence=turn_numbers(row["Evidence"] or ""),
        answer=row["Answer"] or "",
        unanswerable=bool(row["Unanswerable"]),
        query_type=row["Type"] or "",
        suggested=row["Suggested"],
        quotes=quotes,
    )
