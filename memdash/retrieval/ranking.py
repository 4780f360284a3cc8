"""From scores to a ranking."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

_LEADING = 128


def best_first(scores: np.ndarray) -> Iterator[int]:
    """The indexes with a score above zero, highest first and the later one on a tie."""
    return islice(descending(scores), int(np.count_nonzero(scores > 0)))


def descending(scores: np.ndarray) -> Iterator[int]:
    """Every index, highest score first and the later one on a tie."""
    # Most callers stop early, so the tail is sorted only when it is reached.
    least = np.partition(scores, -_LEADING)[-_LEADING] if len(scores) > _LEADING else -np.inf
    for part in (scores > least, scores <= least):
        rows = np.flatnonzero(part)
        yield from rows[scores[rows].argsort(kind="stable")[::-1]].tolist()


def scaled(scores: np.ndarray) -> np.ndarray:
    """Scores as shares of the best."""
    best = scores.max(initial=0.0)
    return scores / best if best > 0 else scores
