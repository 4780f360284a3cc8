"""From a set-up's requests to the sizes that its bill is made from. No text is kept."""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from memdash.conversation.exchanges import Exchange
from memdash.cost.cache import Requests
from memdash.cost.senders import RequestLog, history_log
from memdash.cost.traffic import Traffic
from memdash.dialogue import Dialogue
from memdash.replay.request import Request
from memdash.tally import most_tokens
from memdash.text import estimate_tokens

_LOOK_UP = 1_000  # tokens, at most, that bring back what stood in no tool's result
_USUAL_CALL = 30  # tokens


class Recorder:
    """Takes one set-up's request for every exchange of a conversation, in order."""

    def __init__(self, traffic: Traffic, dialogue: Dialogue) -> None:
        self._traffic, self._dialogue = traffic, dialogue
        self._counted: list[tuple[int, int, int]] = []
        self._fetches: dict[int, tuple[int, int]] = {}  # by request: tokens of calls and results
        self._errors: list[str] = []

    def add(self, exchange: Exchange, request: Request, to_fetch: Set[int]) -> None:
        """`to_fetch` are the turns that the agent would have to look up before it could reply."""
        if to_fetch:
            calls, results = zip(*map(self._fetch, to_fetch), strict=True)
            self._fetches[len(self._counted)] = sum(calls), sum(results)
        if request.error:
            self._errors.append(f"Turn {exchange.messages[-1].number}: {request.error}")
        stable, shared = map(request.tokens_in, (request.stable_length, request.shared_length))
        self._counted.append((request.tokens, stable, shared))

    def log(self, memory: str, upkeep: np.ndarray | None = None) -> RequestLog:
        """The finished log. `upkeep` is what `estimate_upkeep` gives, if a model does that work."""
        traffic = self._traffic
        requests = self._with_fetches(traffic.sized(self._counted))
        so_far = np.zeros((len(requests), 2), dtype=np.int64)
        if upkeep is not None:
            so_far = upkeep[requests.turn]
            so_far[-1:] = upkeep[-1]  # the turns after the last request are written too
        # A request that failed is billed as full history, which says little once most have.
        is_broken = 2 * len(self._errors) > len(self._counted)
        return replace(
            history_log(traffic),
            memory=memory,
            requests=requests,
            upkeep=np.diff(so_far, axis=0, prepend=0),
            error=self._errors[0] if is_broken else None,
            fetches=len(self._fetches),
            recorded=None,
        )

    def _fetch(self, number: int) -> tuple[int, int]:
        tokens = most_tokens(self._dialogue.messages[number].size)
        if number not in self._dialogue.call_of:
            return _USUAL_CALL, min(tokens, _LOOK_UP)
        return estimate_tokens(str(self._dialogue.call_of[number][1])), tokens

    def _with_fetches(self, sent: Requests) -> Requests:
        """A request that lost a source is sent twice: for a look-up, and then with its result."""
        places = np.array(list(self._fetches), dtype=int)
        rows = np.sort(np.concatenate([np.arange(len(sent)), places]))
        if not len(places):
            return sent
        twice = sent.take(rows)
        first = places + np.arange(len(places))
        calls, results = (self._traffic.scale * np.array([*self._fetches.values()])).astype(int).T
        twice.output[first] = calls
        twice.body[first + 1] += calls + results
        twice.shared[first + 1] = twice.body[first]
        twice.gap[first + 1] = 0
        return twice
