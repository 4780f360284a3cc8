"""The lines of one context in time order, with what links them and what overrules them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from memdash.reader.conflicts import conflict_signals, may_replace
from memdash.reader.lines import Line, Mention, as_reply, in_pieces, parse_line
from memdash.reader.model import probability, weigh
from memdash.reader.options import Option, OptionIndex
from memdash.reader.question import parse_question

_DATE_LINE = re.compile(r"\[\d{4}-\d\d-\d\d\]")
_LEAST_CONFLICT = 0.15
_MOST_NEIGHBOURS = 8
_COMMON = 16  # of the lines that share a term, only this many of the latest are looked at


class Rival(NamedTuple):
    at: int
    mention: Mention
    strength: float


class Library:
    """What has been worked out about the lines of one conversation, for any context to reuse."""

    def __init__(self, options: Sequence[str], conflict_weights: Mapping[str, float]) -> None:
        self.options = options
        self.index = OptionIndex(options)
        self._weights = conflict_weights
        self.parsed = cache(partial(parse_line, index=self.index))
        self.as_reply = cache(as_reply)
        self.question = cache(partial(parse_question, index=self.index))
        self.conflicts = cache(self._conflicts)
        self._passage = Passage(self)

    def passage(self, texts: Sequence[str]) -> "Passage":
        """Valid until the next call: a history that has only grown is extended in place."""
        ordered, known = _in_time_order(texts), self._passage.texts
        if ordered[: len(known)] != known:
            self._passage = Passage(self)
        self._passage.extend(ordered[len(self._passage.texts) :])
        return self._passage

    def _conflicts(self, earlier: Line, later: Line) -> list[tuple[Mention, Mention, float]]:
        """Each old value, the new one, and how likely it is that the new replaces the old."""
        found = []
        for old, new in product(earlier.mentions, later.mentions):
            if may_replace(earlier, old, new):
                signals = conflict_signals(earlier, old, later, new)
                strength = probability(weigh(signals, self._weights))
                if strength >= _LEAST_CONFLICT:
                    found.append((old, new, strength))
        return found


class Passage:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.texts: list[str] = []
        self.lines: list[Line] = []
        self.speakers: set[str] = set()
        self.by_term: dict[str, list[int]] = defaultdict(list)
        # These three hold only lines that state something of an option.
        self.by_option: dict[Option, list[int]] = defaultdict(list)
        self.statements: list[int] = []
        self.stated: dict[str, list[int]] = defaultdict(list)
        self.neighbours = cache(self._neighbours)
        self.successors = cache(self._successors)
        self.forerunner = cache(self._forerunner)

    def extend(self, texts: Sequence[str]) -> None:
        pieces = (piece for text in texts for piece in in_pieces(text))
        for at, text in enumerate(pieces, len(self.lines)):
            line = self._library.parsed(text)
            if at and self.lines[-1].asks and line.mentions:
                line = self._library.as_reply(line, self.lines[-1])
            self.lines.append(line)
            self.speakers.add(line.speaker)
            for term in line.terms:
                self.by_term[term].append(at)
            if line.tentative:
                continue
            self.statements.append(at)
            for term in line.terms:
                self.stated[term].append(at)
            for option in line.options:
                self.by_option[option].append(at)
        if texts:
            self.texts += texts
            for known in (self.neighbours, self.successors, self.forerunner):
                known.cache_clear()

    def staleness(self, at: int, mention: Mention) -> float:
        return max([rival.strength for rival in self.successors(at, mention)], default=0.0)

    def is_withdrawn(self, at: int, mention: Mention) -> bool:
        """Whether the last word on this value, on the same subject, takes it back."""
        line, option = self.lines[at], mention.option
        for other in reversed(self.by_option[option][-_COMMON:]):
            if other <= at:
                break
            later = self.lines[other]
            subjects = later.named - {option}
            if subjects and len(line.named) > 1 and subjects.isdisjoint(line.named):
                continue
            if any(m.option is option and (m.retracted or m.former) for m in later.mentions):
                return True
        return False

    def _neighbours(self, at: int) -> list[int]:
        """Statements that share the rarest terms with this line, closest first."""
        shared: dict[int, int] = defaultdict(int)  # whole numbers add up alike in any order
        for term in self.lines[at].terms:
            places = self.stated.get(term, ())
            for other in places[-_COMMON:]:
                shared[other] += 1_000 // len(places)
        shared.pop(at, None)
        closest = sorted(zip(shared.values(), shared, strict=True), reverse=True)
        return [other for _, other in closest[:_MOST_NEIGHBOURS]]

    def _successors(self, at: int, mention: Mention) -> list[Rival]:
        """Later values that may replace this one."""
        found = []
        for other in (other for other in self.neighbours(at) if other > at):
            for old, new, strength in self._library.conflicts(self.lines[at], self.lines[other]):
                if old is mention:
                    # A new value fills one slot, so a better match for it elsewhere counts against.
                    strength *= strength / max(strength, self.forerunner(other, new))
                    found.append(Rival(other, new, strength))
        return [rival for rival in found if rival.strength >= _LEAST_CONFLICT]

    def _forerunner(self, at: int, mention: Mention) -> float:
        """How likely it is that this value replaces an earlier one."""
        earlier = (self.lines[other] for other in self.neighbours(at) if other < at)
        clashes = (one for line in earlier for one in self._library.conflicts(line, self.lines[at]))
        return max([strength for _, new, strength in clashes if new is mention], default=0.0)


def _in_time_order(texts: Sequence[str]) -> list[str]:
    """Without date lines, and with a backfilled day moved to where it belongs."""
    days: dict[str, list[str]] = {}
    current = days[""] = []
    for text in texts:
        if text[:1] == "[" and _DATE_LINE.fullmatch(text):
            current = days.setdefault(text, [])
        else:
            current.append(text)
    return [text for day in sorted(days) for text in days[day]]
