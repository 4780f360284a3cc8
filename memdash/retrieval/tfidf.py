"""TF-IDF cosine search, fitted as the collection grows and never for a query.

The formulas are those of scikit-learn's `TfidfVectorizer(sublinear_tf=True)`, and a test holds the
two together. That class cannot add a document, and importing it takes longer than a default run.
"""

import math
from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from memdash.retrieval.column import Column

_GROWTH_BEFORE_REFIT = 0.25  # keeps the total work of all fits linear
_FIRST_FIT = 8


class TfidfIndex:
    """Documents added since the last fit are weighted with that fit's IDF."""

    def __init__(self) -> None:
        # For each term: the documents that have it, and its damped count in each.
        self._postings: dict[str, tuple[array[int], array[float]]] = {}
        self._lengths = Column(np.float32)  # of each document's vector
        self._fitted = 0
        self._idf: dict[str, float] = {}

    def add(self, terms: Sequence[str]) -> None:
        counts = _damped_counts(terms)
        for term, count in counts.items():
            if term not in self._postings:
                self._postings[term] = array("q"), array("f")
            documents, damped = self._postings[term]
            documents.append(len(self._lengths))
            damped.append(count)
        self._lengths.append(self._length(counts))
        waiting = len(self._lengths) - self._fitted
        if terms and waiting >= max(_FIRST_FIT, self._fitted * _GROWTH_BEFORE_REFIT):
            self._fit()

    def scores(self, terms: Sequence[str]) -> np.ndarray:
        """Each document's cosine similarity to the terms."""
        counts = _damped_counts(terms)
        length, scores = self._length(counts), np.zeros(len(self._lengths), np.float32)
        for term, count in counts.items():
            if term in self._postings:
                documents, damped = map(np.array, self._postings[term])
                scores[documents] += damped * (count * self._rarity(term) ** 2 / length)
        return scores / self._lengths.values

    def _fit(self) -> None:
        self._fitted = len(self._lengths)
        documents, damped = zip(*self._postings.values(), strict=True)
        frequencies = np.array(list(map(len, documents)))
        idf = np.log((1 + self._fitted) / (1 + frequencies)) + 1
        weights = np.frombuffer(b"".join(damped), np.float32) * idf.repeat(frequencies)
        squares = np.bincount(np.frombuffer(b"".join(documents), np.int64), weights**2)
        self._lengths.values[:] = np.sqrt(squares) + (squares == 0)
        self._idf = dict(zip(self._postings, idf.tolist(), strict=True))

    def _rarity(self, term: str) -> float:
        """A term that is new since the fit counts as if it stood in one document."""
        return self._idf.get(term) or math.log(1 + self._fitted / 2) + 1

    def _length(self, counts: dict[str, float]) -> float:
        return math.hypot(*(count * self._rarity(term) for term, count in counts.items())) or 1.0


def _damped_counts(terms: Sequence[str]) -> dict[str, float]:
    return {term: 1 + math.log(count) for term, count in Counter(terms).items()}
