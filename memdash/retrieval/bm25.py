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
        self._lengths = Column(np.float32)
        self._total_length = 0

    def __len__(self) -> int:
        return len(self._lengths)

    def add(self, terms: Sequence[str]) -> int:
        document = len(self)
        for term, count in Counter(terms).items():
            if term not in self._postings:
                self._postings[term] = Column(np.intp), Column(np.float32)
            documents, counts = self._postings[term]
            documents.append(document)
            counts.append(count)
        self._lengths.append(len(terms))
        self._total_length += len(terms)
        return document

    def frequency(self, term: str) -> int:
        """How many documents contain the term."""
        return len(self._postings[term][0]) if term in self._postings else 0

    def scores(self, terms: Iterable[str] | Mapping[str, float]) -> np.ndarray:
        """A score for every document. A mapping gives each term a weight."""
        scores = np.zeros(len(self), np.float32)
        for term, weight in (terms if isinstance(terms, Mapping) else Counter(terms)).items():
            if term in self._postings:
                documents, counts = (column.values for column in self._postings[term])
                relative = self._lengths.values[documents] * (len(self) / self._total_length)
                damping = self._k1 * (1 - self._b + self._b * relative)
                rarity = inverse_frequency(len(documents), len(self))
                scores[documents] += weight * (rarity * counts / (counts + damping))
        return scores
