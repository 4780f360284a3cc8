"""Finds the condition, of one or two terms, under which attempts keep ending the same way."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import comb

from memdash.core import Turn
from memdash.memories.reflective.outcomes import Result
from memdash.memories.salience import overlap

# The latest attempts are the bits of an integer for each term, so a count is an AND, at a cost
# that does not grow with the conversation.
_RING = 4_096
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
        self._ring: dict[int, Attempt] = {}
        self._count = 0
        self._with_term: dict[str, int] = {}
        self._setbacks = 0
        self._successes = 0
        self._reported = 0

    def add(self, attempt: Attempt) -> None:
        """Counts an attempt. One that starts with the last one's turn replaces that one."""
        last = self._ring.get((self._count - 1) % _RING)
        if last and last.turns[0] is attempt.turns[0]:
            self._count -= 1
        slot = self._count % _RING
        if slot in self._ring:
            self._toggle(self._ring[slot], slot)
        self._ring[slot] = attempt
        self._toggle(attempt, slot)
        self._count += 1

    def explain(self, attempt: Attempt) -> Pattern | None:
        """The best-supported condition that this attempt shares with others that ended alike."""
        same_action = self._with_term.get(f"action:{attempt.action}", 0)
        if attempt.result.is_setback:
            # The added tries keep a few failures in a short log from passing for the norm.
            alike, usual = self._setbacks, self._setbacks.bit_count() / (len(self._ring) + 20)
        else:
            alike, peers = self._successes, self._reported & same_action
            usual = (alike & peers).bit_count() / max(peers.bit_count(), 1)
        least_share = max(_LEAST_SHARE, usual * _LEAST_LIFT)
        if least_share > 1:
            return None
        # A rule is first sought among attempts at the same action, then among all.
        scopes = [(same_action, attempt.action)] if attempt.action else []
        conditions = list(self._conditions(attempt, alike))
        found = []
        for (condition, anywhere), (scope, action) in product(conditions, [*scopes, (-1, "")]):
            tried = anywhere & scope
            support, tries = (tried & alike).bit_count(), tried.bit_count()
            if support >= 2 and support >= least_share * tries:
                rank = tries - 2 * support, len(condition), not action
                found.append((rank, condition, action, tried))
        for _, condition, action, tried in sorted(found)[:_MOST_TERMS]:
            backing, times = self._latest(tried & alike), (tried & alike).bit_count()
            pattern = Pattern(frozenset(condition), action, backing, times, tried.bit_count())
            if _is_credible(pattern, usual, len(conditions)):
                return pattern
        return None

    def _conditions(self, attempt: Attempt, alike: int) -> Iterator[tuple[tuple[str, ...], int]]:
        shared = []
        for term in attempt.situation:
            tried = self._with_term.get(term, 0)
            if (support := (tried & alike).bit_count()) >= 2:
                shared.append((-support / tried.bit_count(), term, tried))
        best = sorted(shared)[:_MOST_TERMS]
        for _, term, tried in best:
            yield (term,), tried
        for (_, first, with_first), (_, second, with_second) in combinations(best, 2):
            yield (first, second), with_first & with_second

    def _latest(self, slots: int) -> tuple[Attempt, ...]:
        """The newest few attempts among `slots`, oldest first."""
        newer = slots & ((1 << self._count % _RING) - 1)  # written since the ring last wrapped
        found: list[Attempt] = []
        for part in (newer, slots ^ newer):
            while part and len(found) < _MOST_KEPT:
                slot = part.bit_length() - 1
                found.append(self._ring[slot])
                part ^= 1 << slot
        return tuple(reversed(found))

    def _toggle(self, attempt: Attempt, slot: int) -> None:
        bit = 1 << slot
        for term in (*attempt.situation, f"action:{attempt.action}"):
            if slots := self._with_term.pop(term, 0) ^ bit:
                self._with_term[term] = slots
        if attempt.result.is_setback:
            self._setbacks ^= bit
        elif attempt.result is Result.SUCCESS:
            self._successes ^= bit
        if attempt.result is not Result.NONE:
            self._reported ^= bit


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
