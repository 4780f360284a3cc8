"""Full history: every turn, every time."""

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions


class HistoryMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._snippets: list[Snippet] = []

    def observe(self, turn: Turn) -> None:
        self._snippets.append(Snippet.of(turn))

    def recall(self, question: str) -> list[Snippet]:
        return self.contents()

    def contents(self) -> list[Snippet]:
        return list(self._snippets)
