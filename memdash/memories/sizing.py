"""How much of the budget some lines will take, for the memories that must fill it exactly."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memdash.core import Snippet, TokenCounter, Turn, date_line


@dataclass(frozen=True, slots=True)
class Line:
    snippet: Snippet
    day: date | None = None

    @classmethod
    def of(cls, turn: Turn) -> "Line":
        return cls(Snippet.of(turn), turn.at.date() if turn.at else None)


def prompt_size(lines: Iterable[Line], count_tokens: TokenCounter) -> int:
    """Tokens of lines in turn order, with the date lines that the harness will put between them."""
    texts = []
    shown = None
    for line in lines:
        if line.day and line.day != shown:
            shown = line.day
            texts.append(date_line(shown))
        texts.append(line.snippet.text)
    return count_tokens("\n".join(texts))


def clip(text: str, tokens: int, count_tokens: TokenCounter) -> str:
    """The longest start of `text` that fits."""
    sizes = range(1, len(text) + 1)
    return text[: bisect_left(sizes, True, key=lambda size: count_tokens(text[:size]) > tokens)]
