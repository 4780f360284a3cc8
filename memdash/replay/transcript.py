"""Full history as it grows. Writing each of its prompts out would take quadratic time and space."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from memdash.core import Snippet, TokenCounter, Turn, date_line
from memdash.text import estimate_from, estimate_tokens


class FirstLines(Sequence[str]):
    """The lines that a growing list has now, without a copy. It equals the tuple of them."""

    def __init__(self, lines: list[str]) -> None:
        self._lines, self._count = lines, len(lines)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return islice(self._lines, self._count)

    def __getitem__(self, index: Any) -> Any:
        at = range(self._count)[index]
        return self._lines[at] if isinstance(at, int) else tuple(map(self._lines.__getitem__, at))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | FirstLines) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))


class Transcript:
    """The turns so far as the lines of a prompt, date lines included, and their size."""

    def __init__(self, count_tokens: TokenCounter) -> None:
        self.snippets: list[Snippet] = []
        self._lines: list[str] = []
        self._size = _Size(count_tokens)
        self._day: date | None = None

    @property
    def lines(self) -> FirstLines:
        return FirstLines(self._lines)

    @property
    def tokens(self) -> int:
        return self._size.tokens

    def observe(self, turn: Turn) -> None:
        for snippet in self._snippets_of([turn]):
            self.snippets.append(snippet)
            self._lines.append(snippet.text)
            self._size = self._size.plus(snippet.text)
        self._day = turn.at.date() if turn.at else self._day

    def tokens_with(self, messages: Iterable[Turn]) -> int:
        """The tokens of the request that sends the transcript and then these turns."""
        size = self._size
        for snippet in self._snippets_of(messages):
            size = size.plus(snippet.text)
        return size.tokens

    def _snippets_of(self, turns: Iterable[Turn]) -> Iterator[Snippet]:
        day = self._day
        for turn in turns:
            if turn.at and turn.at.date() != day:
                day = turn.at.date()
                yield Snippet(date_line(day), ())
            yield Snippet.of(turn)


@dataclass(frozen=True, slots=True)
class _Size:
    """The tokens of lines joined by newlines, without the lines."""

    count: TokenCounter
    tokens: int = 0
    words: int = 0
    characters: int = 0

    def plus(self, line: str) -> "_Size":
        text = f"\n{line}" if self.characters else line
        words, characters = self.words + len(text.split()), self.characters + len(text)
        if self.count is estimate_tokens:  # it rounds once for the whole text, so no sum gives it
            tokens = estimate_from(words, characters)
        else:
            tokens = self.tokens + self.count(text)
        return _Size(self.count, tokens, words, characters)
