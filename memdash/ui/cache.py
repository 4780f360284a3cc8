"""Slow results, kept for the next page and the next visitor.

Streamlit's own caches replay whatever was drawn inside them, so they cannot show progress.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from memdash.core import Progress
from memdash.ui.widgets import progress

Result = TypeVar("Result")

_results: LRUCache[Hashable, Any] = LRUCache(48)
_lock = threading.Lock()


def cached(key: Hashable, compute: Callable[[Progress], Result], doing: str) -> Result:
    """`compute(progress)`, run under a progress bar unless its result is still at hand.

    Visitors share this cache, so the key must hold all that the result depends on, with each
    conversation as its `digest`: then only someone who has a conversation can name its results.
    Don't change what comes back.
    """
    with _lock:
        if key in _results:
            return _results[key]
    with progress(doing) as report, _loading_plotly():
        result = compute(report)
    with _lock:
        _results[key] = result
    return result


@contextmanager
def _loading_plotly() -> Iterator[None]:
    """A hidden, empty chart, so that the browser loads Plotly during a visitor's first wait."""
    slot = st.empty()
    if not st.session_state.get("plotly_loaded"):
        st.session_state["plotly_loaded"] = True
        slot.container(key="hidden-chart").plotly_chart({"data": [{"type": "bar"}]})
    try:
        yield
    finally:
        slot.empty()
