"""An incremental BM25 index, with Lucene's formulas (Kamphuis et al., ECIR 2020)."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from memdash.retrieval.column import Column


def inverse_frequency(containing: int, documents: int) -> float:
    return math.log(1 + (documents - containing + 0.5) / (containing + 0.5))


class Bm25Index:
    """Documents are numbered from 0 as they are added."""

    def __init__(self, k1: float = 1.2, b: float = 0.5) -> None:
        self._k1, self._b = k1, b
        self._postings: dict[str, tuple[Column, Column]] = {}
        self._frequencies: dict[str, int] = {}
        self._lengths = Column(np.float32)
        self._total_length = 0
        self._saturated: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def __len__(self) -> int:
        return len(self._lengths)

    def add(self, terms: Sequence[str]) -> int:
        document = len(self)
        for term, count in Counter(terms).items():
            if term not in self._postings:
                self._postings[term] = Column(np.intp), Column(np.float32)
            documents, counts = self._postings[term]
            self._frequencies[term] = self._frequencies.get(term, 0) + 1
            documents.append(document)
            counts.append(count)
        self._lengths.append(len(terms))
        self._total_length += len(terms)
        self._saturated.clear()
        return document

    def frequency(self, term: str) -> int:
        """How many documents contain the term."""
        return self._frequencies.get(term, 0)

    def idf(self, term: str) -> float:
        return inverse_frequency(self.frequency(term), len(self))

    def matches(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """The documents that contain a known term, and its score in each."""
        if term not in self._saturated:
            documents, counts = (column.values for column in self._postings[term])
            relative = self._lengths.values[documents] * (len(self) / self._total_length)
            damping = self._k1 * (1 - self._b + self._b * relative)
            self._saturated[term] = documents, self.idf(term) * counts / (counts + damping)
        return self._saturated[term]

    def scores(self, terms: Iterable[str] | Mapping[str, float]) -> np.ndarray:
        """A score for every document. A mapping gives each term a weight."""
        scores = np.zeros(len(self), np.float32)
        for term, weight in (terms if isinstance(terms, Mapping) else Counter(terms)).items():
            if term in self._postings:
                documents, values = self.matches(term)
                scores[documents] += weight * values
        return scores
