"""Finds the condition, of one or two terms, under which attempts keep going wrong."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from math import comb

from memdash.memories.reflective.outcomes import Attempt, Result
from memdash.memories.reflective.store import MOST_SOURCES
from memdash.text import terms

_REMEMBERED = 4_096  # attempts, so that the cost does not grow with the conversation
_MOST_TRIED = 14  # terms of an attempt, and then conditions
_LEAST_SHARE = 0.65  # of the attempts under a condition that must have gone wrong
_LEAST_LIFT = 2.5  # times as often as attempts in general
_SAME_REPORT = 0.2  # the share of their terms that two reports have in common
_MOST_CHANCE = 0.2  # generous, since a missed warning costs more than a false one
ESTABLISHED = 3  # episodes; a rule that rests on two is tentative


@dataclass(frozen=True, slots=True)
class Pattern:
    condition: frozenset[str]
    support: tuple[Attempt, ...]  # the latest few, oldest first
    times: int
    tries: int

    def renews(self, old: "Pattern") -> bool:
        """Whether the other has the same condition, or rests mostly on the same attempts."""
        shared = sum(attempt in self.support for attempt in old.support)
        return old.condition == self.condition or 2 * shared > len(old.support)


class Tally:
    """The attempts at one kind of action."""

    def __init__(self) -> None:
        self._attempts: dict[int, Attempt] = {}  # by the turn of the deed, oldest first
        self._with_term: defaultdict[str, set[int]] = defaultdict(set)
        self._setbacks: set[int] = set()

    def add(self, attempt: Attempt) -> None:
        """Counts an attempt. One that starts with an earlier one's turn replaces that one."""
        deed = attempt.turns[0].number
        if deed in self._attempts or len(self._attempts) >= _REMEMBERED:
            gone = deed if deed in self._attempts else next(iter(self._attempts))
            self._setbacks.discard(gone)
            for term in self._attempts.pop(gone).situation:
                self._with_term[term].discard(gone)
        self._attempts[deed] = attempt
        for term in attempt.situation:
            self._with_term[term].add(deed)
        if attempt.result.is_setback:
            self._setbacks.add(deed)

    def explain(self, attempt: Attempt) -> Pattern | None:
        """The best-supported condition that this setback shares with others."""
        tagged, alike = self._with_term, self._setbacks
        # The added tries keep a few failures in a short log from passing for the norm.
        usual = len(alike) / (len(self._attempts) + 20)
        least_share = max(_LEAST_SHARE, usual * _LEAST_LIFT)
        if least_share > 1:
            return None
        counts = {term: len(tagged[term] & alike) for term in attempt.situation}
        shared = sorted((-n / len(tagged[term]), term) for term, n in counts.items() if n >= 2)
        likeliest = [term for _, term in shared[:_MOST_TRIED]]
        conditions = [*combinations(likeliest, 1), *combinations(likeliest, 2)]
        found = []
        for condition in conditions:
            tried = tagged[condition[0]] & tagged[condition[-1]]
            if len(deeds := sorted(tried & alike)) >= max(2, least_share * len(tried)):
                rank = len(tried) - 2 * len(deeds), len(condition)
                found.append((rank, condition, deeds, len(tried)))
        for _, condition, deeds, tries in sorted(found)[:_MOST_TRIED]:
            support = tuple(self._attempts[deed] for deed in deeds[-MOST_SOURCES:])
            pattern = Pattern(frozenset(condition), support, len(deeds), tries)
            if _is_credible(pattern, usual, len(conditions)):
                return pattern
        return None


def _is_credible(pattern: Pattern, usual: float, conditions: int) -> bool:
    """Whether a pattern beats chance, or its failures read alike. Some condition always fits."""
    support = pattern.support
    failures = sum(attempt.result is Result.FAILURE for attempt in support)
    reports = [set(terms(attempt.report)) for attempt in support]
    common = set.intersection(*reports)
    if len(support) < ESTABLISHED:
        return failures > 0 and len(common) > _SAME_REPORT * len(set.union(*reports))
    if common or 2 * failures < len(support):
        return bool(common)
    # A bound on the binomial tail, times the number of conditions that were tried.
    tries = round(len(support) * pattern.tries / pattern.times)
    chance = comb(tries, len(support)) * usual ** len(support) * conditions
    return chance < _MOST_CHANCE
