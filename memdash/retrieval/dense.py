"""Exact nearest-neighbour search over embeddings."""

import numpy as np

from memdash.core import Embedder
from memdash.retrieval.column import Column


class DenseIndex:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: Column | None = None

    def add(self, text: str) -> None:
        vector = self._embedder.embed([text])[0]
        if self._vectors is None:
            self._vectors = Column(np.float32, len(vector))
        self._vectors.append(vector)

    def scores(self, text: str) -> np.ndarray:
        """Each document's cosine similarity to the text."""
        if self._vectors is None:
            return np.zeros(0, np.float32)
        return np.asarray(self._vectors.values @ self._embedder.embed([text])[0])


def standing_out(similarities: np.ndarray) -> np.ndarray:
    """Similarities from 0 at the mean to 1 at the best, to add to scaled keyword scores."""
    if not len(similarities):
        return similarities
    above = np.maximum(similarities - similarities.mean(), 0)
    return above / above.max() if above.max() > 0 else np.maximum(similarities, 0)
