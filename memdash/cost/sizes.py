"""The tokens of a prompt, added up line by line, so that no line is counted twice."""

from collections.abc import Sequence
from functools import cache

from memdash.core import TokenCounter
from memdash.text import estimate_from, estimate_tokens


class LineSizes:
    """Counts lines as if they were joined by newlines, and remembers each line's size."""

    def __init__(self, count_tokens: TokenCounter) -> None:
        self._estimated = count_tokens is estimate_tokens
        self._count = count_tokens
        self._size = cache(self._measure)

    def of_first(self, lines: Sequence[str], counts: Sequence[int]) -> list[int]:
        """For each of `counts`, the tokens of that many lines from the start."""
        sizes = list(map(self._size, lines))
        if not self._estimated:
            if lines:
                sizes[0] = self._count(lines[0])  # no newline leads it
            return [sum(sizes[:count]) for count in counts]
        # The estimate rounds once for the whole text, so words and characters are summed apart.
        lengths = list(map(len, lines))
        return [estimate_from(sum(sizes[:n]), sum(lengths[:n]) + n - 1) for n in counts]

    def _measure(self, line: str) -> int:
        return len(line.split()) if self._estimated else self._count(f"\n{line}")
