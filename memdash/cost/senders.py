"""The sizes of the requests that a memory sends. No text is kept."""

from dataclasses import dataclass, replace

import numpy as np

from memdash.cost.as_run import Recorded
from memdash.cost.cache import Requests
from memdash.cost.traffic import Traffic

BASELINE = "history"


@dataclass(frozen=True, eq=False, kw_only=True)
class RequestLog:
    """What one memory sent in one conversation. It holds no price."""

    scenario: str
    session: str  # the same for an agent and its sub-agents
    memory: str
    requests: Requests
    upkeep: np.ndarray  # a row for each request: a model's input and output tokens
    fetches: int = 0  # requests that only fetch again what the memory had left out
    error: str | None = None  # it failed to build most, so the figures are not its own
    recorded: Recorded | None = None  # on full history's log, if the conversation has usage

    def as_logged(self, memory: str) -> "RequestLog":
        """From full history's log, that of the requests that the agent really sent."""
        return self.sending(self.recorded.as_run if self.recorded else self.requests, memory)

    def sending(self, requests: Requests, memory: str) -> "RequestLog":
        """The same conversation with other requests, and no upkeep."""
        upkeep = np.zeros((len(requests), 2), dtype=np.int64)
        return replace(self, memory=memory, requests=requests, upkeep=upkeep)


def history_log(traffic: Traffic) -> RequestLog:
    """Full history's log, from running totals: writing each prompt out takes quadratic time."""
    return RequestLog(
        scenario=traffic.scenario.name,
        session=traffic.session,
        memory=BASELINE,
        requests=traffic.history,
        upkeep=np.zeros((len(traffic.history), 2), dtype=np.int64),
        recorded=traffic.recorded,
    )
