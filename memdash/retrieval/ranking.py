"""From scores to a ranking."""

from collections.abc import Iterator

import numpy as np

_FIRST_BATCH = 96


def best_first(scores: np.ndarray) -> Iterator[int]:
    """The indexes with a score above zero, highest first and the later one on a tie.

    Most callers stop early, so the tail is sorted only when it is reached.
    """
    positive = np.flatnonzero(scores > 0)
    batches = [positive]
    if len(positive) > 4 * _FIRST_BATCH:
        values = scores[positive]
        leading = values >= np.partition(values, -_FIRST_BATCH)[-_FIRST_BATCH]
        batches = [positive[leading], positive[~leading]]
    for batch in batches:
        yield from batch[np.argsort(scores[batch], kind="stable")[::-1]].tolist()


def scaled(scores: np.ndarray) -> np.ndarray:
    """Scores as shares of the best."""
    best = scores.max(initial=0.0)
    return scores / best if best > 0 else scores
