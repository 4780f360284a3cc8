"""What the server and the browser must load before a first page, set going at the same time."""

import gc
import threading
from functools import cache
from importlib import import_module

import streamlit as st

_lock = threading.Lock()


def start_plotly() -> None:
    """Draws a hidden, empty chart, once a visit, so that the browser loads Plotly early."""
    if not st.session_state.get("plotly_loaded"):
        st.session_state["plotly_loaded"] = True
        with _lock:
            st.container(key="hidden-chart").plotly_chart({"data": [{"type": "bar"}]})


def import_libraries() -> None:
    """A page must wait for this: Plotly fails on a pandas that another thread has half imported."""
    with _lock:
        _import_and_freeze()


@cache
def _import_and_freeze() -> None:
    for module in ("pandas", "memdash.ui.rerun", "memdash.ui.sidebar"):
        import_module(module)
    gc.freeze()  # they live as long as the server, so no collection after a rerun need walk them
