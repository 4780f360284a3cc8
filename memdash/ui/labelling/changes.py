"""Keeping a change to a conversation's tests, so that it can be undone."""

from collections.abc import Iterable, Sequence
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.ui import state

_CHANGED = "labelling-changed"


def keep(edited: Sequence[Scenario], done: str, drafts: Iterable[state.Kept[Any]] = ()) -> None:
    """Stores the edited conversations, clears the drafts behind them, and reruns."""
    with state.undoable(done):
        for scenario in edited:
            state.replace_scenario(scenario)
        for draft in drafts:
            draft.clear()
    st.session_state[_CHANGED] = [scenario.digest for scenario in edited]
    st.rerun()


def was_just_changed(scenario: Scenario) -> bool:
    return scenario.digest in st.session_state.get(_CHANGED, ())


def forget_change() -> None:
    st.session_state.pop(_CHANGED, None)
