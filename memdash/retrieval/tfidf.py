"""TF-IDF cosine search by scikit-learn, fitted as the collection grows and never for a query."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

_GROWTH_BEFORE_REFIT = 0.25  # keeps the total work of all fits linear
_FIRST_FIT = 8


class TfidfIndex:
    """Documents added since the last fit are weighted with that fit's IDF."""

    def __init__(self) -> None:
        self._documents: list[Sequence[str]] = []
        self._fitted = 0
        self._columns: dict[str, int] = {}
        self._idf: list[float] = []
        self._fresh: dict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))

    def add(self, terms: Sequence[str]) -> None:
        self._documents.append(terms)
        waiting = len(self._documents) - self._fitted
        if terms and waiting >= max(_FIRST_FIT, self._fitted * _GROWTH_BEFORE_REFIT):
            self._fit()
            return
        for term, weight in self._vector(terms).items():
            documents, weights = self._fresh[term]
            documents.append(len(self._documents) - 1)
            weights.append(weight)

    def scores(self, terms: Sequence[str]) -> np.ndarray:
        """Each document's cosine similarity to the terms."""
        scores = np.zeros(len(self._documents), np.float32)
        for term, weight in self._vector(terms).items():
            if term in self._columns:
                column = self._columns[term]
                span = slice(self._matrix.indptr[column], self._matrix.indptr[column + 1])
                scores[self._matrix.indices[span]] += weight * self._matrix.data[span]
            if term in self._fresh:
                documents, weights = self._fresh[term]
                scores[documents] += weight * np.array(weights, np.float32)
        return scores

    def _fit(self) -> None:
        vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32)
        self._matrix = vectorizer.fit_transform(self._documents).tocsc()
        self._columns, self._idf = vectorizer.vocabulary_, vectorizer.idf_.tolist()
        self._fitted = len(self._documents)
        self._fresh.clear()

    def _vector(self, terms: Sequence[str]) -> dict[str, float]:
        """What the vectorizer's transform gives, but it keeps words that are new since the fit."""
        unseen = math.log(1 + self._fitted / 2) + 1  # as if it stood in one document
        weights = {
            term: (1 + math.log(count))
            * (self._idf[self._columns[term]] if term in self._columns else unseen)
            for term, count in Counter(terms).items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}
