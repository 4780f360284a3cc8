"""What the server and the browser must load before a first page, set going at the same time."""

import gc
import threading
from functools import cache
from importlib import import_module

import streamlit as st

# With no axes, since it may arrive before the style sheet that hides it.
_BLANK = {"data": [{"type": "bar"}], "layout": {f"{a}axis": {"visible": False} for a in "xy"}}
_lock = threading.Lock()


def load(is_overview: bool) -> None:
    """Every page waits for this. Plotly fails on a pandas that another thread has half imported,
    and two threads that enter one package by different modules can deadlock."""
    slot = st.empty()
    if is_overview and not _import_and_freeze.cache_info().currsize:
        with slot:
            start_plotly()
    with _lock:
        _import_and_freeze()
    slot.empty()


def start_plotly() -> None:
    """Draws a hidden, empty chart, once a visit, so that the browser loads Plotly early."""
    if not st.session_state.get("plotly_loaded"):
        st.session_state["plotly_loaded"] = True
        with _lock:
            st.container(key="hidden-chart").plotly_chart(_BLANK)


@cache
def _import_and_freeze() -> None:
    import_module("memdash.ui.rerun")
    import_module("memdash.ui.sidebar")
    gc.freeze()  # they live as long as the server, so no collection after a rerun need walk them
