"""Compaction: when the budget fills, old turns give way to a summary."""

from collections.abc import Sequence

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, Prompt
from memdash.memories.summary import Entry, attribute, condense, entry_of
from memdash.tally import most_tokens

# Shares of the budget after a compaction. The rest is room to grow: until it fills, each prompt
# extends the one before, which is what lets a provider cache it.
_SUMMARY_SHARE = 0.6
_RECENT_SHARE = 0.15
_LEAST_ROOM = 0.25  # with less, it would compact at nearly every turn
_PLACEHOLDER = 8  # tokens, about, for a result that is left out
_JOIN = 2  # tokens: two texts joined can count for more than their sum


class CompactionMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._options = options
        self._budget = options.budget
        self._summary: list[Entry] = []
        self._recent: list[Turn] = []
        self._prompt = Prompt(options.count_tokens)
        self.compacted_at: list[int] = []  # turn numbers

    def observe(self, turn: Turn) -> None:
        self._recent.append(turn)
        self._prompt.append(Line.of(turn))
        if self._prompt.tokens > self._budget:
            self.compacted_at.append(turn.number)
            self._compact()

    def recall(self, question: str) -> list[Snippet]:
        lines = self.contents()
        return [*lines[len(self._summary) :][::-1], *lines[: len(self._summary)]]

    def contents(self) -> list[Snippet]:
        return self._prompt.snippets()

    def summary(self) -> list[Snippet]:
        return [entry.line.snippet for entry in self._summary]

    def _size(self, lines: Sequence[Line]) -> int:
        return Prompt(self._options.count_tokens, lines).tokens

    def _room(self) -> int:
        """The budget, less an agent's task and thread, which are sent beside the summary."""
        budget, dialogue = self._options.budget, self._options.dialogue
        if dialogue is None:
            return budget
        kept = (dialogue.messages[number] for number in dialogue.task | dialogue.thread)
        taken = sum(most_tokens(each.size) + _PLACEHOLDER * len(each.turn.calls) for each in kept)
        return max(budget - taken, int(budget * _LEAST_ROOM))

    def _compact(self) -> None:
        options, budget = self._options, self._room()
        self._budget = budget
        recent = list(map(Line.of, self._recent))
        cut = self._first_to_stay(recent)
        old, self._recent = self._recent[:cut], self._recent[cut:]

        room = min(int(budget * _SUMMARY_SHARE), budget - self._size(recent[cut:]) - _JOIN)
        entries = [*self._summary, *(entry_of(turn, room, options) for turn in old)]
        try:
            if options.summariser and room > 0:
                lines = [*(entry.line for entry in self._summary), *recent[:cut]]
                written = options.summariser.summarise([line.snippet.text for line in lines], room)
                entries = attribute(written, lines) or entries
        finally:
            # The rules stand in for a model that failed, and trim one that wrote too much.
            self._summary = condense(entries, room, options)
            kept = (*(entry.line for entry in self._summary), *recent[cut:])
            self._prompt = Prompt(options.count_tokens, kept)

    def _first_to_stay(self, lines: Sequence[Line]) -> int:
        """The newest turn stays whole unless it would squeeze the summary out."""
        budget = self._budget
        if self._size(lines[-1:]) > budget * (1 - _SUMMARY_SHARE):
            return len(lines)
        staying = Prompt(self._options.count_tokens, lines)
        while len(staying) > 1 and staying.tokens > budget * _RECENT_SHARE:
            staying.drop_oldest()
        return len(lines) - len(staying)
