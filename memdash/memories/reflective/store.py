"""The semantic store: facts, preferences and rules, each with its reason and source episodes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from memdash.core import Embedder
from memdash.extract.values import DATE, TIME
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import DenseIndex
from memdash.retrieval.ranking import best_first, scaled
from memdash.text import terms

# Cosines between which a lesson goes from unrelated to plainly related.
_UNRELATED, _RELATED = 0.1, 0.5
_MEASURE_WEIGHT = 0.7
_OFF_CONDITION = 0.45
_MEASURES = {"<time>": TIME, "<date>": DATE, "<money>": re.compile(r"[£$€¥] ?\d")}


@dataclass(slots=True, eq=False)
class Belief:
    kind: str  # "fact", "preference" or "rule"
    origin: str  # "stated", "experience" or "model"
    text: str
    reason: str
    sources: tuple[int, ...]
    written_at: int
    speaker: str = ""
    condition: tuple[str, ...] = ()  # the terms under which a rule from experience holds
    revised_at: int | None = None
    replaced_by: str | None = None
    index: int = -1  # its place in the store's search


class SemanticStore:
    def __init__(self, embedder: Embedder | None) -> None:
        self.facts: list[Belief] = []  # found through their episodes, so not indexed again
        self.lessons: list[Belief] = []  # revised ones too
        self._index = Bm25Index(b=0.3)
        self._dense = DenseIndex(embedder) if embedder else None
        self._conditions = Bm25Index()
        self._strengths = Column(np.float32)
        self._unconditional = Column(np.float32)

    def add(self, lesson: Belief, strength: float, about: Sequence[str], gist: str) -> None:
        """`about` are the terms that should find the lesson, and `gist` is its text to embed."""
        lesson.index = self._index.add([*about, *_measures(gist)])
        self.lessons.append(lesson)
        self._strengths.append(strength)
        self._unconditional.append(not lesson.condition)
        self._conditions.add(lesson.condition)
        if self._dense:
            self._dense.add(gist)

    def retire(self, lesson: Belief, now: int) -> None:
        lesson.revised_at = now
        self._strengths.values[lesson.index] = 0

    def related(self, text: str) -> Iterator[Belief]:
        """Current lessons that share words with the text, closest first."""
        scores = self._index.scores(dict.fromkeys(terms(text), 1.0))
        return (self.lessons[index] for index in best_first(scores * (self._strengths.values > 0)))

    def scores(self, question: str, asked: Mapping[str, float], floor: float) -> np.ndarray:
        """Strength times relevance.

        With a `floor`, a lesson counts even with no word in common, unless it names its condition.
        """
        strengths = self._strengths.values
        asked = {**asked, **dict.fromkeys(_measures(question), _MEASURE_WEIGHT)}
        match = scaled(self._index.scores(asked) * (strengths > 0))
        if self._dense and self.lessons:
            near = (self._dense.scores(question) - _UNRELATED) / (_RELATED - _UNRELATED)
            match = scaled((match + np.maximum(near, 0)) * (strengths > 0))
        # A rule from experience brings several episodes, so an incidental word must not call it up.
        on_point = np.maximum(
            self._unconditional.values, self._conditions.scores(terms(question)) > 0
        )
        match = match * np.maximum(on_point, _OFF_CONDITION)
        floors = floor * self._unconditional.values
        return np.asarray(np.sqrt(strengths) * (floors + (1 - floors) * match))


def _measures(text: str) -> list[str]:
    """A question about one hour or sum bears on a lesson about any other."""
    return [name for name, pattern in _MEASURES.items() if pattern.search(text)]
