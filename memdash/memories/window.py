"""Sliding window: the newest turns that fit."""

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, Prompt


class WindowMemory:
    """Holds no more than the budget, so the harness never cuts a hole in the window."""

    def __init__(self, options: MemoryOptions) -> None:
        self.room = options.budget
        self.turns = Prompt(options.count_tokens)

    def observe(self, turn: Turn) -> None:
        self.turns.append(Line.of(turn))
        while len(self.turns) > 1 and self.turns.tokens > self.room:
            self.turns.drop_oldest()

    def recall(self, question: str) -> list[Snippet]:
        return self.turns.snippets()[::-1]

    def contents(self) -> list[Snippet]:
        return self.turns.snippets()
