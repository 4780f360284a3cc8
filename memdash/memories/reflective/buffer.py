"""The episodic buffer: searchable episodes that fade, and routines that they merge into."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from memdash.core import Embedder, Snippet, Turn
from memdash.extract.mood import is_question
from memdash.memories.reflective.outcomes import Outcome, Result
from memdash.memories.salience import Point
from memdash.memories.search.memory import searchable
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.column import Column
from memdash.retrieval.dense import DenseIndex, standing_out
from memdash.retrieval.passages import passages
from memdash.retrieval.ranking import scaled
from memdash.text import terms

# Half-lives on the buffer's clock, which ticks once for each turn and each day that passes.
_HALF_LIVES = {"small talk": 12, "routine": 40, "remark": 300, "setback": 1_000}
_HALVINGS_TO_FORGET = 3
_FAMILIAR = 0.6  # share of an episode's word pairs seen before, names aside
_ROUTINE_SIZE = 4
_ROUTINE_WEIGHT = 0.4
_SETBACK_WEIGHTS = {Result.FAILURE: 0.75, Result.UNUSUAL: 0.5}
_MOSTLY_ROUTINE = 0.4
_NEIGHBOUR_SHARE = 0.35
_NEARLY_AS_WELL = 0.7


@dataclass(slots=True)
class Episode:
    turn: Turn
    index: int
    outcome: Outcome
    kind: str  # a key of _HALF_LIVES
    novelty: float  # share of its terms that were new
    familiar: bool  # it reads like an earlier episode
    born: int
    routine: int
    passages: list[Snippet]
    kept_by: int = 0  # how many lessons and facts rest on it; these stop it fading


@dataclass(frozen=True, slots=True)
class Forgotten:
    turn: int
    at: int
    why: str  # "merged" into a routine, or "faded"


class EpisodicBuffer:
    def __init__(self, embedder: Embedder | None) -> None:
        self.episodes: dict[int, Episode] = {}  # by turn number, oldest first
        self.forgotten: list[Forgotten] = []
        self._numbers: list[int] = []
        self._index = Bm25Index()  # of passages, like the dense one
        self._first_passages = Column(np.intp)  # of each episode
        self._dense = DenseIndex(embedder) if embedder else None
        self._held = Column(np.float32)
        self._setbacks = Column(np.float32)
        self._asides = Column(np.float32)
        self._routine_of = Column(np.intp)
        self._routine_sizes = Column(np.intp)
        self._routine_by_pair: dict[tuple[str, str], int] = {}
        self._latest_of_routine: dict[int, Turn] = {}
        self._expiries: list[tuple[int, int]] = []
        self._clock = 0
        self._latest_day = 0

    def add(self, turn: Turn, said: list[Point], outcome: Outcome) -> Episode:
        found = terms(turn.body)
        distinct = set(found)
        new = sum(not self._index.frequency(term) for term in distinct)
        routine = self._join_routine(turn, found, said)
        repeats = int(self._routine_sizes.values[routine])
        if outcome.result.is_setback and not outcome.common:
            kind = "setback"
        elif repeats >= _ROUTINE_SIZE and not (turn.feedback and new):
            kind = "routine"
        elif len(distinct) < 3 and outcome.result is Result.NONE and not new:
            kind = "small talk"
        else:
            kind = "remark"
        self._tick(turn)
        novelty = new / max(len(distinct), 8)  # a few new words in a short turn are no event
        episode = Episode(
            turn,
            len(self._numbers),
            outcome,
            kind,
            novelty,
            repeats > 1,
            self._clock,
            routine,
            passages(turn),
        )
        self.episodes[turn.number] = episode
        self._numbers.append(turn.number)
        self._first_passages.append(len(self._index))
        day = searchable(turn).removeprefix(turn.line)
        for passage in episode.passages:
            self._index.add(terms(passage.text + day))
            if self._dense:
                self._dense.add(passage.text)
        self._held.append(1)
        self._setbacks.append(_SETBACK_WEIGHTS[outcome.result] if kind == "setback" else 0)
        aside = kind in ("remark", "setback") and not (turn.action or turn.outcome)
        stated = sum(len(part.terms) for part in said if not is_question(part.text))
        self._asides.append(aside * (stated >= 3) * (0.8 + 0.2 * min(new / 5, 1)))
        self._routine_of.append(routine)
        self._schedule(episode)
        return episode

    def keep(self, turns: Iterable[int]) -> None:
        for number in turns:
            if number in self.episodes:
                self.episodes[number].kept_by += 1

    def release(self, turns: Iterable[int]) -> None:
        for number in turns:
            if episode := self.episodes.get(number):
                episode.kept_by -= 1
                self._schedule(episode)

    def forget(self, now: int) -> None:
        while self._expiries and self._expiries[0][0] <= self._clock:
            episode = self.episodes.get(heapq.heappop(self._expiries)[1])
            if episode and not episode.kept_by:
                del self.episodes[episode.turn.number]
                self._held.values[episode.index] = 0
                why = "merged" if episode.kind == "routine" else "faded"
                self.forgotten.append(Forgotten(episode.turn.number, now, why))

    def strength(self, episode: Episode) -> float:
        age = 0 if episode.kept_by else self._clock - episode.born
        return float(0.5 ** (age / _HALF_LIVES[episode.kind]))

    def is_routine(self, episode: Episode) -> bool:
        return bool(self._routine_sizes.values[episode.routine] >= _ROUTINE_SIZE)

    def routines(self) -> Iterator[tuple[int, Turn]]:
        """How often each routine has happened, and its latest example."""
        for routine, turn in self._latest_of_routine.items():
            yield int(self._routine_sizes.values[routine]), turn

    def frequency(self, term: str) -> int:
        return self._index.frequency(term)

    def at(self, index: int) -> Episode:
        return self.episodes[self._numbers[index]]

    def passage_scores(self, question: str) -> np.ndarray:
        scores = scaled(self._index.scores(terms(question)))
        if self._dense:
            scores = scores + 0.7 * standing_out(self._dense.scores(question)) ** 2
        return scores

    def matches(self, passage_scores: np.ndarray) -> np.ndarray:
        """How well each episode that is still held matches, from 0 to 1, by its best passage."""
        if not len(passage_scores):
            return passage_scores
        best = np.maximum.reduceat(passage_scores, self._first_passages.values)
        return scaled(best * self._held.values)

    def best_passages(self, episode: Episode, passage_scores: np.ndarray) -> list[Snippet]:
        """An episode's best passage, and those that match nearly as well."""
        first = self._first_passages.values[episode.index]
        scores = passage_scores[first : first + len(episode.passages)]
        best, *others = np.argsort(-scores, kind="stable")
        close = [each for each in others if scores[each] > _NEARLY_AS_WELL * scores[best]]
        return [episode.passages[each] for each in (best, *close)]

    def weigh(self, matches: np.ndarray, crowd: float, advice: bool) -> np.ndarray:
        """Each episode's score: its match, raised for replies, setbacks and one-off remarks.

        A routine episode counts in full only as far as it matches better than the `crowd`.
        """
        sizes, held = self._routine_sizes.values[self._routine_of.values], self._held.values
        routine = sizes >= _ROUTINE_SIZE
        amid_routine = advice and routine.sum() > _MOSTLY_ROUTINE * len(routine)
        asides = self._asides.values * held * (sizes == 1)
        if amid_routine:
            routine = asides == 0
        damped = _ROUTINE_WEIGHT * matches + 2 * np.maximum(matches - crowd, 0)
        own = np.where(routine, np.minimum(matches, damped), matches)
        scores, passed_on = own.copy(), _NEIGHBOUR_SHARE * own * ~routine
        scores[1:] += passed_on[:-1]
        scores[:-1] += passed_on[1:] / 2
        scores = scaled(scores * held) * own.max(initial=0)
        if advice:
            setbacks = self._setbacks.values
            scores = np.maximum(
                scores, setbacks * np.sqrt(matches) * scaled(matches * (setbacks > 0))
            )
        if amid_routine:
            # Whatever was said only once may be a lesson that no cue caught.
            scores = np.maximum(scores, asides * (0.48 + scaled(matches * asides)))
        return scores

    def _join_routine(self, turn: Turn, found: list[str], said: list[Point]) -> int:
        named = {term for part in said for name in part.names for term in terms(name)}
        pairs = list(pairwise(term for term in (turn.speaker, *found) if term not in named))
        votes = Counter(self._routine_by_pair[p] for p in pairs if p in self._routine_by_pair)
        if pairs and votes.total() >= _FAMILIAR * len(pairs):
            routine = votes.most_common(1)[0][0]
            self._routine_sizes.values[routine] += 1
            if self._routine_sizes.values[routine] >= _ROUTINE_SIZE:
                self._latest_of_routine[routine] = turn
        else:
            routine = len(self._routine_sizes)
            self._routine_sizes.append(1)
        for pair in pairs:
            self._routine_by_pair.setdefault(pair, routine)
        return routine

    def _tick(self, turn: Turn) -> None:
        day = turn.at.toordinal() if turn.at else 0
        self._clock += 1 + (max(day - self._latest_day, 0) if self._latest_day else 0)
        self._latest_day = max(day, self._latest_day)

    def _schedule(self, episode: Episode) -> None:
        expiry = episode.born + _HALVINGS_TO_FORGET * _HALF_LIVES[episode.kind]
        heapq.heappush(self._expiries, (expiry, episode.turn.number))
