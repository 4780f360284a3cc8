"""Sliding window: the system prompt and the newest turns that fit."""

from collections import deque

from memdash.core import SYSTEM_LABEL, Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, clip, prompt_size


class WindowMemory:
    """Holds no more than the budget, so the harness never cuts a hole in the window."""

    def __init__(self, options: MemoryOptions) -> None:
        self._options = options
        self._system = _system_lines(options)
        self._turns: deque[Line] = deque()

    def observe(self, turn: Turn) -> None:
        self._turns.append(Line.of(turn))
        while len(self._turns) > 1 and self._size() > self._options.budget:
            self._turns.popleft()

    def recall(self, question: str) -> list[Snippet]:
        return [line.snippet for line in (*self._system, *reversed(self._turns))]

    def contents(self) -> list[Snippet]:
        return [line.snippet for line in (*self._system, *self._turns)]

    def _size(self) -> int:
        return prompt_size((*self._system, *self._turns), self._options.count_tokens)


def _system_lines(options: MemoryOptions) -> tuple[Line, ...]:
    if not options.system:
        return ()
    text = SYSTEM_LABEL + options.system
    if options.count_tokens(text) > options.budget // 2:
        # No other memory pays for it out of its budget, so it may not crowd out every turn.
        text = clip(text, options.budget // 2, options.count_tokens)
    return (Line(Snippet(text, ())),) if text else ()
