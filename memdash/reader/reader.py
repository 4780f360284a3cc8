"""From a question and the lines of a context to one option, several, or none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.conversation.model import Answer
from memdash.core import Embedder
from memdash.reader.match import Match
from memdash.reader.model import Signals, Weights, load_weights, weigh
from memdash.reader.options import Option
from memdash.reader.passage import Library, Passage
from memdash.reader.sets import may_join, membership_signals
from memdash.reader.support import Candidate, find_candidates


class Reading(NamedTuple):
    match: Match
    ranked: list[tuple[float, Candidate]]  # best first; of two equals, the later

    def companions(self) -> Iterator[tuple[Option, Signals]]:
        """Each other value that could be part of the answer, at its best support."""
        top, best = self.ranked[0]
        seen = {best.mention.option}
        for score, other in self.ranked[1:]:
            if other.mention.option not in seen and may_join(self.match, best, other):
                seen.add(other.mention.option)
                yield other.mention.option, membership_signals(self.match, best, other, top - score)


class RuleReader:
    """Picks from the options. Its caches never change an answer; use one for each thread."""

    def __init__(self, embedder: Embedder | None = None, weights: Weights | None = None) -> None:
        self._embedder = embedder
        self._weights = weights or load_weights(embeddings=embedder is not None)
        self._library = Library((), self._weights.conflict)
        self._answers: dict[tuple[str, tuple[str, ...]], Answer | None] = {}

    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        self._use(options)
        key = question, tuple(lines)  # a sweep sends the same context at many budgets
        if key not in self._answers:
            self._answers[key] = self._choose(self.consider(question, lines, options))
        return self._answers[key]

    def consider(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Reading:
        """Every candidate answer with its support."""
        self._use(options)
        index, passage = self._library.index, self._library.passage(lines)
        match = Match(self._library.question(question), passage, self._likeness(question, passage))
        weights = self._weights.support
        scored = [
            (round(weigh(one.of_chain, weights) + weigh(one.of_value, weights), 6), one)
            for one in find_candidates(match, index)
        ]
        scored.sort(key=lambda pair: (pair[0], pair[1].chain.places[-1]), reverse=True)
        return Reading(match, scored)

    def _use(self, options: Sequence[str]) -> None:
        if self._library.options != tuple(options):
            self._library = Library(tuple(options), self._weights.conflict)
            self._answers = {}

    def _choose(self, reading: Reading) -> Answer | None:
        if not reading.ranked or reading.ranked[0][0] < 0:
            return None
        chosen = [reading.ranked[0][1].mention.option]
        for option, signals in reading.companions():
            belongs = weigh(signals, self._weights.membership) > 0
            if belongs and not any(map(option.overlaps, chosen)):
                chosen.append(option)
        return tuple(option.text for option in chosen) if len(chosen) > 1 else chosen[0].text

    def _likeness(self, question: str, passage: Passage) -> list[float] | None:
        if self._embedder is None or not passage.texts:
            return None
        vectors = self._embedder.embed([question, *(line.text for line in passage.lines)])
        return [round(value, 4) for value in (vectors[1:] @ vectors[0]).tolist()]
