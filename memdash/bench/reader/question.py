"""What a question asks for: its words, its names, and the kind and number of values it wants."""

import re
from dataclasses import dataclass

from memdash.bench.reader import english
from memdash.bench.reader.english import any_of
from memdash.bench.reader.options import NAMES, QUANTITIES, Option, OptionIndex
from memdash.bench.reader.words import Word, joined, split_words, terms_of
from memdash.text import sentences

_WH = frozenset("who whom whose what which when where why how".split())
_VAGUE_HEADS = frozenset("kind sort type name exact full new other".split())
_COPULAS = frozenset("s is are was were".split())
_DETERMINERS = frozenset("the our my your their his her its current currently".split())
_AGENTS = frozenset(("person", "name", "organisation"))
# The first that matches, from the question word on: the kinds that suit it, and those that may.
_WANTS: tuple[tuple[re.Pattern[str], frozenset[str], frozenset[str]], ...] = tuple(
    (any_of(cues), frozenset(suits), frozenset(may))
    for cues, suits, may in (
        ("who, whom, whose", _AGENTS, ("phrase", "identifier")),
        ("when, how (?:late|early|soon)", ("date", "time"), ("duration", "phrase", "number")),
        ("where", (*NAMES, "phrase"), ("number",)),
        ("why, what reason", ("phrase",), NAMES),
        ("how long", ("duration",), ("number", "date", "phrase")),
        ("how (?:often|far)", ("duration", "number"), ("phrase", "date", "identifier")),
        ("how many", ("number", "duration"), ("share",)),
        ("how (?:much|big|large|high|old|heavy|small|tall|fast|wide)", QUANTITIES, ()),
    )
)
_WANTS_BY_HEAD: tuple[tuple[re.Pattern[str], frozenset[str], frozenset[str]], ...] = tuple(
    (any_of(heads), frozenset(suits), frozenset(may))
    for heads, suits, may in (
        ("time, hour", ("time", "duration"), ("date", "number")),
        ("date, day, weekday, month, year, deadline, birthday", ("date",), ("time", "number")),
        ("price, cost, fee, salary, rent, budget, deposit", ("money",), QUANTITIES),
        ("percentage, share, fraction, discount", ("share",), QUANTITIES),
        ("version", ("version", "number", "identifier"), ()),
        (
            """rate, limit, size, amount, count, port, threshold, timeout, temperature, dose, total,
            cap, capacity, score, weight, length, age, duration, period, quota""",
            QUANTITIES,
            ("identifier",),
        ),
        ("number, id, code, reference, ticket", ("number", "identifier"), ("phrase", "name")),
        (
            "person, people, teams?, company, vendor, supplier, customers?, clients?, firm",
            _AGENTS,
            ("identifier", "phrase"),
        ),
        ("city, town, country, language", ("name", "person"), ("organisation", "identifier")),
    )
)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: tuple[str, ...]
    focus: frozenset[str]  # the first words after the question word: what the last hop must say
    head: str  # the stem of "team" in "Which team ...?"
    names: tuple[frozenset[str], ...]  # the terms of each thing that it names
    options: frozenset[Option]  # those that it mentions
    choices: frozenset[Option]  # those that it offers, as in "Redis or Kafka?"
    asks: str  # its question word
    suits: frozenset[str]
    may_suit: frozenset[str]
    several: bool
    earlier: bool
    first: bool
    negative: bool
    describes: bool  # it points to something by description, which hints at a second hop

    @property
    def past(self) -> bool:
        return self.earlier or self.first


def parse_question(text: str, index: OptionIndex) -> Question:
    parts = [split_words(sentence) for sentence in sentences(text)] or [[]]
    words = [word for part in parts for word in part]
    spans = [span for part in parts for span in index.find(part)]
    main = _from_question_word(parts)
    plain, whole = joined(main), joined(words)
    head = _head(main)
    suits, may_suit = _wanted_kinds(plain, head)
    options = frozenset(span.option for span in spans)
    names = [option.terms for option in (span.option for span in spans) if option.kind != "phrase"]
    for word in (word for part in parts for word in part[1:] if word.is_name):
        if not any(name.issuperset(word.terms) for name in names):
            names.append(frozenset(word.terms))
    named = frozenset().union(*names)
    unnamed = [term for word in main for term in word.terms if term not in named]
    return Question(
        text=text,
        terms=tuple(sorted(terms_of(words) | named)),
        focus=frozenset(unnamed[:2]),
        head=head.terms[-1] if head else "",
        names=tuple(name for name in dict.fromkeys(names) if name),
        options=options,
        choices=_choices(words, index),
        asks=main[0].lower if main else "",
        suits=suits,
        may_suit=may_suit,
        several=bool(english.ASKS_SEVERAL.search(plain)) or _is_plural(head, main),
        earlier=bool(english.ASKS_EARLIER.search(whole)),
        first=bool(english.ASKS_FIRST.search(whole)),
        negative=bool(english.NEGATION.search(whole) or english.RETRACTION.search(plain)),
        describes=bool(english.DESCRIBES.search(plain)),
    )


def _from_question_word(parts: list[list[Word]]) -> list[Word]:
    """The last sentence with a question word, from that word on."""
    for words in reversed(parts):
        places = [at for at, word in enumerate(words) if word.lower in _WH]
        # In "When it fails, who is paged?" the question starts after the comma.
        opening = [at for at in places if at == 0 or words[at - 1].lower in (",", "—", "so", "and")]
        if places:
            return words[opening[-1] if opening else places[0] :]
    return parts[-1]


def _head(main: list[Word]) -> Word | None:
    """The noun that says what sort of thing is wanted."""
    openers = [word.lower for word in main[:2]]
    if openers in (["how", "many"], ["how", "much"]):
        rest = main[2:]
    elif openers[:1] in (["what"], ["which"]):
        rest = main[1:]
    else:
        return None
    is_object = bool(rest) and rest[0].lower in _COPULAS
    if is_object:
        rest = rest[1:]
        owners = [at for at, word in enumerate(rest[:5]) if word.lower == "s"]
        if not owners and not (rest and rest[0].lower in _DETERMINERS):
            return None
        rest = rest[owners[0] + 1 :] if owners else rest
    while rest and rest[0].lower in _VAGUE_HEADS | _DETERMINERS | {"of"}:
        rest = rest[1:]
    phrase: list[Word] = []
    for word in rest:
        if not word.terms:
            # An auxiliary or a preposition closes the noun phrase; else a verb may be in it.
            is_object = is_object or word.lower not in _DETERMINERS | {"a", "an"}
            break
        phrase.append(word)
    if not phrase:
        return None
    if len(phrase) > 1 and phrase[1].lower.endswith(("s", "ed")) and not _plural_verb(rest[2:3]):
        return phrase[0]
    return phrase[-1] if is_object and len(phrase) <= 3 else phrase[0]


def _plural_verb(words: list[Word]) -> bool:
    return any(w.lower in "are were do does did have has can should will".split() for w in words)


def _is_plural(head: Word | None, main: list[Word]) -> bool:
    if head is None or main[0].lower == "how" or main[1].lower in ("s", "is", "was", "kind"):
        return False
    irregular = head.lower in ("people", "children", "staff")
    return irregular or (head.lower.endswith("s") and not head.lower.endswith(("ss", "us", "is")))


def _wanted_kinds(plain: str, head: Word | None) -> tuple[frozenset[str], frozenset[str]]:
    for cue, suits, may_suit in _WANTS:
        if cue.match(plain):
            return suits, may_suit
    for cue, suits, may_suit in _WANTS_BY_HEAD if head else ():
        if head and cue.fullmatch(head.lower):
            return suits, may_suit
    return frozenset(), frozenset()


def _choices(words: list[Word], index: OptionIndex) -> frozenset[Option]:
    spans = list(index.find(words))
    for left, right in zip(spans, spans[1:], strict=False):
        between = [word.lower for word in words[left.end : right.start]]
        if "or" in between and len(between) <= 3:
            return frozenset((left.option, right.option))
    return frozenset()
