"""What an agent's next step is likely to need.

A message in an agent's log is seldom a question about the past. It is a tool's result or a "go
ahead", and what the reply needs from memory is an id or a path that the message does not name.
"""

from collections.abc import Iterable, Mapping, Set

import numpy as np

from memdash.retrieval.ranker.identifiers import KINDS, Identifiers
from memdash.retrieval.ranker.match import Match
from memdash.retrieval.ranker.weights import Weights, load_weights

_LONGEST_MESSAGE = 20_000  # characters
# The features whose worth may vary with the kind of identifier.
CROSSED_WITH_KIND = (
    "base",
    "age",
    "called",
    "coined",
    "recently_said",
    "crowd",
    "like_called",
    "by_assistant",
)


class NextStep:
    def __init__(
        self, match: Match, scores: np.ndarray, identifiers: Identifiers, message: str
    ) -> None:
        self.match, self.identifiers = match, identifiers
        odds = np.exp(scores - scores.max())
        self.answers = odds / odds.sum()  # each row's chance of being the one that answers
        self.sighted = np.array(identifiers.sighted, np.intp)
        self.sighted_in = np.array(identifiers.sighted_in, np.intp)
        self.in_message = identifiers.known_in(message[:_LONGEST_MESSAGE])
        self.features: dict[str, np.ndarray] = {}  # kept for fitting the weights
        self.scores = np.zeros(len(identifiers), np.float32)
        self.add(self._features(), load_weights("identifiers"))

    def add(self, features: Mapping[str, np.ndarray], weights: Weights) -> None:
        """Adds features to each identifier's log odds of being needed."""
        self.features |= features
        kinds = self.identifiers.history("kind").astype(np.intp)
        for name, values in features.items():
            weight = weights.get(name, 0.0)
            by_kind = [weight + weights.get(f"{name}*{kind}", 0.0) for kind in KINDS]
            varies = min(by_kind) != max(by_kind)
            self.scores += values * (np.array(by_kind, np.float32)[kinds] if varies else weight)

    def chances(self, in_view: Set[int]) -> np.ndarray:
        """Each identifier's chance of being needed; 0 for those that the prompt has already."""
        chances = 1 / (1 + np.exp(-self.scores.clip(-30, 30)))
        rows = (row for turn in in_view for row in self.identifiers.rows_by_turn.get(turn, ()))
        shown = [number for row in rows for number in self.identifiers.by_row[row]]
        chances[shown + self.in_message] = 0
        return np.asarray(chances)

    def _features(self) -> dict[str, np.ndarray]:
        history, now = self.identifiers.history, self.identifiers.turns
        last_call, last_said = history("last_call"), history("last_said")
        called = last_call >= 0
        shapes = history("shape").astype(np.intp)
        before = history("follows").astype(np.intp)
        recently_called = called / (now - last_call)
        in_message = np.zeros(len(shapes), np.float32)
        in_message[self.in_message] = 1
        return {
            "base": np.ones(len(shapes), np.float32),
            "size_of_log": np.full(len(shapes), np.log(len(shapes)), np.float32),
            "length": history("length"),
            "age": np.log(now - history("last_turn")),
            "first_age": np.log(now - history("first_turn")),
            "in_many_turns": np.log(history("turns").clip(1)),
            "called": called,
            "calls": np.log1p(history("calls")),
            "recently_called": np.sqrt(recently_called),
            "recently_said": np.sqrt((last_said >= 0) / (now - last_said)),
            "said_since_call": last_said > last_call,
            "by_user": history("by_user") > 0,
            "by_assistant": history("by_assistant") > 0,
            "by_tool": history("by_tool") > 0,
            "coined": history("coined"),
            "defined": history("defined"),
            "named_id": history("named_id"),
            "crowd": history("crowd"),
            "like_called": (np.bincount(shapes, called) / (np.bincount(shapes) + 1))[shapes],
            "many_alike": np.log(np.bincount(shapes))[shapes],
            "next_in_list": np.sqrt(recently_called[before]) * (before >= 0) * ~called,
            "beside_called": self._best_of_rows(self._best_of_identifiers(recently_called)),
            "beside_message": self._best_of_rows(self._best_of_identifiers(in_message)),
            "in_match": self._best_of_rows(self.match.scores),
            "named_by_message": self._named_by(self.match.question.terms),
            "named_by_last_turn": self._named_by(self.match.index.terms[-1]),
        }

    def _best_of_rows(self, values: np.ndarray) -> np.ndarray:
        """For each identifier, the largest value among the rows that it stands in."""
        best = np.zeros(len(self.identifiers), np.float32)
        np.maximum.at(best, self.sighted, values[self.sighted_in])
        return best

    def _best_of_identifiers(self, values: np.ndarray) -> np.ndarray:
        best = np.zeros(len(self.answers), np.float32)
        np.maximum.at(best, self.sighted_in, values[self.sighted])
        return best

    def _named_by(self, terms: Iterable[str]) -> np.ndarray:
        """How well some words pick each identifier out, as "the parser" does `src/parser.py`."""
        named = np.zeros(len(self.identifiers), np.float32)
        for term in dict.fromkeys(terms):
            if numbers := self.identifiers.by_term.get(term):
                named[np.array(numbers)] += len(numbers) ** -0.5
        return np.log1p(named)
