"""How much of the budget some lines will take, for the memories that must fill it exactly."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from memdash.core import Size, Snippet, TokenCounter, Turn, date_line
from memdash.tally import Tally, measure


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
        self._lines: deque[Line] = deque()
        self._days: deque[date] = deque()  # of the lines that have one
        self._tally = Tally()
        for line in lines:
            self.append(line)

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Line]:
        return iter(self._lines)

    @property
    def tokens(self) -> int:
        return self._tally.tokens

    def snippets(self) -> list[Snippet]:
        return [line.snippet for line in self]

    def append(self, line: Line) -> None:
        self._lines.append(line)
        self._tally.add(self._size(line.snippet.text))
        if line.day:
            if not self._days or self._days[-1] != line.day:
                self._tally.add(self._size(date_line(line.day)))
            self._days.append(line.day)

    def drop_oldest(self) -> Line:
        line = self._lines.popleft()
        self._tally.remove(self._size(line.snippet.text))
        if line.day:
            self._days.popleft()
            if not self._days or self._days[0] != line.day:
                self._tally.remove(self._size(date_line(line.day)))
        return line

    def _size(self, text: str) -> Size:
        return measure(text, self._count_tokens)
