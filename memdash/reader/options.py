"""The values that the reader may answer with: what each looks like, and where text mentions it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memdash.english.calendar import MONTH
from memdash.english.plurals import singular
from memdash.reader.english import any_of, terms_of, words
from memdash.reader.spelling import joinable, mention_keys, tokens

# The first that fits. Matched against the value's tokens.
_KINDS = {
    "money": re.compile(r"[$£€¥₹]|\d (?:k )?(?:usd|eur|gbp|dollars?|euros?|pounds?|cents?)\b"),
    "date": re.compile(
        rf"\d (?:of )?(?:{MONTH})\b|\b(?:{MONTH}) \d|^(?:\w+ )?(?:{MONTH})$|^\d{{4}} \d+ \d+$"
        r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|^q \d|^(?:next|last) \w+$|^yesterday$"
    ),
    "time": re.compile(r"\d (?:am|pm|utc|o clock)\b|^\d\d? \d\d?$|^(?:noon|midnight)$"),
    "duration": re.compile(
        r"^(?:\w+ )?[\d.]+ (?:\w+ )?"
        r"(?:ms|s|h|(?:sec|min|hr|millisecond|second|minute|hour|day|night|week|month|year)s?)$"
    ),
    "number": re.compile(r"^(?:v )?-?\d"),
}
_IDENTIFIER = re.compile(r"\d|[a-z][A-Z]|[_/@#]|\w\.\w|^[a-z]+(?:-[a-z]+)+$|\b[A-Z]+$")
_ORDINAL = re.compile(r"(?:the )?\d\d?(?:st|nd|rd|th)")
_PERSON = re.compile(r"(?:Dr|Mrs?|Ms|Prof)\.? .*|[A-ZÀ-Þ]\w+ [A-ZÀ-Þ][\w'’-]+")
# A name with one of these words, or with the ending of an ordinary word, is no person's.
_BODY_OR_PLACE = any_of(
    r"""team, squad, crew, group, inc, ltd, llc, co, corp, company, labs?, press, bank, university,
    school, college, institute, museum, studios?, agency, clinic, hospital, club, department,
    council, trust, fund, freight, express, media, energy, print, audio, design, transport, office,
    hall, room, street, road, lane, avenue, square, centre, center, park, house, hotel, inn, tower,
    church, port, harbour, beach, bay, island, lake, valley, farm, theatre, cafe,
    \w+(?:ing|age|[aeo]ry|acy|ic|tion|ment|ware|tech|al|[cdfgkpty]s|[aeo]rs|als|[^nlmv]es)$"""
)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][\w-]+(?: [A-ZÀ-Þ][\w-]+)*")
_PREFIX = 200  # the most characters of an option that are indexed
QUANTITIES = frozenset(("money", "duration", "number"))
PEOPLE = frozenset(("person", "name"))  # the kinds that a person's name may be taken for
NAMES = PEOPLE | {"identifier"}
WORDY = NAMES | {"phrase"}


@dataclass(frozen=True, slots=True, eq=False)
class Option:
    text: str
    kind: str
    terms: frozenset[str]

    def overlaps(self, other: "Option") -> bool:
        """Whether one is a longer way to write the other."""
        return self.terms <= other.terms or other.terms <= self.terms

    def rivals(self, other: "Option") -> bool:
        """Whether they are two values that could fill the same slot."""
        alike = self.kind == other.kind or {self.kind, other.kind} <= WORDY
        return alike and not self.overlaps(other)


class OptionIndex:
    def __init__(self, values: Sequence[str]) -> None:
        options = [_describe(value) for value in values]
        self._by_key = {mention_keys(option.text)[1]: option for option in options}
        self._by_key |= {mention_keys(option.text)[0]: option for option in options}
        self._prefixes = {
            key[:size] for key in self._by_key for size in range(1, min(len(key), _PREFIX) + 1)
        }
        uses = Counter(word for value in values for word in value.split())
        self._full_names = {
            word: option.text
            for option in options
            if option.kind in ("person", "name")
            for word in option.text.split()
            if uses[word] == 1 and terms_of(words(word)) and not _BODY_OR_PLACE.match(word.lower())
        }

    def in_full(self, text: str) -> str:
        """The text with short forms written out. Ada is Ada Voss, but not in "Ada Lind"."""
        return _CAPITALISED.sub(lambda name: self._full_names.get(name[0], name[0]), text)

    def named(self, text: str) -> Option | None:
        return self._by_key.get(mention_keys(text)[0]) if text else None

    def find(self, found: Sequence[str]) -> Iterator[tuple[int, Option]]:
        """The longest mention at each place among some tokens, with where it starts."""
        reached = 0
        for start in range(len(found)):
            end, option = self._longest(found, start)
            if option and end > reached:
                reached = end
                yield start, option

    def _longest(self, found: Sequence[str], start: int) -> tuple[int, Option | None]:
        longest: tuple[int, Option | None] = start, None
        written = in_singular = ""
        for at in range(start, len(found)):
            written += joinable(found[at])
            in_singular += joinable(singular(found[at]))
            if option := self._by_key.get(written) or self._by_key.get(in_singular):
                longest = at + 1, option
            elif self._prefixes.isdisjoint((written[:_PREFIX], in_singular[:_PREFIX])):
                break
        return longest


def _describe(value: str) -> Option:
    found = words(value)
    return Option(value, _kind(value), frozenset(terms_of(found) or found))


def _kind(value: str) -> str:
    plain = " ".join(tokens(value))
    if _ORDINAL.fullmatch(value):
        return "date"
    for kind, pattern in _KINDS.items():
        if pattern.search(plain):
            return kind
    if _IDENTIFIER.search(value):
        return "identifier"
    if terms_of(word for word in value.split() if word.islower()):
        return "phrase"
    return "person" if _PERSON.fullmatch(value) and not _BODY_OR_PLACE.search(plain) else "name"
