"""Import the slow libraries while the browser is still loading, not after it."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

_MODULES = ("pandas", "memdash.api", "memdash.memories.search.rag", "memdash.memories.graph")
_lock = threading.Lock()


def finish() -> None:
    """Return once all are imported. A page must wait for this: Plotly fails on a pandas that
    another thread has only half imported."""
    with _lock:
        for module in _MODULES:
            import_module(module)


@asynccontextmanager
async def in_background(_app: object) -> AsyncIterator[None]:
    """The server's lifespan."""
    threading.Thread(target=_finish_and_freeze, daemon=True).start()
    yield


def _finish_and_freeze() -> None:
    # Libraries live as long as the server, so the collector need never walk them: not while they
    # load, and not after every rerun.
    gc.disable()
    try:
        finish()
    finally:
        gc.freeze()
        gc.enable()
