"""The turns as rows: their words, speaker, sitting, date and traits, ready for arithmetic."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from memdash.core import Embedder, Snippet, Turn
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.traits import TRAITS
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import DenseIndex
from memdash.text import terms

_PAUSE_BETWEEN_SITTINGS = timedelta(hours=3)
_PREFIX = 4


@dataclass(slots=True, eq=False)
class TurnNode:
    turn: Turn
    edges: tuple[Edge, ...]
    mentions: tuple[str, ...]  # entities, whether or not a fact was found about them
    terms: tuple[str, ...]  # with the names that its pronouns stand for
    traits: np.ndarray
    says_more: bool  # it has sentences besides those of its facts
    antecedent: int | None  # the earlier turn that it cannot be read without

    @property
    def is_outdated(self) -> bool:
        return bool(self.edges) and all(edge.closed_by for edge in self.edges)

    def snippet(self, edges: tuple[Edge, ...] | None = None) -> Snippet:
        facts = tuple([edge.fact for edge in (self.edges if edges is None else edges)])
        return Snippet(self.turn.line, (self.turn.number,), facts)


class TurnIndex:
    def __init__(self, embedder: Embedder | None, trait_weights: np.ndarray) -> None:
        self.nodes: list[TurnNode] = []
        self.row_of: dict[int, int] = {}
        self.words = Bm25Index(k1=0.9, b=0.4)
        self.vectors = DenseIndex(embedder) if embedder else None
        self.by_prefix: dict[str, list[str]] = defaultdict(list)
        self.rows_by_speaker: dict[str, Column] = {}
        self.speakers_by_term: dict[str, list[str]] = defaultdict(list)
        self.sittings = Column(np.intp)
        self.days = Column(np.int32)  # 0 for a turn without a date
        self.months = Column(np.int32)  # year * 12 + month - 1
        self.priors = Column(np.float32)
        self._traits = {name: Column(np.float32) for name in TRAITS}
        self._trait_weights = trait_weights
        self._sitting_start = 0

    def __len__(self) -> int:
        return len(self.nodes)

    def trait(self, name: str) -> np.ndarray:
        return self._traits[name].values

    def place_in_sitting(self, turn: Turn) -> int | None:
        """Where the next turn would stand, or None when the conversation has no sittings."""
        if turn.session is None and turn.at is None:
            return None
        return 0 if self._opens_sitting(turn) else len(self) - self._sitting_start

    def add(self, node: TurnNode) -> None:
        turn, row = node.turn, len(self)
        opens = self._opens_sitting(turn)
        self._sitting_start = row if opens else self._sitting_start
        self.sittings.append(self.sittings.values[-1] + opens if row else 0)
        self.nodes.append(node)
        self.row_of[turn.number] = row
        for term in dict.fromkeys(node.terms):
            if not self.words.frequency(term) and len(term) >= _PREFIX and term.isalpha():
                self.by_prefix[term[:_PREFIX]].append(term)
        self.words.add(node.terms)
        if self.vectors:
            self.vectors.add(turn.line)
        if turn.speaker not in self.rows_by_speaker:
            self.rows_by_speaker[turn.speaker] = Column(np.intp)
            for term in dict.fromkeys(terms(turn.speaker)):
                self.speakers_by_term[term].append(turn.speaker)
        self.rows_by_speaker[turn.speaker].append(row)
        self.days.append(turn.at.toordinal() if turn.at else 0)
        self.months.append(turn.at.year * 12 + turn.at.month - 1 if turn.at else 0)
        self.priors.append(node.traits @ self._trait_weights)
        for column, value in zip(self._traits.values(), node.traits.tolist(), strict=True):
            column.append(value)

    def kindred(self, term: str) -> list[str]:
        """Other forms of a word that stemming leaves apart: "auth" and "authentication"."""
        if len(term) < _PREFIX:
            return []
        return [
            other
            for other in self.by_prefix.get(term[:_PREFIX], ())[:24]
            if other != term and (other.startswith(term[:6]) or term.startswith(other))
        ]

    def _opens_sitting(self, turn: Turn) -> bool:
        if not self.nodes:
            return True
        last = self.nodes[-1].turn
        if turn.session != last.session:
            return True
        return bool(turn.at and last.at and abs(turn.at - last.at) > _PAUSE_BETWEEN_SITTINGS)
