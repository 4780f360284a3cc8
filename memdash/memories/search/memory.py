"""Search over the passages: by BM25, by TF-IDF, or by either with embeddings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from memdash.core import MemdashError, Snippet, Turn
from memdash.english.calendar import MONTHS
from memdash.memories.options import MemoryOptions
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import TurnVectors
from memdash.retrieval.passages import passages, said
from memdash.retrieval.ranking import best_first, scaled
from memdash.retrieval.tfidf import TfidfIndex
from memdash.text import terms, words

# Plain cosine puts "Billing?" ahead of a full sentence about billing. This gives back part of
# the length normalisation, in the spirit of Singhal et al.'s pivoting (SIGIR 1996).
_LENGTH_POWER = 0.3


class SearchMemory:
    """Vector RAG, with TF-IDF, unless it is given another index. Embeddings add to either."""

    def __init__(self, options: MemoryOptions, index: Bm25Index | None = None) -> None:
        self._index = TfidfIndex() if index is None else index
        self._length_power = _LENGTH_POWER if index is None else 0
        self._boosts = Column(np.float32)
        self._vectors = TurnVectors(options.embedder) if options.embedder else None
        self._aliases = options.aliases
        self._snippets: list[Snippet] = []

    def observe(self, turn: Turn) -> None:
        for passage in passages(turn):
            text = with_aliases(said(passage, turn), self._aliases)
            self._add(Turn(turn.number, turn.speaker, text, turn.at))
            self._snippets.append(passage)

    def recall(self, question: str) -> Iterator[Snippet]:
        scores = self._scores(with_aliases(question, self._aliases))
        return (self._snippets[index] for index in best_first(scores))

    def contents(self) -> list[Snippet]:
        return list(self._snippets)

    def _add(self, passage: Turn) -> None:
        found = terms(searchable(passage))
        self._index.add(found)
        self._boosts.append(len(found) ** self._length_power)
        if self._vectors:
            self._vectors.add(passage)

    def _scores(self, question: str) -> np.ndarray:
        """One score for each passage, where zero means no match."""
        scores = self._index.scores(terms(question)) * self._boosts.values
        return scaled(scores) + self._vectors.scores(question) if self._vectors else scores


def bm25_memory(options: MemoryOptions) -> SearchMemory:
    return SearchMemory(replace(options, embedder=None), Bm25Index())


def hybrid_memory(options: MemoryOptions) -> SearchMemory:
    if options.embedder is None:
        raise MemdashError("hybrid needs embeddings. Switch them on, or use bm25.")
    return SearchMemory(options, Bm25Index())


def searchable(turn: Turn) -> str:
    """A turn's line with its date in words, so that "in May" can match."""
    if turn.at is None:
        return turn.line
    return f"{turn.line} {turn.at.day} {MONTHS[turn.at.month - 1]} {turn.at.year}"


def with_aliases(text: str, aliases: tuple[tuple[str, str], ...]) -> str:
    """The text, and the names that its aliases stand for."""
    names = aliased_names(text, aliases)
    return f"{text} {names}" if names else text


def aliased_names(text: str, aliases: tuple[tuple[str, str], ...]) -> str:
    """The names that the aliases in a text stand for, with spaces between."""
    if not aliases:
        return ""
    spaced = f" {' '.join(words(text))} "
    return " ".join(name for alias, name in aliases if f" {' '.join(words(alias))} " in spaced)
