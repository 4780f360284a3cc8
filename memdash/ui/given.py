"""Values that the script gives the sidebar's widgets, upheld until the browser has them.

A click sends what every widget showed at that moment, so one made while a new value is on its way
would put the old one back. A hidden stamp travels with each value, and tells such a click apart.
"""

import uuid
from typing import Any

import streamlit as st

from memdash.ui.tab import current_tab


def give(key: str, value: Any) -> None:
    """Set a widget that this run has yet to draw, and that is drawn with `draw_stamp`."""
    current_tab().given[key] = uuid.uuid4().hex, value
    st.session_state[key] = value


def uphold() -> None:
    """Give again each value that the browser did not have when it asked for this run."""
    for key, (stamp, value) in current_tab().given.items():
        if st.session_state.get(_stamp_key(key), stamp) != stamp:
            st.session_state[key] = value


def draw_stamp(key: str) -> None:
    """Call it just before the widget is drawn, so that the browser gets both together."""
    # On every run, since the browser may skip the one that first sent it. Nobody types here.
    st.session_state[_stamp_key(key)], _ = current_tab().given.get(key, ("", None))
    st.text_input("Stamp", key=_stamp_key(key))


def _stamp_key(key: str) -> str:
    return f"stamp_{key}"  # style.css hides widgets by this prefix
