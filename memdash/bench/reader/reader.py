"""From a question and the lines of a context to one option, several, or none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.bench.reader.chains import Match, find_chains
from memdash.bench.reader.model import Signals, Weights, load_weights, weigh
from memdash.bench.reader.options import Option
from memdash.bench.reader.passage import Library, Passage
from memdash.bench.reader.question import parse_question
from memdash.bench.reader.sets import may_join, membership_signals
from memdash.bench.reader.support import Candidate, find_candidates
from memdash.core import Embedder
from memdash.scenario.model import Answer


class Reading(NamedTuple):
    match: Match
    ranked: list[tuple[float, Candidate]]  # best first

    def companions(self) -> Iterator[tuple[Option, Signals]]:
        """Each other value that could be part of the answer, at its best support."""
        top, best = self.ranked[0]
        seen = {best.mention.option}
        for score, other in self.ranked[1:]:
            if other.mention.option not in seen and may_join(best, other):
                seen.add(other.mention.option)
                yield other.mention.option, membership_signals(self.match, best, other, top - score)


class RuleReader:
    """Picks from the options. Its caches save time and never change an answer."""

    def __init__(self, embedder: Embedder | None = None, weights: Weights | None = None) -> None:
        self._embedder = embedder
        self._weights = weights or load_weights(embeddings=embedder is not None)
        self._library = Library((), self._weights.conflict)

    def read(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Answer | None:
        reading = self.consider(question, lines, options)
        if not reading.ranked or reading.ranked[0][0] < 0:
            return None
        chosen = [reading.ranked[0][1].mention.option]
        for option, signals in reading.companions():
            belongs = weigh(signals, self._weights.membership) > 0
            if belongs and not any(map(option.overlaps, chosen)):
                chosen.append(option)
        return tuple(option.text for option in chosen) if len(chosen) > 1 else chosen[0].text

    def consider(self, question: str, lines: Sequence[str], options: Sequence[str]) -> Reading:
        """Every candidate answer with its support."""
        library = self._library
        if library.options != tuple(options):
            library = self._library = Library(tuple(options), self._weights.conflict)
        passage = Passage(lines, library)
        match = Match(parse_question(question, library.index), passage)
        likeness = self._likeness(question, passage)
        candidates = find_candidates(match, find_chains(match, likeness), library.index, likeness)
        scored = [(weigh(one.signals, self._weights.support), one) for one in candidates]
        return Reading(match, sorted(scored, key=lambda pair: -pair[0]))

    def _likeness(self, question: str, passage: Passage) -> list[float] | None:
        if self._embedder is None or not passage.lines:
            return None
        vectors = self._embedder.embed([question, *(line.text for line in passage.lines)])
        return [round(value, 4) for value in (vectors[1:] @ vectors[0]).tolist()]
