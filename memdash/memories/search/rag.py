"""Vector RAG: TF-IDF vectors, and embeddings beside them when those are on."""

import numpy as np

from memdash.core import Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import Scorer, SearchMemory, WithEmbeddings, searchable
from memdash.retrieval.column import Column
from memdash.retrieval.tfidf import TfidfIndex
from memdash.text import terms

# Plain cosine puts "Billing?" ahead of a full sentence about billing. This gives back part of
# the length normalisation, in the spirit of Singhal et al.'s pivoting (SIGIR 1996).
_LENGTH_POWER = 0.3


class TfidfScorer:
    def __init__(self) -> None:
        self._index = TfidfIndex()
        self._boosts = Column(np.float32)

    def add(self, turn: Turn) -> None:
        found = terms(searchable(turn))
        self._index.add(found)
        self._boosts.append(len(found) ** _LENGTH_POWER)

    def scores(self, question: str) -> np.ndarray:
        return np.asarray(self._index.scores(terms(question)) * self._boosts.values)


def vector_scorer(options: MemoryOptions) -> Scorer:
    return WithEmbeddings(TfidfScorer(), options.embedder) if options.embedder else TfidfScorer()


def rag_memory(options: MemoryOptions) -> SearchMemory:
    return SearchMemory(vector_scorer(options), options)
