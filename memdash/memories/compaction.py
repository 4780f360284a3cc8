"""Compaction: when the budget fills, old turns give way to a summary."""

from collections.abc import Sequence

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, prompt_size
from memdash.memories.summary import Entry, attribute, condense, entry_of

# Shares of the budget after a compaction. The rest is room to grow: until it fills, each prompt
# extends the one before, which is what lets a provider cache it.
_SUMMARY_SHARE = 0.6
_RECENT_SHARE = 0.15
_JOIN = 2  # tokens: two texts joined can count for more than their sum


class CompactionMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._options = options
        self._summary: list[Entry] = []
        self._recent: list[Turn] = []
        self._recent_lines: list[Line] = []
        self.compacted_at: list[int] = []  # turn numbers

    def observe(self, turn: Turn) -> None:
        self._recent.append(turn)
        self._recent_lines.append(Line.of(turn))
        if self._size(self._lines()) > self._options.budget:
            self.compacted_at.append(turn.number)
            self._compact()

    def recall(self, question: str) -> list[Snippet]:
        return self.contents()

    def contents(self) -> list[Snippet]:
        return [line.snippet for line in self._lines()]

    def summary(self) -> list[Snippet]:
        return [entry.line.snippet for entry in self._summary]

    def _lines(self) -> list[Line]:
        return [*(entry.line for entry in self._summary), *self._recent_lines]

    def _size(self, lines: Sequence[Line]) -> int:
        return prompt_size(lines, self._options.count_tokens)

    def _compact(self) -> None:
        options, budget = self._options, self._options.budget
        cut = self._first_to_stay()
        old, old_lines = self._recent[:cut], self._recent_lines[:cut]
        del self._recent[:cut], self._recent_lines[:cut]

        room = min(int(budget * _SUMMARY_SHARE), budget - self._size(self._recent_lines) - _JOIN)
        entries = [*self._summary, *(entry_of(turn, room, options) for turn in old)]
        try:
            if options.summariser and room > 0:
                lines = [*(entry.line for entry in self._summary), *old_lines]
                written = options.summariser.summarise([line.snippet.text for line in lines], room)
                entries = attribute(written, lines) or entries
        finally:
            # The rules stand in for a model that failed, and trim one that wrote too much.
            self._summary = condense(entries, room, options)

    def _first_to_stay(self) -> int:
        """The newest turn stays whole unless it would squeeze the summary out."""
        lines, budget = self._recent_lines, self._options.budget
        if self._size(lines[-1:]) > budget * (1 - _SUMMARY_SHARE):
            return len(lines)
        cut = len(lines) - 1
        while cut and self._size(lines[cut - 1 :]) <= budget * _RECENT_SHARE:
            cut -= 1
        return cut
