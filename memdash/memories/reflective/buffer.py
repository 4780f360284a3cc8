"""The episodic buffer: episodes that fade, and routines that they merge into."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from memdash.core import Snippet, Turn
from memdash.extract.mood import is_question
from memdash.extract.statements import gives_advice
from memdash.memories.reflective.outcomes import Result
from memdash.memories.salience import Point
from memdash.retrieval.passages import passages
from memdash.text import terms

# On the buffer's clock, which ticks once for each turn and each day that passes.
_LIFETIMES = {"small talk": 36, "routine": 120, "remark": 900, "setback": 3_000}
_FACT_WEIGHT = 0.4
_FAMILIAR = 0.6  # share of an episode's word pairs seen before, names aside
_ROUTINE_SIZE = 4
_MOSTLY_ROUTINE = 0.4


@dataclass(slots=True)
class Routine:
    """Episodes that read alike."""

    times: int = 0

    @property
    def is_settled(self) -> bool:
        return self.times >= _ROUTINE_SIZE


@dataclass(slots=True)
class Episode:
    turn: Turn
    kind: str  # a key of _LIFETIMES
    novelty: float  # share of its terms that were new
    born: int
    routine: Routine
    passages: list[Snippet]
    is_aside: bool  # it states something, and is no report of work
    kept_by: int = 0  # how many lessons and facts rest on it; these stop it fading


class EpisodicBuffer:
    def __init__(self) -> None:
        self.episodes: dict[int, Episode] = {}  # by turn number, oldest first
        self.frequency: Counter[str] = Counter()  # in how many episodes each term has stood
        self._routines: list[Routine] = []
        self._routine_by_pair: dict[tuple[str, str], int] = {}
        self._expiries: list[tuple[int, int]] = []
        self._clock = 0
        self._latest_day = 0

    def add(self, turn: Turn, said: list[Point], result: Result) -> Episode:
        found = terms(turn.body)
        distinct = set(found)
        new = sum(term not in self.frequency for term in distinct)
        routine = self._join_routine(turn, found, said)
        if result.is_setback:
            kind = "setback"
        elif routine.is_settled and not (turn.feedback and new):
            kind = "routine"
        elif len(distinct) < 3 and result is Result.NONE and not new:
            kind = "small talk"
        else:
            kind = "remark"
        self._tick(turn)
        novelty = new / max(len(distinct), 8)  # a few new words in a short turn are no event
        stated = sum(len(part.terms) for part in said if not is_question(part.text))
        is_aside = stated >= 3 and not (turn.action or turn.outcome)
        episode = Episode(turn, kind, novelty, self._clock, routine, passages(turn), is_aside)
        if (new or kind != "routine") and _states_a_fact(turn, said):
            episode.kept_by += 1
        self.episodes[turn.number] = episode
        self.frequency.update(distinct)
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

    def forget(self) -> None:
        while self._expiries and self._expiries[0][0] <= self._clock:
            episode = self.episodes.get(heapq.heappop(self._expiries)[1])
            if episode and not episode.kept_by:
                del self.episodes[episode.turn.number]

    def asides(self) -> list[Episode]:
        """In a log that is mostly routine, the remarks that were made only once, newest first."""
        settled = sum(each.times for each in self._routines if each.is_settled)
        if settled <= _MOSTLY_ROUTINE * sum(each.times for each in self._routines):
            return []
        held = reversed(self.episodes.values())
        return [each for each in held if each.is_aside and each.routine.times == 1]

    def _join_routine(self, turn: Turn, found: list[str], said: list[Point]) -> Routine:
        named = {term for part in said for name in part.names for term in terms(name)}
        pairs = list(pairwise(term for term in (turn.speaker, *found) if term not in named))
        votes = Counter(self._routine_by_pair[p] for p in pairs if p in self._routine_by_pair)
        if pairs and votes.total() >= _FAMILIAR * len(pairs):
            [(place, _)] = votes.most_common(1)
        else:
            place = len(self._routines)
            self._routines.append(Routine())
        for pair in pairs:
            self._routine_by_pair.setdefault(pair, place)
        routine = self._routines[place]
        routine.times += 1
        return routine

    def _tick(self, turn: Turn) -> None:
        day = turn.at.toordinal() if turn.at else 0
        self._clock += 1 + (max(day - self._latest_day, 0) if self._latest_day else 0)
        self._latest_day = max(day, self._latest_day)

    def _schedule(self, episode: Episode) -> None:
        expiry = episode.born + _LIFETIMES[episode.kind]
        heapq.heappush(self._expiries, (expiry, episode.turn.number))


def _states_a_fact(turn: Turn, said: list[Point]) -> bool:
    """Whether it says something of a named thing, and is neither a log of work nor advice."""
    is_weighty = any(part.names and part.weight >= _FACT_WEIGHT for part in said)
    return is_weighty and not (turn.action or turn.outcome or gives_advice(turn))
