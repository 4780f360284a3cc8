"""The tokens of a prompt, added up line by line, so that no line is counted twice."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from memdash.core import TokenCounter
from memdash.text import estimate_tokens


class LineSizes:
    """Counts lines as if they were joined by newlines, and remembers each line's size."""

    def __init__(self, count_tokens: TokenCounter) -> None:
        self._estimated = count_tokens is estimate_tokens
        self._count = count_tokens
        self._size = cache(self._measure)

    def running(self, lines: Sequence[str]) -> np.ndarray:
        """The tokens of the first 0, 1, 2, … lines."""
        sizes = [0, *map(self._size, lines)]
        if not self._estimated:
            if lines:
                sizes[1] = self._count(lines[0])  # no newline leads it
            return np.cumsum(sizes)
        # The estimate rounds once for the whole text, so words and characters are summed apart.
        characters = np.cumsum([0, *map(len, lines)]) + np.arange(-1, len(lines))
        return np.maximum(np.cumsum(sizes), (characters / 4).round()).astype(np.int64)

    def _measure(self, line: str) -> int:
        return len(line.split()) if self._estimated else self._count(f"\n{line}")
