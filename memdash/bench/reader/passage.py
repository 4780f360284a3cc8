"""The lines of one context in time order, with what links them and what overrules them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memdash.bench.reader.conflicts import conflict_signals, may_replace
from memdash.bench.reader.lines import Line, Mention, parse_line
from memdash.bench.reader.model import probability, weigh
from memdash.bench.reader.options import Option, OptionIndex

_DATE_LINE = re.compile(r"\[\d{4}-\d\d-\d\d\]")
_LEAST_CONFLICT = 0.15
_MOST_RIVALS = 12  # lines compared with any one line, those that share most with it first
_COMMON = 40  # a term in more lines than this says nothing about which of them belong together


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
        self._lines: dict[str, Line] = {}
        self._conflicts: dict[tuple[Mention, Mention], float] = {}

    def line(self, text: str) -> Line:
        if text not in self._lines:
            self._lines[text] = parse_line(text, self.index)
        return self._lines[text]

    def conflict(self, earlier: Line, old: Mention, later: Line, new: Mention) -> float:
        strength = self._conflicts.get((old, new))
        if strength is None:
            strength = 0.0
            if may_replace(earlier, old, later, new):
                signals = conflict_signals(earlier, old, later, new)
                strength = probability(weigh(signals, self._weights))
            self._conflicts[old, new] = strength
        return strength


class Passage:
    def __init__(self, texts: Sequence[str], library: Library) -> None:
        self._library = library
        self.lines = [library.line(text) for text in _in_time_order(texts)]
        self.by_term: dict[str, list[int]] = defaultdict(list)
        self.by_option: dict[Option, list[int]] = defaultdict(list)
        for at, line in enumerate(self.lines):
            for term in line.terms:
                self.by_term[term].append(at)
            for option in line.options:
                self.by_option[option].append(at)
        self._neighbours: dict[int, list[int]] = {}
        self._rivals: dict[tuple[int, Mention, bool], list[Rival]] = {}

    def neighbours(self, at: int) -> list[int]:
        """Lines with a value that share the rarest terms with this one, closest first."""
        if at not in self._neighbours:
            shared: dict[int, float] = defaultdict(float)
            for term in sorted(self.lines[at].terms):
                places = self.by_term[term]
                for other in places if len(places) <= _COMMON else places[-_COMMON:]:
                    shared[other] += 1 / len(places)
            if at + 1 < len(self.lines):
                shared[at + 1] += 0.2
            found = [other for other in shared if other != at and self.lines[other].mentions]
            found.sort(key=lambda other: (-shared[other], -other))
            self._neighbours[at] = found[:_MOST_RIVALS]
        return self._neighbours[at]

    def rivals(self, at: int, mention: Mention, later: bool) -> list[Rival]:
        """Later values that may replace this one, or earlier ones that it may replace."""
        key = (at, mention, later)
        if key not in self._rivals:
            self._rivals[key] = list(self._find_rivals(at, mention, later))
        return self._rivals[key]

    def staleness(self, at: int, mention: Mention) -> float:
        return max([rival.strength for rival in self.rivals(at, mention, True)], default=0.0)

    def is_withdrawn(self, at: int, mention: Mention) -> bool:
        """Whether the last word on this value, on the same subject, takes it back."""
        line, option = self.lines[at], mention.option
        for other in reversed(self.by_option[option]):
            if other <= at:
                break
            later = self.lines[other]
            subjects = later.named - {option}
            if subjects and not (line.terms & later.terms) - option.terms:
                continue
            for again in later.mentions:
                if again.option is option and not (again.asked or again.supposed):
                    denied = again.negated and bool(line.topic & later.topic)
                    if again.retracted or again.former or denied:
                        return True
                    if line.topic & later.topic and subjects & line.named:
                        return False
        return False

    def _find_rivals(self, at: int, mention: Mention, later: bool) -> Iterator[Rival]:
        line, conflict = self.lines[at], self._library.conflict
        for other in self.neighbours(at):
            if (other > at) != later:
                continue
            other_line = self.lines[other]
            for rival in other_line.mentions:
                if later:
                    strength = conflict(line, mention, other_line, rival)
                else:
                    strength = conflict(other_line, rival, line, mention)
                if strength >= _LEAST_CONFLICT:
                    yield Rival(other, rival, strength)


def _in_time_order(texts: Sequence[str]) -> list[str]:
    """Without date lines, and with a backfilled day moved to where it belongs."""
    days: dict[str, list[str]] = defaultdict(list)
    day = ""
    for text in texts:
        if text.startswith("[") and _DATE_LINE.fullmatch(text):
            day = text
        else:
            days[day].append(text)
    return [text for day in sorted(days) for text in days[day]]
