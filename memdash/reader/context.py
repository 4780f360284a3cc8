"""One context, read for one question: how well each line matches, and what overrules it."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from memdash.reader.english import related
from memdash.reader.lines import Line, Mention
from memdash.reader.model import Signals, probability, weigh
from memdash.reader.options import WORDY, Option
from memdash.reader.question import Question

Credits = dict[str, float]  # for each of the question's terms that is matched, from 0 to 1

_RELATED_CREDIT, _SPEAKER_CREDIT, _BORROWED_CREDIT = 0.6, 0.7, 0.8
_NAME_WEIGHT = 1.5
_MOST_COMPARED = 8  # later lines that may hold a line's new value
_COMMON = 16  # of the lines that share a term, only this many of the latest are looked at
_LEAST_CONFLICT = 0.15


class Successor(NamedTuple):
    at: int
    mention: Mention
    chance: float  # that it replaces the earlier value


class Context:
    """Only the lines that mention an option are kept, since no other can give or lead to one."""

    def __init__(
        self, question: Question, lines: Sequence[Line], conflict_weights: Mapping[str, float]
    ) -> None:
        self.question = question
        self._conflict_weights = conflict_weights
        stating = [pair for pair in zip((None, *lines), lines, strict=False) if pair[1].mentions]
        self.lines = [line for _, line in stating]
        self.speakers = {line.speaker for line in lines}
        self.by_option: dict[Option, list[int]] = defaultdict(list)
        self._by_term: dict[str, list[int]] = defaultdict(list)
        for at, line in enumerate(self.lines):
            for term in line.terms:
                self._by_term[term].append(at)
            for option in line.options:
                self.by_option[option].append(at)
        self.leaning = {at for at, pair in enumerate(stating) if _leans(*pair)}
        self.credits = [self._credits(line, before) for before, line in stating]
        self.matched = Counter(t for each in self.credits for t, part in each.items() if part == 1)
        weights = {term: self._weight(term) for term in question.terms}
        self.weights = {term: weight / sum(weights.values()) for term, weight in weights.items()}
        self.covers = [self.cover(credits) for credits in self.credits]
        self._successors: dict[tuple[int, Mention], list[Successor]] = {}

    def cover(self, credits: Credits) -> float:
        """The share of the question that these credits account for."""
        return sum([self.weights[term] * credit for term, credit in credits.items()])

    def successors(self, at: int, old: Mention) -> list[Successor]:
        """The later values that may replace this one, the likeliest first."""
        if (at, old) not in self._successors:
            found = [
                Successor(later, new, probability(weigh(signals, self._conflict_weights)))
                for later, new, signals in self.conflicts(at, old)
            ]
            found.sort(key=lambda each: -each.chance)
            self._successors[at, old] = [each for each in found if each.chance >= _LEAST_CONFLICT]
        return self._successors[at, old]

    def conflicts(self, at: int, old: Mention) -> list[tuple[int, Mention, Signals]]:
        """Each rival of a value in the later lines that share the rarest terms with its own."""
        line = self.lines[at]
        shared: Counter[int] = Counter()
        for term in line.terms:
            places = self._by_term[term]
            for later in places[max(bisect_right(places, at), len(places) - _COMMON) :]:
                shared[later] += 1_000 // len(places)  # whole numbers add up alike in any order
        closest = nlargest(_MOST_COMPARED, shared, key=lambda later: (shared[later], later))
        return [
            (later, new, _conflict_signals(line, old, self.lines[later], new))
            for later in closest
            for new in self.lines[later].mentions
            if new.asserted and new.option not in line.options and new.option.rivals(old.option)
        ]

    def staleness(self, at: int, mention: Mention) -> float:
        return max((each.chance for each in self.successors(at, mention)), default=0.0)

    def is_withdrawn(self, at: int, mention: Mention) -> bool:
        """Whether the last word on this value, on the same subject, takes it back."""
        option = mention.option
        subjects = self.lines[at].options - {option}
        for later in reversed(self.by_option[option]):
            others = self.lines[later].options - {option}
            if later > at and (subjects & others or not (subjects and others)):
                return any(m.withdrawn for m in self.lines[later].mentions if m.option is option)
        return False

    def _credits(self, line: Line, before: Line | None) -> Credits:
        borrowed = before.terms if before and _leans(before, line) else frozenset()
        credits = {}
        for term in self.question.terms:
            if term in line.terms:
                credits[term] = 1.0
            elif term in borrowed:
                credits[term] = _BORROWED_CREDIT
            elif term in line.speaker and term in self.question.named:
                credits[term] = _SPEAKER_CREDIT
            elif term not in self.question.named and line.terms & related(term):
                credits[term] = _RELATED_CREDIT
        return credits

    def _weight(self, term: str) -> float:
        """Falls with the lines that hold the term, whatever the size of the context."""
        weight = _NAME_WEIGHT if term in self.question.named else 1.0
        return weight / (1 + 0.35 * math.log(self.matched[term] or 1))


def _leans(before: Line | None, line: Line) -> bool:
    """A reply, or a line with a pronoun, takes its subject from the line before it."""
    return bool(before and (before.asks or line.refers_back)) and len(line.options) == 1


def _conflict_signals(earlier: Line, old: Mention, later: Line, new: Mention) -> Signals:
    values = (old.option, new.option)
    left_out = [one for one in earlier.options if one not in values and one.terms - later.terms]
    brought_in = [one for one in later.options if one not in values and one.terms - earlier.terms]
    shared = (earlier.terms & later.terms) - old.option.terms - new.option.terms
    return {
        "bias": 1,
        "subject_left_out": bool(left_out),
        "subject_brought_in": bool(brought_in),
        "other_subject": any(one.rivals(other) for one in left_out for other in brought_in),
        "other_code": bool(earlier.codes ^ later.codes),
        "nothing_shared": not shared,
        "same_kind": old.option.kind == new.option.kind,
        "siblings": not old.option.terms.isdisjoint(new.option.terms),
        "quantities": old.option.kind not in WORDY,
        "changes": later.changes,
        "adds": later.adds,
        "old_gives_way": any(m.withdrawn for m in later.mentions if m.option is old.option),
        "old_leads": old is earlier.mentions[0] and len(earlier.mentions) > 1,
        "new_is_target": new.before in ("to", "now"),
        "same_lead_up": old.before == new.before != "",
    }
