"""Reviewing a log's hindsight tests, and dropping those that are no real use of memory."""

from dataclasses import replace

import streamlit as st

from memdash.conversation.model import Query, Scenario
from memdash.conversation.needs import places
from memdash.english.counts import counted
from memdash.masking import masked
from memdash.questions.hindsight import REPLY_VALUE, TOOL_ARGUMENT, gets_hindsight, hindsight_tests
from memdash.report.findings import NECESSARY_NOT_SUFFICIENT
from memdash.report.style import shorten
from memdash.report.tables import values_text
from memdash.scoring.summary import TYPE_MEANINGS
from memdash.ui import frame, state
from memdash.ui.cache import cached
from memdash.ui.labelling import changes
from memdash.ui.labelling.drafts import DraftTable, Row

_BEFORE_A_VALUE = 12  # characters
_LONGEST_CELL = 300
_TYPE_HELP = "\n".join(f"- **{n}**: {TYPE_MEANINGS[n]}" for n in (TOOL_ARGUMENT, REPLY_VALUE))


def tests_of(scenario: Scenario) -> tuple[Query, ...]:
    """Every hindsight test that the conversation could have, dropped ones too."""
    return cached(
        ("hindsight", scenario.digest), lambda _: hindsight_tests(scenario), "Reading the log"
    )


def review(scenario: Scenario) -> None:
    tests = {str(place): test for place, test in enumerate(tests_of(scenario))}
    if not tests:
        st.info(
            "No hindsight tests here. One is made whenever an agent's turn uses an id, a path, an "
            "address, an amount or a symbol from before the message that it is answering."
        )
        return
    table = DraftTable("hindsight", scenario, {n: _row(t, scenario) for n, t in tests.items()})
    dropped = {tests[name].number for name, row in table.edited().items() if not row["Keep"]}
    before = {test.number for test in tests.values()}.intersection(scenario.dropped_tests)
    with st.container(horizontal=True, vertical_alignment="center"):
        _opt_in_button(scenario)
        save = st.button("Save changes", "save-hindsight", disabled=dropped == before)
        table.discard_button()
        st.caption("Untick any test whose values the agent did not need to remember.")
    if save and state.once("save-hindsight"):
        done = f"Tests dropped: {len(dropped - before)}. Restored: {len(before - dropped)}."
        with frame.errors_as_messages():
            changes.keep(
                [replace(scenario, dropped_tests=tuple(sorted(dropped)))], done, [table.draft]
            )
    table.draw(
        disabled=[column for column in table.rows["0"] if column != "Keep"],
        column_config={
            "Type": st.column_config.TextColumn(help=_TYPE_HELP),
            **{name: st.column_config.TextColumn(width=200) for name in ("Needs", "Used in")},
            "Stood in": st.column_config.TextColumn(width=200),
        },
    )
    st.caption(NECESSARY_NOT_SUFFICIENT)


def _opt_in_button(scenario: Scenario) -> None:
    """A chat with no tool calls gets its tests on request. No other conversation is affected."""
    if state.current_spec().hindsight is False:
        st.caption("Hindsight tests are switched off in the sidebar, under Advanced.")
    elif state.current_spec().hindsight is None and not any(turn.calls for turn in scenario.turns):
        wanted = not scenario.wants_hindsight
        label = "Score these tests too" if wanted else "Stop scoring these tests"
        if st.button(label, type="primary" if wanted else "secondary") and state.once("opt in"):
            done = f"Switched its hindsight tests {'on' if wanted else 'off'}."
            with frame.errors_as_messages():
                changes.keep([replace(scenario, wants_hindsight=wanted)], done)


def summary(scenario: Scenario) -> str:
    """How many hindsight tests a conversation is scored on, in words. Empty if none."""
    if not gets_hindsight(scenario, state.current_spec().hindsight):
        return ""
    kept = {test.number for test in tests_of(scenario)}.difference(scenario.dropped_tests)
    return counted(len(kept), "hindsight test")


def _row(test: Query, scenario: Scenario) -> Row:
    oldest, value = min(zip(test.stood_in, test.needs, strict=True))
    turns = scenario.turn_by_number
    return {
        "Keep": test.number not in scenario.dropped_tests,
        "Turn": test.number,
        "Type": test.query_type,
        "Needs": values_text(test.needs),
        "Used in": _from(value, turns[test.number].body),
        "Stood in": f"Turn {oldest}: {_from(value, turns[oldest].body)}",
        "Tokens back": test.distance,
    }


def _from(value: str, text: str) -> str:
    """The text from just before the value."""
    value, text = masked((value, text))
    start = max(next(places(text, value), (0, 0))[0] - _BEFORE_A_VALUE, 0)
    return "…" * bool(start) + shorten(text[start : start + _LONGEST_CELL], _LONGEST_CELL)
