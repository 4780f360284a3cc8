"""Clearing: Anthropic's `clear_tool_uses_20250919`, as its documentation describes it.

The budget is its `trigger`, less the system prompt and tools. Past it, every result but the last
`keep` is cleared, unless that would free less than `clear_at_least`. The documentation does not say
how clearing advances between requests. It does say that later requests reuse the new prefix, so
here a cleared result stays cleared and the trigger is measured on what is left.
"""

from memdash.core import Message, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.trimmed import TrimmedHistory
from memdash.tally import Tally

PLACEHOLDER = "[result cleared]"
KEEP = 3  # tool uses; the provider's default


def clear_at_least(budget: int) -> int:
    """The fewest tokens that a batch must free to be worth breaking the cache for."""
    return max(budget // 4, 1)


class ClearingMemory(TrimmedHistory):
    def __init__(self, options: MemoryOptions) -> None:
        super().__init__(options)
        self._budget = options.budget
        self._kept: list[Message] = []  # the last results
        self._older: list[int] = []  # those before them that are still whole
        self._older_size = Tally()

    def observe(self, turn: Turn) -> None:
        message = self.append(turn)
        if message.turn.role == "tool":
            self._kept.append(message)
        if len(self._kept) > KEEP:
            oldest = self._kept.pop(0)
            self._older.append(oldest.turn.number)
            self._older_size.add(oldest.size)
        is_triggered = self.dialogue.awaits_reply and self.tokens > self._budget
        if is_triggered and self._older_size.tokens >= clear_at_least(self._budget):
            self.clear({each: self.dialogue.replaced(each, PLACEHOLDER) for each in self._older})
            self._older, self._older_size = [], Tally()
