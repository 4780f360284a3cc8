"""Finds the condition, of one or two terms, under which attempts keep ending the same way."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import comb

from memdash.core import Turn
from memdash.memories.reflective.outcomes import Result
from memdash.memories.salience import overlap

_REMEMBERED = 4_096  # attempts, so that the cost does not grow with the conversation
_MOST_TERMS = 14
_MOST_KEPT = 14
_LEAST_SHARE = 0.65  # of the attempts under a condition that must have ended the same way
_LEAST_LIFT = 2.5  # times as often as attempts in general
_SAME_REPORT = 0.2
_SETBACK_CHANCE, _SUCCESS_CHANCE = 0.2, 0.02  # a missed warning costs more than a missed tip
ESTABLISHED = 3  # episodes; a rule that rests on two is tentative


@dataclass(frozen=True, slots=True)
class Attempt:
    turns: tuple[Turn, ...]  # in plain chat, the deed and then the reaction to it
    action: str  # its first word, which says what kind it is; or empty
    situation: frozenset[str]
    result: Result
    report: str
    report_terms: frozenset[str]

    @property
    def number(self) -> int:
        return self.turns[-1].number

    def reads_like(self, other: "Attempt") -> bool:
        return overlap(self.report_terms, other.report_terms) >= _SAME_REPORT


@dataclass(frozen=True, slots=True)
class Pattern:
    condition: frozenset[str]
    action: str  # empty if it holds for any
    support: tuple[Attempt, ...]  # the latest few, oldest first
    times: int
    tries: int

    @property
    def setback(self) -> bool:
        return self.support[0].result.is_setback

    def covers(self, attempt: Attempt) -> bool:
        return self.condition <= attempt.situation and self.action in ("", attempt.action)


class Tally:
    def __init__(self) -> None:
        self._attempts: dict[int, Attempt] = {}  # by the turn of the deed, oldest first
        self._with_tag: defaultdict[str | Result, set[int]] = defaultdict(set)

    def add(self, attempt: Attempt) -> None:
        """Counts an attempt. One that starts with an earlier one's turn replaces that one."""
        deed = attempt.turns[0].number
        if deed in self._attempts or len(self._attempts) >= _REMEMBERED:
            gone = deed if deed in self._attempts else next(iter(self._attempts))
            for tag in _tags(self._attempts.pop(gone)):
                self._with_tag[tag].discard(gone)
        self._attempts[deed] = attempt
        for tag in _tags(attempt):
            self._with_tag[tag].add(deed)

    def explain(self, attempt: Attempt) -> Pattern | None:
        """The best-supported condition that this attempt shares with others that ended alike."""
        tagged = self._with_tag
        same_action = tagged[f"action:{attempt.action}"]
        if attempt.result.is_setback:
            alike = tagged[Result.FAILURE] | tagged[Result.UNUSUAL]
            # The added tries keep a few failures in a short log from passing for the norm.
            usual = len(alike) / (len(self._attempts) + 20)
        else:
            alike, peers = tagged[Result.SUCCESS], same_action - tagged[Result.NONE]
            usual = len(alike & peers) / max(len(peers), 1)
        least_share = max(_LEAST_SHARE, usual * _LEAST_LIFT)
        if least_share > 1:
            return None
        conditions = list(self._conditions(attempt, alike))
        found = []
        # A rule is first sought among attempts at the same action, then among all.
        for (condition, anywhere), action in product(conditions, {attempt.action, ""}):
            tried = anywhere & same_action if action else anywhere
            support = sorted(tried & alike)
            if len(support) >= max(2, least_share * len(tried)):
                rank = len(tried) - 2 * len(support), len(condition), not action
                found.append((rank, condition, action, support, len(tried)))
        for _, condition, action, support, tries in sorted(found)[:_MOST_TERMS]:
            backing = tuple(self._attempts[deed] for deed in support[-_MOST_KEPT:])
            pattern = Pattern(frozenset(condition), action, backing, len(support), tries)
            if _is_credible(pattern, usual, len(conditions)):
                return pattern
        return None

    def _conditions(
        self, attempt: Attempt, alike: set[int]
    ) -> Iterator[tuple[tuple[str, ...], set[int]]]:
        """The attempt's likeliest terms and their pairs, each with the attempts that have it."""
        tagged = self._with_tag
        support = {term: len(tagged[term] & alike) for term in attempt.situation}
        shared = sorted((-n / len(tagged[term]), term) for term, n in support.items() if n >= 2)
        best = [term for _, term in shared[:_MOST_TERMS]]
        yield from (((term,), tagged[term]) for term in best)
        yield from (
            ((one, other), tagged[one] & tagged[other]) for one, other in combinations(best, 2)
        )


def _tags(attempt: Attempt) -> tuple[str | Result, ...]:
    return *attempt.situation, f"action:{attempt.action}", attempt.result


def _is_credible(pattern: Pattern, usual: float, conditions: int) -> bool:
    """Whether a pattern beats chance, or its failures read alike. Some condition always fits."""
    support = pattern.support
    if pattern.setback:
        failures = sum(attempt.result is Result.FAILURE for attempt in support)
        if len(support) < ESTABLISHED:
            return failures > 0 and support[0].reads_like(support[1])
        if frozenset.intersection(*(attempt.report_terms for attempt in support)):
            return True
        if 2 * failures < len(support):
            return False
    # A bound on the binomial tail, times the number of conditions that were tried.
    tries = round(len(support) * pattern.tries / pattern.times)
    chance = comb(tries, len(support)) * usual ** len(support) * conditions
    return chance < (_SETBACK_CHANCE if pattern.setback else _SUCCESS_CHANCE)
