"""The lines of one context in time order, with what links them and what overrules them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from memdash.reader.conflicts import conflict_signals, may_replace
from memdash.reader.lines import LONG_LINE, Line, Mention, as_reply, in_pieces, parse_line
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
        self._parsed = cache(partial(parse_line, index=self.index))
        self._as_reply = cache(as_reply)
        self.question = cache(partial(parse_question, index=self.index))
        self.conflicts = cache(self._conflicts)
        self._passage = Passage(self)

    def line(self, text: str, previous: Line | None) -> Line:
        line = self._parsed(text)
        is_reply = previous and previous.asks and line.mentions
        return self._as_reply(line, previous) if is_reply else line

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
        self.by_kind: dict[str, list[int]] = defaultdict(list)
        self.stated: dict[str, list[int]] = defaultdict(list)
        self._neighbours: dict[int, list[int]] = {}
        self._rivals: dict[tuple[int, bool], dict[Mention, list[Rival]]] = {}

    def extend(self, texts: Sequence[str]) -> None:
        pieces = (
            piece
            for text in texts
            for piece in (in_pieces(text) if len(text) > LONG_LINE else (text,))
        )
        for at, text in enumerate(pieces, len(self.lines)):
            line = self._library.line(text, self.lines[-1] if at else None)
            self.lines.append(line)
            self.speakers.add(line.speaker)
            for term in line.terms:
                self.by_term[term].append(at)
            if line.tentative:
                continue
            for term in line.terms:
                self.stated[term].append(at)
            for option in line.options:
                self.by_option[option].append(at)
            for kind in {option.kind for option in line.named}:
                self.by_kind[kind].append(at)
        if texts:
            self.texts += texts
            self._neighbours, self._rivals = {}, {}

    def neighbours(self, at: int) -> list[int]:
        """Statements that share the rarest terms with this line, closest first."""
        if at not in self._neighbours:
            line = self.lines[at]
            shared: dict[int, int] = defaultdict(int)  # whole numbers add up alike in any order
            for term in line.terms:
                if places := self.stated.get(term):
                    rarity = 1_000 // len(places)
                    for other in places[-_COMMON:]:
                        shared[other] += rarity
            for option in line.named:
                if option.kind != "phrase" and len(alike := self.by_kind[option.kind]) <= _COMMON:
                    for other in alike:
                        shared[other] += 200 // len(alike)
            shared.pop(at, None)
            closest = sorted(zip(shared.values(), shared, strict=True), reverse=True)
            self._neighbours[at] = [other for _, other in closest[:_MOST_NEIGHBOURS]]
        return self._neighbours[at]

    def rivals(self, at: int, mention: Mention, later: bool) -> Sequence[Rival]:
        """Later values that may replace this one, or earlier ones that it may replace."""
        found = self._rivals.get((at, later))
        if found is None:
            found = self._rivals[at, later] = {}
            for own, rival in self._successors(at) if later else self._forerunners(at):
                found.setdefault(own, []).append(rival)
        return found.get(mention, ())

    def staleness(self, at: int, mention: Mention) -> float:
        rivals = self.rivals(at, mention, True)
        return max([rival.strength for rival in rivals]) if rivals else 0.0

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
            for again in later.mentions:
                if again.option is option and not (again.asked or again.supposed):
                    same_topic = not line.topic.isdisjoint(later.topic)
                    if again.retracted or again.former or (again.negated and same_topic):
                        return True
                    if same_topic and subjects & line.named:
                        return False
        return False

    def _successors(self, at: int) -> Iterator[tuple[Mention, Rival]]:
        conflicts, lines = self._library.conflicts, self.lines
        for other in self.neighbours(at):
            if other > at:
                for old, new, strength in conflicts(lines[at], lines[other]):
                    # A new value fills one slot, so a better match for it elsewhere counts against.
                    best = max([strength, *(r.strength for r in self.rivals(other, new, False))])
                    if (strength := strength * strength / best) >= _LEAST_CONFLICT:
                        yield old, Rival(other, new, strength)

    def _forerunners(self, at: int) -> Iterator[tuple[Mention, Rival]]:
        conflicts, lines = self._library.conflicts, self.lines
        for other in self.neighbours(at):
            if other < at:
                for old, new, strength in conflicts(lines[other], lines[at]):
                    yield new, Rival(other, old, strength)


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
