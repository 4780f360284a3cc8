"""Ranks the turns for a question: seed, spread, walk, and stop when the answer is in hand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from memdash.core import Snippet
from memdash.extract.relations import NEWS, REPLACEMENT
from memdash.extract.values import likeness
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.match import Match
from memdash.memories.graph.question import Question
from memdash.memories.graph.seeding import EVERY, Signal, seed_signals
from memdash.memories.graph.spreading import spread_signals
from memdash.memories.graph.turn_index import TurnIndex, TurnNode
from memdash.memories.graph.walk import Path, best_path
from memdash.memories.graph.weights import Weights
from memdash.retrieval.ranking import best_first

# Scores are log odds, so each margin is a ratio to the best turn's chance of being evidence.
_SEED_MARGIN = 3.5
_UPDATE_MARGIN = 5.0
_MARGIN = 7.0
_SEEDS = 5
_CHAINED = 4  # this many of the best turns bring their chains with them
_SIZE_PENALTY = 0.7
_CROWDING_PENALTY = 0.7
_LONGEST_LIST = 250


class Recall:
    def __init__(
        self, question: Question, index: TurnIndex, ledger: Ledger, weights: Mapping[str, Weights]
    ) -> None:
        self._index, self._ledger = index, ledger
        self.match = Match(question, index)
        self.style = "speaker" if self.match.speakers and len(index.sitting_starts) > 1 else "thing"
        self._weights = weights[self.style]
        self.signals: list[Signal] = []
        self.scores = index.priors[self.style].values.copy()
        self._add(seed_signals(self.match))
        seeds = self._leading(_SEED_MARGIN, _SEEDS)
        odds = np.exp(self.scores[seeds] - self.scores[seeds[0]])
        beliefs = list(zip(seeds, (odds / odds.sum()).tolist(), strict=True))
        self._add(spread_signals(self.match, ledger, beliefs))
        self._leaders = self._leading(_UPDATE_MARGIN, 2 * _SEEDS)
        self.path = best_path(self.match, ledger, self._leaders[:_SEEDS], self.scores)
        walked = self.path.edges if self.path else ()
        self._path_rows = list({index.row_of[edge.turn]: None for edge in walked})
        if self.path:
            self._add([("on_path", self._path_rows, self.match.share[self.path.bits])])

    def snippets(self) -> Iterator[Snippet]:
        nodes, wants_history = self._index.nodes, self.match.question.about_past
        sent: set[int] = set()
        for ranked in self._ranked():
            for row in self._chain(ranked) if len(sent) < _CHAINED else (ranked,):
                node = nodes[row]
                is_stale = not (wants_history or node.says_more) and node.is_outdated
                if row in sent or (is_stale and not node.still_says(self.match.tracked)):
                    continue
                sent.add(row)
                yield self._with_path(node) if row in self._path_rows else node.snippet

    def _add(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            name, rows, values = signal
            self.signals.append(signal)
            weight = self._weights.get(name, 0.0)
            if rows is EVERY:
                self.scores += weight * values
            else:
                self.scores[rows] += weight * values

    def _leading(self, margin: float, most: int) -> list[int]:
        rows = (self.scores >= self.scores.max() - margin).nonzero()[0]
        values = self.scores[rows]
        if len(rows) > 16 * most:
            kept = values >= np.partition(values, -most)[-most]
            rows, values = rows[kept], values[kept]
        return list(rows[values.argsort(kind="stable")[: -most - 1 : -1]].tolist())

    def _ranked(self) -> Iterable[int]:
        if self.path and self._settles_the_question(self.path):
            return [*self._path_rows, *self._possible_updates(self.path)]
        # Under a budget, what counts is the chance of being evidence for each token spent.
        worth = self.scores - _SIZE_PENALTY * self._index.trait("length")
        worth -= worth.max() - _MARGIN
        if self.match.question.several and len(self._index.sitting_starts) > 1:
            return self._across_sittings(worth)
        return best_first(worth)

    def _across_sittings(self, worth: np.ndarray) -> list[int]:
        """The parts of a list are told on different days, so no one sitting may crowd it."""
        taken: Counter[int] = Counter()
        discounted = {}
        for row in islice(best_first(worth), _LONGEST_LIST):
            sitting = self._index.sittings.values.item(row)
            discounted[row] = worth.item(row) - _CROWDING_PENALTY * min(taken[sitting], 3)
            taken[sitting] += 1
        return sorted(discounted, key=discounted.__getitem__, reverse=True)

    def _chain(self, row: int) -> list[int]:
        """A turn with the rest of its join, and with the turns that their pronouns refer to."""
        is_join = self.path and row in self._path_rows and self.match.share[self.path.bits] > 0.7
        rows = [row, *self._path_rows] if is_join else [row]
        referred = (self._index.nodes[each].antecedent for each in rows)
        return rows + [self._index.row_of[turn] for turn in referred if turn in self._index.row_of]

    def _settles_the_question(self, path: Path) -> bool:
        """Every word is accounted for, and the path ends in the one value that there can be."""
        match, last = self.match, path.edges[-1]
        question, leaders = match.question, (self._index.nodes[row] for row in self._leaders)
        unexplained = [term for bit, term in enumerate(match.tracked) if not path.bits >> bit & 1]
        return (
            bool(path.bits)
            and all(term in question.focus for term in (*unexplained, *match.unknown))
            and not (question.about_past or question.several or self.style == "speaker")
            and path.end == last.value
            and question.fit(path.end).is_wanted
            and self._ledger.has_one_value(last)
            and not any(self._index.nodes[row].says_more for row in self._path_rows)
            and not any(node.is_outdated and node.still_says(match.tracked) for node in leaders)
        )

    def _possible_updates(self, path: Path) -> Iterator[int]:
        """Later turns that may have changed the answer in words that no rule understood."""
        for row in self._leaders:
            if row > min(self._path_rows) and self._index.trait("asks")[row] < 1:
                node = self._index.nodes[row]
                has_rival = any(likeness(path.end, name) == 2 for name in node.mentions)
                announces = NEWS.search(node.turn.text) or REPLACEMENT.search(node.turn.text)
                if has_rival or (announces and self.match.bits[row]):
                    yield row

    def _with_path(self, node: TurnNode) -> Snippet:
        return node.showing(edge for edge in node.edges if self.path and edge in self.path.edges)
