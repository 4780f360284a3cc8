"""The values that the reader may answer with: what each looks like, and where text mentions it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memdash.bench.reader.english import any_of
from memdash.bench.reader.words import Word, split_words, terms_of
from memdash.bench.spelling import mention_keys, tokens

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# The first that fits. Matched against the value's tokens.
_KINDS = {
    "money": re.compile(r"[$£€¥₹]|\d (?:k )?(?:usd|eur|gbp|dollars?|euros?|pounds?|cents?)\b"),
    "share": re.compile(r"%|per cent"),
    "date": re.compile(
        rf"\d (?:of )?(?:{_MONTH})\b|\b(?:{_MONTH}) \d|^(?:\w+ )?(?:{_MONTH})$|^\d{{4}} \d+ \d+$"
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
    "version": re.compile(r"^v [\d.]+$|^\d+\.\d+\.\d"),
    "number": re.compile(r"^-?\d"),
}
_CLOCK = re.compile(r"\b\d{1,2}:\d\d\b")
_ORGANISATION = any_of(
    """team, squad, group, inc, ltd, llc, co, corp, company, labs?, press, bank, university, school,
    college, studios?, systems, services, partners, agency, works, stores?, hotel, hall, room,
    street, road, centre, center, park, house, clinic, hospital, museum, club, department"""
)
QUANTITIES = frozenset(("money", "share", "duration", "version", "number"))
NAMES = frozenset(("person", "name", "organisation", "identifier"))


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
        self._by_stems: dict[str, Option] = {}
        self._prefixes: set[str] = set()
        self.patterns_by_part: dict[str, set[str]] = defaultdict(set)
        holders: dict[str, list[Option]] = defaultdict(list)
        for value in values:
            words = split_words(value)
            written, stemmed = mention_keys(value)
            if not written:
                continue
            option = _describe(value, words)
            self._by_key.setdefault(written, option)
            self._by_stems.setdefault(stemmed, option)
            for key in (written, stemmed):
                self._prefixes.update(key[:size] for size in range(1, len(key) + 1))
            for part in option.parts:
                self.patterns_by_part[part].add(option.pattern)
            if len(words) > 1 and option.kind in NAMES:
                for word in words:
                    if word.is_name and len(word.text) > 2 and not word.text.isdigit():
                        holders[word.text].append(option)
        self._by_short_form = {
            text: options[0]
            for text, options in holders.items()
            if len(options) == 1 and not _ORGANISATION.fullmatch(text.lower())
        }

    def named(self, text: str) -> Option | None:
        return self._by_key.get(mention_keys(text)[0]) or self._by_short_form.get(text)

    def find(self, words: list[Word]) -> Iterator[Span]:
        """The longest mention at each place, from left to right."""
        end = 0
        for start, word in enumerate(words):
            span = None
            if word.written in self._prefixes or word.stemmed in self._prefixes:
                span = self._longest(words, start)
            if span and span.end > end:
                yield span
            elif start < end:
                continue
            end = span.end if span else end
            longer = self._by_short_form.get(word.text)
            if longer and end <= start + 1 and _stands_alone(words, start):
                yield Span(longer, start, start + 1, partial=True)

    def _longest(self, words: list[Word], start: int) -> Span | None:
        longest = None
        written = stemmed = ""
        for at in range(start, len(words) if words[start].written else 0):
            if not words[at].written:
                continue
            written += words[at].written
            stemmed += words[at].stemmed
            if option := self._by_key.get(written) or self._by_stems.get(stemmed):
                longest = Span(option, start, at + 1)
            elif written not in self._prefixes and stemmed not in self._prefixes:
                break
        return longest


def _stands_alone(words: list[Word], at: int) -> bool:
    """Ada is short for Ada Voss, but not in "Ada Lind"."""
    neighbours = words[max(at - 1, 1) : at] + words[at + 1 : at + 2]
    return not any(word.is_name for word in neighbours)


def _describe(value: str, words: list[Word]) -> Option:
    plain = " ".join(tokens(value))
    kind = _kind(value, plain, words)
    if organisation := kind == "organisation" and _ORGANISATION.search(plain):
        pattern = organisation[0]
    elif kind in ("date", "time", "money", "share") or not re.search(r"\d", plain):
        pattern = kind
    else:
        pattern = re.sub(r"(?:\b[a-z] )?-?[\d.]+(?: [a-z]\b)?|s$", "#", plain).replace("##", "#")
    parts = frozenset(term for token in tokens(value) for term in _stems(token))
    return Option(value, kind, pattern, terms_of(words), parts)


def _stems(token: str) -> tuple[str, ...]:
    return tuple(word.stemmed for word in split_words(token))


def _kind(value: str, plain: str, words: list[Word]) -> str:
    if _CLOCK.search(value) and not _KINDS["date"].search(plain):
        return "time"
    for kind, pattern in _KINDS.items():
        if pattern.search(plain):
            return kind
    if re.search(r"\d|[a-z][A-Z]|[_/@#]|\w\.\w|^[a-z]+(?:-[a-z]+)+$|^[A-Z]{2,}$", value):
        return "identifier"
    if not all(word.is_name for word in words if word.terms):
        return "phrase"
    if _ORGANISATION.search(plain):
        return "organisation"
    return "person" if len(words) in (2, 3) and "&" not in value else "name"
