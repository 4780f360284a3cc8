"""Slow results, kept for the next page and the next visitor.

Streamlit's own caches replay whatever was drawn inside them, so they cannot show progress.
Behind this one, sweeps are kept on disk in the visitor's name.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from memdash.core import Progress
from memdash.sweep.cache import caching
from memdash.ui import warm_up
from memdash.ui.tab import current_tab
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
    slot = st.empty()  # also on a hit, or else what follows would move and lose its state
    with _lock:
        if key in _results:
            return _results[key]
    try:
        with slot.container(), progress(doing) as report, caching(current_tab().workspace.owner):
            warm_up.start_plotly()
            result = compute(report)
    finally:
        slot.empty()
    with _lock:
        _results[key] = result
    return result
