"""Exact nearest-neighbour search over embeddings."""

import re

import numpy as np

from memdash.core import Embedder, Turn
from memdash.retrieval.column import Column
from memdash.text import sentences

_SHORTEST_SENTENCE = 25  # characters
_MOST_SENTENCES = 8
_NAME = re.compile(r" ?\b([A-Z]\w+)(?:['’]s)?")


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


class TurnVectors:
    """Turns by meaning: each as a whole and by its best sentence, so long ones are not blurred."""

    def __init__(self, embedder: Embedder) -> None:
        self._vectors = DenseIndex(embedder)
        self._starts = Column(np.intp)
        self._size = 0
        self._speakers: set[str] = set()

    def add(self, turn: Turn) -> None:
        # The lines of a list or of code say little alone, and would multiply the work.
        prose = "" if "\n" in turn.body else turn.body
        parts = [each for each in sentences(prose) if len(each) > _SHORTEST_SENTENCE]
        texts = [turn.line, *(parts[:_MOST_SENTENCES] if len(parts) > 1 else ())]
        self._starts.append(self._size)
        self._size += len(texts)
        self._speakers.add(turn.speaker)
        for text in texts:
            self._vectors.add(text)

    def scores(self, question: str) -> np.ndarray:
        """From 0 for a turn of average similarity to 1 for the most similar."""
        # A speaker's name would swamp the topic: it is in every line of theirs and many replies.
        topic = _NAME.sub(lambda word: "" if word[1] in self._speakers else word[0], question)
        similarities, starts = self._vectors.scores(topic), self._starts.values
        if not len(starts):
            return similarities
        return standing_out(similarities[starts] + np.maximum.reduceat(similarities, starts))


def standing_out(similarities: np.ndarray) -> np.ndarray:
    """Similarities from 0 at the mean to 1 at the best, to add to scaled keyword scores."""
    if not len(similarities):
        return similarities
    above = np.maximum(similarities - similarities.mean(), 0)
    return above / above.max() if above.max() > 0 else np.maximum(similarities, 0)
