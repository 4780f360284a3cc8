"""The dashboard's first results, worked out on another core while the server and the browser load.

They are for the bundled chats under the default settings. Nothing is kept between launches.
"""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from threading import Thread
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the server must not wait for these
    from memdash.conversation.model import Scenario
    from memdash.replay.spec import Spec

_STEPS = ("evidence", "answers", "ladder", "requests")
_NICENESS = 10  # on few cores, the browser's drawing goes first
_results: dict[str, Future[bytes]] = {}


def begin() -> None:
    """Call it before any thread starts, since the new process may be a fork of this one."""
    receiver, sender = Pipe(duplex=False)
    Process(target=_send, args=(receiver, sender), daemon=True).start()
    sender.close()
    _results.update({step: Future() for step in _STEPS})
    Thread(target=_receive, args=(receiver, list(_results.values())), daemon=True).start()


def result(step: str, scenarios: Sequence[Scenario], spec: Spec) -> Any:
    """Waits for one of the steps, if it was begun for just these. Otherwise None."""
    if step in _results and (tuple(scenarios), spec) == _defaults():
        # Only now, since it imports modules: two threads that import at once can deadlock.
        return pickle.loads(_results[step].result())
    return None


def _defaults() -> tuple[tuple[Scenario, ...], Spec]:
    from memdash.conversation.bundled import bundled_scenarios
    from memdash.replay.spec import Spec

    return bundled_scenarios(), Spec()


def _send(receiver: Connection, sender: Connection) -> None:
    receiver.close()  # or else a server that was killed would leave this process waiting
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which ends this too
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    from memdash.api import run_for_evidence, with_answers
    from memdash.core import no_progress
    from memdash.cost.pricing import Pricing
    from memdash.cost.requests import request_logs
    from memdash.studies.ladder import climb

    with suppress(BrokenPipeError):
        sender.send(run := run_for_evidence(*_defaults()))
        sender.send(run := with_answers(run))
        sender.send(climb(run))
        sender.send(request_logs(*_defaults(), Pricing(), no_progress))


def _receive(receiver: Connection, results: list[Future[bytes]]) -> None:
    with receiver:
        for each in results:
            try:
                each.set_result(receiver.recv_bytes())
            except (EOFError, OSError):  # it died, so the page does the work and shows any error
                each.set_result(pickle.dumps(None))
