"""One memory in one conversation, and the one policy for its errors.

A turn that a memory fails to take in is noted, and the conversation goes on. A recall that fails
costs that one request.
"""

from collections.abc import Iterable, Iterator
from itertools import count, islice
from time import perf_counter

from memdash.core import Memory, Snippet, Turn
from memdash.llm.meter import Meter
from memdash.memories.plugins.guard import explain


class Contestant:
    def __init__(self, memory: Memory, writing: Meter) -> None:
        self.memory = memory
        self.writing = writing  # what a model has spent on it
        self.ingest_seconds = 0.0
        self.failed_turns: dict[int, str] = {}
        self.ranking = Ranking(memory, "")

    def observe(self, turn: Turn) -> None:
        started = perf_counter()
        try:
            self.memory.observe(turn)
        except Exception as error:  # one memory's fault must not cost the others their results
            self.failed_turns[turn.number] = f"Turn {turn.number}: {explain(error)}"
        self.ingest_seconds += perf_counter() - started

    def ask(self, question: str) -> None:
        """Starts a new `ranking`. The memory does no work until that is read."""
        self.ranking = Ranking(self.memory, question)


class Ranking(Iterable[Snippet]):
    """A lazy recall that any number of budgets can read from its start."""

    def __init__(self, memory: Memory, question: str) -> None:
        self._memory, self.question = memory, question
        self._rest: Iterator[Snippet] | None = None
        self._read: list[Snippet] = []
        self._error: Exception | None = None
        self.seconds = 0.0  # that the memory has spent on it

    def __iter__(self) -> Iterator[Snippet]:
        yield from self._read[: (known := len(self._read))]
        for place in count(known):
            if place == len(self._read) and not self._read_on():
                return
            yield self._read[place]

    def _read_on(self) -> bool:
        if self._error:
            raise self._error
        started = perf_counter()
        batch: int | None = 1
        try:
            if self._rest is None:
                found = self._memory.recall(self.question)
                self._rest = iter(found)
                batch = None if isinstance(found, list) else 1
            known = len(self._read)
            self._read += islice(self._rest, batch)
        except Exception as error:
            self._error = error
            raise
        self.seconds += perf_counter() - started
        return len(self._read) > known
