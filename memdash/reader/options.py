"""The values that the reader may answer with: what each looks like, and where text mentions it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memdash.english.calendar import MONTH
from memdash.reader.english import any_of, root
from memdash.reader.spelling import mention_keys, tokens
from memdash.reader.words import Word, split_words, terms_of

# The first that fits. Matched against the value's tokens.
_KINDS = {
    "money": re.compile(r"[$£€¥₹]|\d (?:k )?(?:usd|eur|gbp|dollars?|euros?|pounds?|cents?)\b"),
    "share": re.compile(r"%|per cent"),
    "date": re.compile(
        rf"\d (?:of )?(?:{MONTH})\b|\b(?:{MONTH}) \d|^(?:\w+ )?(?:{MONTH})$|^\d{{4}} \d+ \d+$"
        r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|^q \d|^(?:next|last) \w+$"
        r"|^(?:yesterday|tomorrow|spring|summer|autumn|winter|weekends?)$"
    ),
    "time": re.compile(
        r"\d (?:am|pm|a m|p m|utc|o clock)\b|^(?:noon|midnight|(?:morning|afternoon|evening)s?)$"
    ),
    "duration": re.compile(
        r"^(?:\w+ )?[\d.]+ (?:\w+ )?"
        r"(?:ms|s|h|(?:sec|min|hr|millisecond|second|minute|hour|day|night|week|month|year)s?)$"
    ),
    "number": re.compile(r"^(?:v )?-?\d"),
}
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b")
_BODY_OR_PLACE = any_of(
    """team, squad, crew, group, inc, ltd, llc, plc, gmbh, co, corp, company, labs?, press, bank,
    university, school, college, academy, institute, library, museum, gallery, studios?, systems,
    services, solutions, partners, associates, agency, \\w*works, stores?, clinic, hospital, club,
    department, council, society, trust, fund, foundation, capital, ventures, holdings, industries,
    logistics, freight, express, airlines?, airways, media, legal, insurance, energy, foods,
    supplies, consulting, electronics, engineering, motors, print, audio, digital, design, marine,
    mutual, transport, hire, mills, foundry, union, authority, office, catering, bakery, sons,
    brothers, hall, room, street, road, lane, avenue, square, centre, center, park, house, hotel,
    inn, tower, building, church, station, airport, port, harbour, beach, bay, island, lake, valley,
    gardens?, farm, theatre, arena, cafe, st"""
)
_ORDINARY_ENDING = re.compile(
    r"(?:ing|age|[aeo]ry|acy|ic|tion|ment|ware|care|tech|al|[cdfgkpty]s|[aeo]rs|als|[^nlmv]es)$"
)
_IDENTIFIER = re.compile(r"\d|[a-z][A-Z]|[_/@#]|\w\.\w|^[a-z]+(?:-[a-z]+)+$|\b[A-Z]+$")
_PREFIX = 200  # the most characters of an option that are indexed
_FAMILY = 4  # so many names with one last word are more likely a sort of thing than kin
QUANTITIES = frozenset(("money", "share", "duration", "number"))
NAMES = frozenset(("person", "name", "body", "identifier"))
WORDY = NAMES | {"phrase"}


@dataclass(frozen=True, slots=True, eq=False)
class Option:
    text: str
    kind: str
    pattern: str  # what its siblings share: "dock #" for dock 3, "team" for Team Rush
    terms: frozenset[str]
    parts: frozenset[str]  # the stems of all its tokens

    def overlaps(self, other: "Option") -> bool:
        """Whether one is a longer way to write the other."""
        return self.parts <= other.parts or other.parts <= self.parts


class Span(NamedTuple):
    option: Option
    start: int
    end: int
    partial: bool = False  # a short form, such as a first name


class OptionIndex:
    def __init__(self, values: Sequence[str]) -> None:
        self._by_key: dict[str, Option] = {}
        self._prefixes: set[str] = set()
        parts: Counter[str] = Counter()
        names = []
        endings = Counter(value.rpartition(" ")[2] for value in values if " " in value)
        for value in values:
            words = split_words(value)
            written, singular = mention_keys(value)
            if not written:
                continue
            option = _describe(value, words, endings[value.rpartition(" ")[2]] >= _FAMILY)
            self._by_key.setdefault(singular, option)
            self._by_key[written] = option
            for key in (written, singular):
                self._prefixes.update(key[:size] for size in range(1, min(len(key), _PREFIX) + 1))
            if option.kind != "phrase":
                parts.update(option.parts)
            if len(words) > 1 and option.kind in ("person", "name", "body"):
                names += [(word.text, option) for word in words if word.is_name]
        # Words that several names share, as "team" or "dock".
        self.sorts = {part for part, uses in parts.items() if uses > 1}
        bearers = Counter(name for name, _ in names if not _BODY_OR_PLACE.match(name.lower()))
        self._by_short_form = {name: option for name, option in names if bearers[name] == 1}

    def named(self, text: str) -> Option | None:
        return self._by_key.get(mention_keys(text)[0]) or self._by_short_form.get(text)

    def find(self, words: list[Word]) -> Iterator[Span]:
        """The longest mention at each place, from left to right."""
        end = 0
        for start, word in enumerate(words):
            may_open = word.written in self._prefixes or word.singular in self._prefixes
            if may_open and (span := self._longest(words, start)) and span.end > end:
                end = span.end
                yield span
            full = self._by_short_form.get(word.text)
            if full and start >= end and _stands_alone(words, start, full):
                yield Span(full, start, start + 1, partial=True)

    def _longest(self, words: list[Word], start: int) -> Span | None:
        longest = None
        written = singular = ""
        for at in range(start, len(words)):
            written += words[at].written
            singular += words[at].singular
            if option := self._by_key.get(written) or self._by_key.get(singular):
                longest = Span(option, start, at + 1) if words[at].written else longest
            elif self._prefixes.isdisjoint((written[:_PREFIX], singular[:_PREFIX])):
                break
        return longest


def _stands_alone(words: list[Word], at: int, option: Option) -> bool:
    """Ada is short for Ada Voss, but not in "Ada Lind"."""
    neighbours = words[max(at - 1, 1) : at] + words[at + 1 : at + 2]
    return not any(word.is_name and not option.terms.issuperset(word.terms) for word in neighbours)


def _describe(value: str, words: list[Word], common_ending: bool) -> Option:
    found = tokens(value)
    plain = " ".join(found)
    kind = _kind(value, plain, words)
    if kind == "person" and common_ending:
        kind, pattern = "name", found[-1]
    elif kind == "body" and (sort := _BODY_OR_PLACE.search(plain)):
        pattern = sort[0]
    elif kind in ("date", "time", "money", "share") or not re.search(r"\d", plain):
        pattern = kind
    else:
        pattern = re.sub(r"(?:(?:\b[a-z] )?-?[\d.]+(?: [a-z]\b)? ?)+", "#", plain).rstrip("s")
    return Option(value, kind, pattern, terms_of(words), frozenset(map(root, found)))


def _kind(value: str, plain: str, words: list[Word]) -> str:
    if _CLOCK.search(value) and not _KINDS["date"].search(plain):
        return "time"
    for kind, pattern in _KINDS.items():
        if pattern.search(plain):
            return kind
    if _IDENTIFIER.search(value):
        return "identifier"
    if not all(word.is_name for word in words if word.terms):
        return "phrase"
    if len(words) > 1 and ("&" in value or _BODY_OR_PLACE.search(plain)):
        return "body"
    # "Tidy Gardens" and "Swift Printing" end in ordinary words, as firms do more than people.
    like_a_surname = not _ORDINARY_ENDING.search(plain)
    return "person" if len(words) == 2 and like_a_surname else "name"
