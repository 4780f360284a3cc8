"""How much of the budget some lines will take, for the memories that must fill it exactly."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count

from memdash.core import Snippet, TokenCounter, Turn, date_line
from memdash.text import estimate_from, estimate_tokens


@dataclass(frozen=True, slots=True)
class Line:
    snippet: Snippet
    day: date | None = None

    @classmethod
    def of(cls, turn: Turn) -> "Line":
        return cls(Snippet.of(turn), turn.at.date() if turn.at else None)


class Prompt:
    """Lines in turn order, and their tokens with the date lines that the harness will add.

    The size is kept as running totals, so a change takes the same time however long it is.
    """

    def __init__(self, count_tokens: TokenCounter, lines: Iterable[Line] = ()) -> None:
        self._count_tokens = count_tokens
        self._lines: OrderedDict[int, Line] = OrderedDict()
        self._keys = count()
        self._days: deque[date] = deque()  # of the lines that have one
        self._words = self._characters = 0
        for line in lines:
            self.append(line)

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Line]:
        return iter(self._lines.values())

    def __contains__(self, key: int) -> bool:
        return key in self._lines

    @property
    def tokens(self) -> int:
        return estimate_from(self._words, max(self._characters - 1, 0))  # no last newline

    def snippets(self) -> list[Snippet]:
        return [line.snippet for line in self]

    def append(self, line: Line) -> int:
        """Adds the newest line, and returns the key by which `rewrite` finds it."""
        self._lines[key := next(self._keys)] = line
        self._tally(line.snippet.text, 1)
        if line.day:
            if not self._days or self._days[-1] != line.day:
                self._tally(date_line(line.day), 1)
            self._days.append(line.day)
        return key

    def drop_oldest(self) -> Line:
        _, line = self._lines.popitem(last=False)
        self._tally(line.snippet.text, -1)
        if line.day:
            self._days.popleft()
            if not self._days or self._days[0] != line.day:
                self._tally(date_line(line.day), -1)
        return line

    def rewrite(self, key: int, snippet: Snippet) -> None:
        old = self._lines[key]
        self._tally(old.snippet.text, -1)
        self._tally(snippet.text, 1)
        self._lines[key] = Line(snippet, old.day)

    def _tally(self, text: str, sign: int) -> None:
        if self._count_tokens is estimate_tokens:  # it rounds once, for the whole prompt
            self._words += sign * len(text.split())
            self._characters += sign * (len(text) + 1)
        else:
            self._words += sign * self._count_tokens(text + "\n")
