"""The tokens of lines that are joined by newlines, added up without joining them.

The estimate rounds once for a whole text, so words and characters are summed apart. With a real
tokenizer, `words` holds a line's tokens and `characters` is 0.
"""

from functools import lru_cache

from memdash.core import Size, TokenCounter
from memdash.text import estimate_from, estimate_tokens

_LONGEST_REMEMBERED = 2_000  # characters: passages come up again and again, long turns do not


def measure(line: str, count_tokens: TokenCounter = estimate_tokens) -> Size:
    """The size of a line with its newline."""
    size = _remembered if len(line) <= _LONGEST_REMEMBERED else _measure
    return size(line, count_tokens)


def tokens_of(words: int, characters: int) -> int:
    """The tokens of lines whose sizes add up to these. One of the lines needs no newline."""
    return estimate_from(words, max(characters - 1, 0))


def most_tokens(size: Size) -> int:
    """A line's tokens, rounded so that a sum of these is never under the true count."""
    return max(size.words, -(-size.characters // 4))


class Tally:
    """A running total that lines can join and leave."""

    def __init__(self) -> None:
        self._words = self._characters = 0

    @property
    def tokens(self) -> int:
        return tokens_of(self._words, self._characters)

    def add(self, size: Size) -> None:
        self._words += size.words
        self._characters += size.characters

    def remove(self, size: Size) -> None:
        self._words -= size.words
        self._characters -= size.characters


def _measure(line: str, count_tokens: TokenCounter) -> Size:
    if count_tokens is estimate_tokens:
        return Size(len(line.split()), len(line) + 1)
    return Size(count_tokens(f"\n{line}"), 0)


_remembered = lru_cache(maxsize=1 << 15)(_measure)
