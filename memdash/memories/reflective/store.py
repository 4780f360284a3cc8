"""The semantic store: lessons, each with its reason and source episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memdash.core import Embedder
from memdash.memories.reflective.buffer import EpisodicBuffer
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.dense import DenseIndex
from memdash.retrieval.ranking import best_first, scaled
from memdash.text import terms

MOST_SOURCES = 6  # episodes that a lesson keeps
# Cosines between which a lesson goes from unrelated to plainly related.
_UNRELATED, _RELATED = 0.1, 0.5
_FLOOR, _OFF_CONDITION = 0.4, 0.2


@dataclass(slots=True, eq=False)
class Belief:
    origin: str  # "stated", "experience" or "model"
    text: str
    reason: str
    sources: tuple[int, ...]
    speaker: str = ""
    condition: tuple[str, ...] = ()  # the terms under which a rule from experience holds
    revised_at: int | None = None


class SemanticStore:
    def __init__(self, buffer: EpisodicBuffer, embedder: Embedder | None) -> None:
        self.lessons: list[Belief] = []  # revised ones too
        self._index = Bm25Index(b=0.3)
        self._dense = DenseIndex(embedder) if embedder else None
        self._buffer = buffer

    def current(self) -> list[Belief]:
        return [lesson for lesson in self.lessons if lesson.revised_at is None]

    def add(self, lesson: Belief, about: Sequence[str], gist: str) -> None:
        """`about` are the terms that should find the lesson, and `gist` is its text to embed."""
        self.lessons.append(lesson)
        self._index.add(list(about))
        if self._dense:
            self._dense.add(gist)
        self._buffer.keep(lesson.sources)

    def retire(self, lesson: Belief, now: int) -> None:
        if lesson.revised_at is None:
            lesson.revised_at = now
            self._buffer.release(lesson.sources)

    def related(self, text: str) -> Iterator[Belief]:
        """Current lessons that share words with the text, closest first."""
        return self._by(self._index.scores(dict.fromkeys(terms(text), 1.0)))

    def ranked(self, question: str) -> Iterator[Belief]:
        """Current lessons, the most relevant first.

        A lesson counts even with no word in common, unless it holds only under a condition.
        """
        asked = dict.fromkeys(terms(question), 1.0)
        match = scaled(self._index.scores(asked))
        if self._dense and self.lessons:
            near = (self._dense.scores(question) - _UNRELATED) / (_RELATED - _UNRELATED)
            match = scaled(match + np.maximum(near, 0))
        scores = _FLOOR + (1 - _FLOOR) * match
        for at, lesson in enumerate(self.lessons):
            # A rule from experience brings several episodes, so a stray word must not call it up.
            if lesson.condition:
                scores[at] = match[at] * (1 if asked.keys() & lesson.condition else _OFF_CONDITION)
        return self._by(scores)

    def _by(self, scores: np.ndarray) -> Iterator[Belief]:
        ranked = (self.lessons[index] for index in best_first(scores))
        return (lesson for lesson in ranked if lesson.revised_at is None)
