"""The semantic store: facts, preferences and rules, each with its reason and source episodes."""

import re
from collections.abc import Iterator, Sequence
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
_ASSOCIATED = 0.35  # the weight of a word that is not the question's own
_MEASURES = {"<time>": TIME, "<date>": DATE, "<money>": re.compile(r"[£$€¥] ?\d")}
_FLOOR, _OFF_CONDITION = 0.4, 0.2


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
        self._strengths = Column(np.float32)

    def add(self, lesson: Belief, strength: float, about: Sequence[str], gist: str) -> None:
        """`about` are the terms that should find the lesson, and `gist` is its text to embed."""
        lesson.index = self._index.add([*about, *_measures(gist)])
        self.lessons.append(lesson)
        self._strengths.append(strength)
        if self._dense:
            self._dense.add(gist)

    def retire(self, lesson: Belief, now: int) -> None:
        lesson.revised_at = now
        self._strengths.values[lesson.index] = 0

    def related(self, text: str) -> Iterator[Belief]:
        """Current lessons that share words with the text, closest first."""
        scores = self._index.scores(dict.fromkeys(terms(text), 1.0))
        return (self.lessons[index] for index in best_first(scores * (self._strengths.values > 0)))

    def ranked(self, question: str, about: str) -> Iterator[Belief]:
        """Current lessons by strength and relevance. `about` has the words to find them by.

        A lesson counts even with no word in common, unless it holds only under a condition.
        """
        strengths = self._strengths.values
        own = dict.fromkeys((*terms(question), *_measures(question)), 1.0)
        asked = dict.fromkeys(terms(about), _ASSOCIATED) | own
        match = scaled(self._index.scores(asked) * (strengths > 0))
        if self._dense and self.lessons:
            near = (self._dense.scores(question) - _UNRELATED) / (_RELATED - _UNRELATED)
            match = scaled((match + np.maximum(near, 0)) * (strengths > 0))
        # A rule from experience brings several episodes, so an incidental word must not call it up.
        floors = np.array([_FLOOR * (not each.condition) for each in self.lessons])
        is_off = [bool(each.condition) and not own.keys() & each.condition for each in self.lessons]
        scores = np.sqrt(strengths) * (floors + (1 - floors) * match)
        scores[is_off] *= _OFF_CONDITION
        return (self.lessons[index] for index in best_first(scores))


def _measures(text: str) -> list[str]:
    """A term for each kind of measure in a text, so that one hour or sum finds any other."""
    return [name for name, pattern in _MEASURES.items() if pattern.search(text)]
