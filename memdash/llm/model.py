"""Three sources of replies: the cache alone, a rehearsal that counts, and the endpoint itself."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from memdash.core import MemdashError
from memdash.llm.cache import ReplyCache
from memdash.llm.client import Client
from memdash.llm.endpoint import Endpoint, configured_url
from memdash.llm.messages import Reply, Request

Model = Callable[[Request], Reply]


def cached_model(name: str) -> Model:
    """Replays what an earlier run paid for, and can contact nothing."""
    cache = ReplyCache(configured_url(), name)
    return lambda request: cache.get(request) or Reply(problem="has not been asked this yet")


@dataclass(frozen=True)
class Demand:
    """What one role would still have to send."""

    role: str
    calls: int
    input_tokens: int
    output_tokens: int


class Rehearsal:
    """Notes each request that the cache cannot answer, and goes on with its stand-in."""

    def __init__(self, cache: ReplyCache) -> None:
        self._cache = cache
        self.missing: Counter[Request] = Counter()

    def __call__(self, request: Request) -> Reply:
        if request not in self.missing and (reply := self._cache.get(request)):
            return reply
        self.missing[request] += 1
        return Reply(request.stand_in.model_dump_json())

    def demand(self, role: str) -> Demand:
        # Contexts that stand-ins made alike may differ once the model has written the memories.
        may_differ = role == "reader" and any(each.role != role for each in self.missing)
        asked = self.missing.elements() if may_differ else self.missing
        requests = [request for request in asked if request.role == role]
        return Demand(
            role,
            len(requests),
            sum(request.input_tokens for request in requests),
            sum(request.expected_tokens for request in requests),
        )


class LiveModel:
    """Sends what the cache lacks, once, however many threads ask for it.

    Only usable replies are kept on disk, so the next run tries the failures again.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.cache = ReplyCache(endpoint.url, endpoint.model)
        self.concurrency = endpoint.concurrency
        self.sent: dict[Request, Reply] = {}
        self.halted: MemdashError | None = None
        self._client = Client(endpoint)
        self._locks: defaultdict[Request, threading.Lock] = defaultdict(threading.Lock)
        self._locks_lock = threading.Lock()

    def __call__(self, request: Request) -> Reply:
        with self._locks_lock:
            lock = self._locks[request]
        with lock:
            return self.sent.get(request) or self.cache.get(request) or self._send(request)

    def halt(self) -> None:
        """Lets the requests in flight finish, and sends no more."""
        self.halted = self.halted or MemdashError("The run was stopped.")

    def close(self) -> None:
        self.halt()
        self._client.close()

    def _send(self, request: Request) -> Reply:
        if self.halted:
            raise MemdashError(str(self.halted))
        try:
            reply = self.sent[request] = self._client.send(request)
            if not reply.problem:
                self.cache.put(request, reply)
        except MemdashError as error:
            self.halted = error
            raise
        return reply
