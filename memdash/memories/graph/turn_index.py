"""The turns as rows: their words, speaker, sitting, date and traits, ready for arithmetic."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from memdash.core import Embedder, Snippet, Turn
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.traits import TRAITS
from memdash.memories.graph.weights import Weights
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import TurnVectors
from memdash.text import terms

_PAUSE_BETWEEN_SITTINGS = timedelta(hours=3)
_PREFIX = 4
_TRAIT_COLUMNS = {name: column for column, name in enumerate(TRAITS)}


@dataclass(slots=True, eq=False)
class TurnNode:
    turn: Turn
    snippet: Snippet
    edges: tuple[Edge, ...]
    mentions: tuple[str, ...]  # entities, whether or not a fact was found about them
    terms: tuple[str, ...]  # with the names that its pronouns stand for
    traits: np.ndarray
    says_more: bool  # it has sentences besides those of its facts
    antecedent: int | None  # the earlier turn that it cannot be read without

    @property
    def is_outdated(self) -> bool:
        for edge in self.edges:
            if edge.closed_by is None:
                return False
        return bool(self.edges)

    def still_says(self, asked: Iterable[str]) -> bool:
        """Whether any of these terms stands only in sentences that gave no fact."""
        if len(self.turn.body) <= len(self.edges[0].sentence):
            return False
        in_facts = {term for edge in self.edges for term in terms(edge.sentence)}
        return not (set(terms(self.turn.body)) - in_facts).isdisjoint(asked)

    def showing(self, edges: Iterable[Edge]) -> Snippet:
        return Snippet(self.snippet.text, self.snippet.sources, tuple(e.fact for e in edges))


class TurnIndex:
    def __init__(self, embedder: Embedder | None, weights: Mapping[str, Weights]) -> None:
        self.nodes: list[TurnNode] = []
        self.row_of: dict[int, int] = {}
        self.words = Bm25Index(k1=0.9, b=0.4)
        self.vectors = TurnVectors(embedder) if embedder else None
        self._by_prefix: dict[str, list[str]] = defaultdict(list)
        self.rows_by_speaker: dict[str, Column] = {}
        self.speakers_by_word: dict[str, list[str]] = defaultdict(list)
        self.sittings = Column(np.intp)
        self.sitting_starts = Column(np.intp)
        self.days = Column(np.int32)  # 0 for a turn without a date
        self.months = Column(np.int32)  # year * 12 + month - 1
        self.priors = {style: Column(np.float32) for style in weights}
        self._traits = Column(np.float32, len(TRAITS))
        self._trait_weights = {
            style: np.array([each.get(name, 0.0) for name in TRAITS], np.float32)
            for style, each in weights.items()
        }

    def __len__(self) -> int:
        return len(self.nodes)

    def trait(self, name: str) -> np.ndarray:
        return self._traits.values[:, _TRAIT_COLUMNS[name]]

    def place_in_sitting(self, turn: Turn) -> int | None:
        """Where the next turn would stand, or None when the conversation has no sittings."""
        if turn.session is None and turn.at is None:
            return None
        return 0 if self._opens_sitting(turn) else len(self) - int(self.sitting_starts.values[-1])

    def add(self, node: TurnNode) -> None:
        turn, row = node.turn, len(self)
        if self._opens_sitting(turn):
            self.sitting_starts.append(row)
        self.sittings.append(len(self.sitting_starts) - 1)
        self.nodes.append(node)
        self.row_of[turn.number] = row
        for term in dict.fromkeys(node.terms):
            if not self.words.frequency(term) and len(term) >= _PREFIX and term.isalpha():
                self._by_prefix[term[:_PREFIX]].append(term)
        self.words.add(node.terms)
        if self.vectors:
            self.vectors.add(turn)
        if turn.speaker not in self.rows_by_speaker:
            self.rows_by_speaker[turn.speaker] = Column(np.intp)
            for word in dict.fromkeys(turn.speaker.split()):
                self.speakers_by_word[word].append(turn.speaker)
        self.rows_by_speaker[turn.speaker].append(row)
        self.days.append(turn.at.toordinal() if turn.at else 0)
        self.months.append(turn.at.year * 12 + turn.at.month - 1 if turn.at else 0)
        for style, priors in self.priors.items():
            priors.append(node.traits @ self._trait_weights[style])
        self._traits.append(node.traits)

    def forms_of(self, term: str) -> list[str]:
        """The term if it occurs, and forms that stemming leaves apart: "auth", "authentication"."""
        kindred = [
            other
            for other in self._by_prefix.get(term[:_PREFIX], ())[:24]
            if other != term and (other.startswith(term[:6]) or term.startswith(other))
        ]
        return [term, *kindred] if self.words.frequency(term) else kindred

    def _opens_sitting(self, turn: Turn) -> bool:
        if not self.nodes:
            return True
        last = self.nodes[-1].turn
        if turn.session != last.session:
            return True
        return bool(turn.at and last.at and abs(turn.at - last.at) > _PAUSE_BETWEEN_SITTINGS)
