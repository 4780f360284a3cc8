"""Keeping a change to a conversation's tests, so that it can be undone."""

from collections.abc import Iterable, Sequence
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.questions.hindsight import gets_hindsight
from memdash.ui import state

_CHANGED = "labelling-changed"


def keep(
    changes: Sequence[tuple[Scenario, Scenario]], done: str, drafts: Iterable[state.Kept[Any]] = ()
) -> None:
    """Replaces each conversation by its edited form, clears the drafts behind it, and reruns."""
    setting = state.current_spec().hindsight
    with state.undoable(done):
        for before, after in changes:
            state.replace_scenario(after)
            # A log's first written question must not cost it the tests that it had.
            if gets_hindsight(before, setting) and not gets_hindsight(after, setting):
                state.use_hindsight()
        for draft in drafts:
            draft.clear()
    st.session_state[_CHANGED] = [after.digest for _, after in changes]
    st.rerun()


def was_just_changed(scenario: Scenario) -> bool:
    return scenario.digest in st.session_state.get(_CHANGED, ())


def forget_change() -> None:
    st.session_state.pop(_CHANGED, None)
