"""What the search memories share: a list of passages, and a scorer that ranks them."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from memdash.core import Embedder, Snippet, Turn
from memdash.english.calendar import MONTHS
from memdash.memories.options import MemoryOptions
from memdash.retrieval.dense import TurnVectors
from memdash.retrieval.passages import passages, said
from memdash.retrieval.ranking import best_first, scaled
from memdash.text import words

_MEANING_WEIGHT = 1.0


class Scorer(Protocol):
    def add(self, turn: Turn) -> None:
        """Takes a short turn, or one passage of a long turn as if it were a turn."""

    def scores(self, question: str) -> np.ndarray:
        """One score for each passage added, where zero means no match."""


class WithEmbeddings:
    """Adds similarity of meaning to a scorer that goes by words."""

    def __init__(self, by_words: Scorer, embedder: Embedder) -> None:
        self._by_words = by_words
        self._vectors = TurnVectors(embedder)

    def add(self, turn: Turn) -> None:
        self._by_words.add(turn)
        self._vectors.add(turn)

    def scores(self, question: str) -> np.ndarray:
        meaning = self._vectors.scores(question)
        return np.asarray(scaled(self._by_words.scores(question)) + _MEANING_WEIGHT * meaning)


class SearchMemory:
    def __init__(self, scorer: Scorer, options: MemoryOptions) -> None:
        self._scorer = scorer
        self._aliases = options.aliases
        self._snippets: list[Snippet] = []

    def observe(self, turn: Turn) -> None:
        for passage in passages(turn):
            text = with_aliases(said(passage, turn), self._aliases)
            self._scorer.add(Turn(turn.number, turn.speaker, text, turn.at))
            self._snippets.append(passage)

    def recall(self, question: str) -> Iterator[Snippet]:
        scores = self._scorer.scores(with_aliases(question, self._aliases))
        return (self._snippets[index] for index in best_first(scores))

    def contents(self) -> list[Snippet]:
        return list(self._snippets)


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
