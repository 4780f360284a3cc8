"""A time limit on each call into a plug-in, so that one that hangs cannot stop a run."""

import math
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing import TimeoutError as StillRunning
from multiprocessing.pool import ThreadPool
from typing import TypeVar
from weakref import finalize

from memdash.core import MemdashError

Result = TypeVar("Result")

VARIABLE = "MEMDASH_PLUGIN_TIMEOUT"
_DEFAULT_SECONDS = 60


class TimeUp(BaseException):
    """Not an Exception, which a plug-in's own retry loop would catch."""


class Deadline:
    """The main thread is interrupted by an alarm, so a script's plug-in stays on its own thread.

    No other thread can be. There the plug-in gets a thread of its own, which is left behind.
    """

    def __init__(self) -> None:
        self.seconds = _configured_seconds()
        self._thread: ThreadPool | None = None

    def call(self, work: Callable[[], Result]) -> Result:
        on_main = threading.current_thread() is threading.main_thread()
        if on_main and hasattr(signal, "setitimer") and not self._thread:
            return self._under_alarm(work)
        if not self._thread:
            self._thread = ThreadPool(1)
            finalize(self, self._thread.close)
        try:
            return self._thread.apply_async(work).get(self.seconds)
        except StillRunning:
            raise TimeUp from None

    def _under_alarm(self, work: Callable[[], Result]) -> Result:
        if signal.getitimer(signal.ITIMER_REAL)[0]:  # the caller has a time limit of its own
            return work()
        handler = signal.signal(signal.SIGALRM, _ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, self.seconds)
            return work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)


def _ring(*_: object) -> None:
    raise TimeUp


def _configured_seconds() -> float:
    text = os.environ.get(VARIABLE) or _DEFAULT_SECONDS
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise MemdashError(f'{VARIABLE} is "{text}". Use 1 to 86400 seconds.')
    return seconds
