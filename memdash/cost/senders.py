"""From the lines that a memory sends to the sizes of its requests. No text is kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memdash.conversation.exchanges import Exchange
from memdash.core import Snippet
from memdash.cost.as_run import Recorded
from memdash.cost.cache import Requests
from memdash.cost.sizes import LineSizes
from memdash.cost.traffic import Traffic
from memdash.replay.request import request_lines
from memdash.text import common_length

BASELINE = "history"


@dataclass(frozen=True, eq=False, kw_only=True)
class RequestLog:
    """What one memory sent in one conversation. It holds no price."""

    scenario: str
    session: str  # the same for an agent and its sub-agents
    memory: str
    requests: Requests
    upkeep: np.ndarray  # a row for each request: a model's input and output tokens
    context: np.ndarray  # the tokens of each request that the memory supplied
    error: str | None = None  # the memory raised, so the figures are not its own
    recorded: Recorded | None = None  # on full history's log, if the conversation has usage


class Recorder:
    """Takes one memory's context for every exchange of a conversation, in order."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._sizes = LineSizes(traffic.count_tokens)
        self._counted: list[tuple[int, int, int]] = []
        self._last_lines: dict[int, list[str]] = {}

    def add(self, exchange: Exchange, context: Sequence[Snippet]) -> None:
        """Note the request that sends `context`, in prompt order, and then the messages."""
        lines = request_lines(context, exchange.messages)
        tail = next((at for at, each in enumerate(context) if each.appended), None)
        stable = len(lines if tail is None else request_lines(context[:tail], ()))
        shared = common_length(lines, self._last_lines.get(exchange.agent, ()))
        self._last_lines[exchange.agent] = lines
        in_all, in_stable, in_shared = self._sizes.of_first(lines, (len(lines), stable, shared))
        self._counted.append((in_all, in_stable, in_shared))

    def log(self, memory: str, upkeep: np.ndarray | None = None) -> RequestLog:
        """The finished log. `upkeep` is what `estimate_upkeep` gives, if a model does that work."""
        traffic = self._traffic
        requests = traffic.sized(self._counted)
        so_far = np.zeros((len(requests), 2), dtype=np.int64)
        if upkeep is not None:
            so_far = upkeep[requests.turn]
            so_far[-1:] = upkeep[-1]  # the turns after the last request are written too
        return RequestLog(
            scenario=traffic.scenario.name,
            session=traffic.session,
            memory=memory,
            requests=requests,
            upkeep=np.diff(so_far, axis=0, prepend=0),
            context=requests.body - traffic.message_tokens,
        )


def history_log(traffic: Traffic) -> RequestLog:
    """Full history's log, from running totals: writing each prompt out takes quadratic time."""
    return RequestLog(
        scenario=traffic.scenario.name,
        session=traffic.session,
        memory=BASELINE,
        requests=traffic.history,
        upkeep=np.zeros((len(traffic.history), 2), dtype=np.int64),
        context=traffic.history.body - traffic.message_tokens,
        recorded=traffic.recorded,
    )
