"""From scores to a ranking."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

_FIRST_BATCH = 64


def best_first(scores: np.ndarray) -> Iterator[int]:
    """The indexes with a score above zero, highest first and the later one on a tie."""
    positive = np.flatnonzero(scores > 0)
    return chain.from_iterable(positive[batch].tolist() for batch in _batches(scores[positive]))


def descending(scores: np.ndarray) -> Iterator[int]:
    """Every index, highest score first and the later one on a tie."""
    return chain.from_iterable(batch.tolist() for batch in _batches(scores))


def _batches(scores: np.ndarray) -> Iterator[np.ndarray]:
    """Most callers stop early, so the tail is sorted only when it is reached."""
    size, done = _FIRST_BATCH, 0
    while done < len(scores):
        if len(scores) > 4 * size:
            least = np.partition(scores, -size)[-size]
            leading = (scores >= least).nonzero()[0]
            if len(leading) > 2 * size:  # a crowd of equals, as of repeated status lines
                tied = scores[leading] == least
                leading = np.concatenate((leading[~tied], leading[tied][-size:]))
            order = leading[scores[leading].argsort(kind="stable")]
        else:
            order = scores.argsort(kind="stable")
        yield order[::-1][done:]
        size, done = 8 * size, len(order)


def scaled(scores: np.ndarray) -> np.ndarray:
    """Scores as shares of the best."""
    best = scores.max(initial=0.0)
    return scores / best if best > 0 else scores
