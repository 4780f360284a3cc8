"""What a question asks for: its words, its names, and the kind and number of values it wants."""

import re
from dataclasses import dataclass

from memdash.english.plurals import is_plural, singular
from memdash.reader import english
from memdash.reader.options import NAMES, PEOPLE, QUANTITIES, WORDY, Option, OptionIndex

_QUESTION_WORD = english.any_of("who, whom, whose, what, which, when, where, why, how")
_NAME = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][\w-]+")
_VAGUE_HEADS = frozenset("kind sort type name exact full new other".split())

# What an opening or a head noun calls for: the kinds of value that suit, and those that may.
_WANTS = {
    "who, whom, whose": (PEOPLE, WORDY),
    "when, how (?:late|early|soon)": ({"date", "time"}, {"duration", "phrase", "number"}),
    "where": (NAMES, {"phrase", "number"}),
    "why, reason": ({"phrase"}, NAMES),
    "how long": ({"duration"}, {"number", "date", "phrase"}),
    "how many": ({"number", "duration"}, set()),
    "how (?!do|did|is|are|was|were|can|should|will|would)[a-z]+": (QUANTITIES, {"phrase"}),
    "time, hour": ({"time", "duration"}, {"date", "number", "phrase"}),
    "date, day, weekday, month, year, deadline, birthday": ({"date"}, {"time", "number"}),
    "price, cost, fee, salary, rent, fare, charge": ({"money"}, QUANTITIES),
    """rate, limit, size, amount, count, threshold, timeout, temperature, dose, total, cap,
    capacity, score, weight, length, age, duration, period, quota, budget, deposit, percentage,
    share, discount, speed, maximum, minimum, interval""": (QUANTITIES, {"identifier"}),
    "number, id, code, reference, ticket, version": ({"number", "identifier"}, {"phrase", "name"}),
    "person, people, engineer, manager": (PEOPLE, {"phrase"}),
    """team, company, vendor, supplier, customer, client, firm, provider, agency, institution,
    city, town, country""": ({"name"}, {"person", "phrase"}),
    "room, building, venue, place, site, hotel": (NAMES, {"phrase"}),
    "service, tool, library, database, server, machine": ({"identifier", "name"}, WORDY),
}
_WANTED_BY = [(english.any_of(cues), *kinds) for cues, kinds in _WANTS.items()]


@dataclass(frozen=True, slots=True)
class Question:
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    named: frozenset[str]  # the terms of its names
    focus: frozenset[str]  # the first terms after the question word: what the last hop must say
    options: frozenset[Option]  # those that it mentions
    choices: frozenset[Option]  # those that it offers, as in "Redis or Kafka?"
    asks: str  # its question word
    head: frozenset[str]  # the terms of "radio channel" in "Which radio channel is ...?"
    suits: frozenset[str]  # kinds of value; empty when the question does not say
    may_suit: frozenset[str]
    several: bool
    past: bool
    first: bool  # it asks for the first value of all, and not for the one before the last
    descriptions: int  # things that it points to by description; each hints at a hop


def parse_question(text: str, index: OptionIndex) -> Question:
    text = index.in_full(text)
    found = english.words(text)
    whole = " ".join(found)
    main = _from_question_word(text) or whole
    asks, *rest = main.split() or [""]
    nouns = (word for word in rest if word not in english.EMPTY_WORDS | _VAGUE_HEADS)
    head = next(nouns, "") if asks in ("what", "which") else ""
    suits, may_suit = next(
        (kinds for cue, *kinds in _WANTED_BY if cue.match(singular(head) or main)), (set(), set())
    )
    mentioned = list(index.find(found))
    options = frozenset(option for _, option in mentioned)
    named = frozenset(english.terms_of(english.words(" ".join(_NAME.findall(text)))))
    named = named.union(*(option.terms for option in options if option.kind != "phrase"))
    offered = [at for at, (start, _) in enumerate(mentioned) if at and found[start - 1] == "or"]
    first = bool(english.ASKS_FIRST.search(whole))
    return Question(
        terms=tuple(sorted({*english.terms_of(found), *named})),
        pairs=english.pairs_of(found),
        named=named,
        focus=frozenset([term for term in english.terms_of(rest) if term not in named][:2]),
        options=options,
        choices=frozenset(option for at in offered for _, option in mentioned[at - 1 : at + 1]),
        asks=asks,
        head=frozenset(english.terms_of(rest[:2]) if head else ()),
        suits=frozenset(suits),
        may_suit=frozenset(may_suit),
        several=bool(english.ASKS_SEVERAL.search(whole))
        or (is_plural(head) and rest[0] not in ("s", "is", "was", "kind")),
        past=first or bool(english.ASKS_EARLIER.search(whole)),
        first=first,
        descriptions=len(english.DESCRIBES.findall(main)),
    )


def _from_question_word(text: str) -> str:
    """In "When it fails, who is paged?" the question starts after the comma."""
    parts = [" ".join(english.words(part)) for part in re.split(r"[,.?—] ", text)]
    for at in reversed(range(len(parts))):
        if _QUESTION_WORD.match(parts[at]):
            return " ".join(parts[at:])
    whole = " ".join(parts)
    return whole[word.start() :] if (word := _QUESTION_WORD.search(whole)) else ""
