"""Keyword search over the turns."""

import numpy as np

from memdash.core import Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import SearchMemory, searchable
from memdash.retrieval.bm25 import Bm25Index
from memdash.text import terms


class Bm25Scorer:
    def __init__(self) -> None:
        self._index = Bm25Index()

    def add(self, turn: Turn) -> None:
        self._index.add(terms(searchable(turn)))

    def scores(self, question: str) -> np.ndarray:
        return self._index.scores(terms(question))


def bm25_memory(options: MemoryOptions) -> SearchMemory:
    return SearchMemory(Bm25Scorer(), options)
