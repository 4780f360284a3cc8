"""What can be said of a passage before any question is asked."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from memdash.english.calendar import MONTH_NUMBERS, WEEKDAYS
from memdash.english.irregular import VERB_FORMS
from memdash.english.numbers import NUMBER_WORDS
from memdash.text import WORD, word_terms


class Wording(NamedTuple):
    """What a passage's own words show. Each value is a flag, a share or a small logarithm."""

    length: float
    asks: float  # the share of its words that are in questions
    ends_asking: float
    hedges: float  # the share that is in sentences which propose or suppose
    first_person: float
    second_person: float
    tells_event: float  # "I went", "we moved"
    announces_change: float
    states_rule: float  # "always", "never", "prefer"
    denies: float
    has_date: float
    has_relative_time: float
    has_amount: float
    has_name: float
    has_place: float
    refers_back: float  # opens with "it" or "that"
    code_marks: float


class Setting(NamedTuple):
    """Where a passage stands in the conversation."""

    by_user: float
    by_assistant: float
    by_tool: float
    user_asks: float  # a request to an assistant carries facts, which a question in a chat lacks
    follows_question: float
    same_speaker: float  # as the turn before
    novelty: float  # how many of its terms nobody had used before
    new_topic: float  # the share of its terms that the rows just before it lack
    turn_size: float  # the logarithm of its turn's number of passages
    continues_turn: float


TRAITS = (*Wording._fields, *Setting._fields)

(
    _END, _QUESTION_MARK, _OPENS_QUESTION, _HEDGE, _FIRST, _SECOND, _PAST, _CHANGE, _RULE, _DENIAL,
    _DATE, _RELATIVE_TIME, _AMOUNT, _CAPITAL, _PREPOSITION, _PRONOUN, _CODE, _FILLER, _LINE_END,
) = (1 << bit for bit in range(19))  # fmt: skip

_WORDS_BY_FLAG = {
    _OPENS_QUESTION: "who what where why how which whose is are does did can could should would",
    _HEDGE: """if unless suppose imagine whether could would should shall might maybe perhaps
        probably possibly let propose suggest consider wonder wondering hope guess""",
    _FIRST: "i my me we our",
    _SECOND: "you your",
    _PAST: " ".join(past for base, (past, _) in VERB_FORMS.items() if past != base) + " had did",
    _CHANGE: """now instead actually longer anymore moved changed updated switched replaced revised
        raised lowered correction increased reduced""",
    _RULE: "always never prefer must rule",
    _DENIAL: "no not t never",
    _DATE: " ".join((*(MONTH_NUMBERS.keys() - {"may"}), *WEEKDAYS, "tomorrow noon midnight")),
    _RELATIVE_TIME: "yesterday today tonight ago recently since last next weekend",
    _AMOUNT: " ".join(NUMBER_WORDS.keys() - {"one"}) + " twice dozen",
    _PREPOSITION: "in at to from on",
    _PRONOUN: "it its they their them he his him she her that those these",
    _FILLER: "the ve just also even been finally recently",  # "we've just moved to the Annex"
}
_FLAGGED = [(flag, frozenset(words.split())) for flag, words in _WORDS_BY_FLAG.items()]
_ANY_FLAGGED = frozenset().union(*(words for _, words in _FLAGGED))
_TOKEN = re.compile(rf"\d\d?:\d\d|{WORD.pattern}|[.!](?!\S)|[?？؟。\n]|[{{}}=_(]")
_DAY_OR_TIME = re.compile(r"\d\d?(?:st|nd|rd|th|[ap]m|:\d\d)|(?:19|20)\d\d")
_OPENING_WORDS = 4


@lru_cache(maxsize=256)  # logs repeat themselves
def read_passage(text: str) -> tuple[tuple[str, ...], Wording]:
    """Gives a passage's search terms and its wording, from one pass over its words."""
    terms: list[str] = []
    seen = opening = sentence = previous = 0  # unions of flags
    words = asked = hedged = first = second = code = place = 0
    tells_event = has_name = has_place = opens_question = ends_asking = False
    for found, flags in map(_read_token, (*_TOKEN.findall(text), "\n")):
        if flags & _END:
            if place:
                ends_asking = bool(flags & _QUESTION_MARK) or bool(
                    opens_question and flags & _LINE_END
                )
                asked += place * ends_asking
                hedged += place if sentence & _HEDGE and not ends_asking else 0
                words, seen = words + place, seen | sentence
            sentence = previous = place = 0
            continue
        terms += found
        if flags:
            sentence |= flags
            first += flags & _FIRST
            second += flags & _SECOND
            code += flags & _CODE
            if not place:
                opens_question = bool(flags & _OPENS_QUESTION)
            elif flags & _CAPITAL:
                has_name = True
                has_place = has_place or bool(previous & _PREPOSITION)
            if flags & _PAST and previous & _FIRST:
                tells_event = True
            if words + place < _OPENING_WORDS:
                opening |= flags
        elif not place:
            opens_question = False
        if not flags & _FILLER:
            previous = flags
        place += 1
    return tuple(terms), Wording(
        length=math.log(len(text) / 80 + 0.2),
        asks=asked / (words or 1),
        ends_asking=ends_asking,
        hedges=hedged / (words or 1),
        first_person=math.log1p(min(first / _FIRST, 6)),
        second_person=math.log1p(min(second / _SECOND, 6)),
        tells_event=tells_event,
        announces_change=bool(seen & _CHANGE),
        states_rule=bool(seen & _RULE),
        denies=bool(seen & _DENIAL),
        has_date=bool(seen & _DATE),
        has_relative_time=bool(seen & _RELATIVE_TIME),
        has_amount=bool(seen & _AMOUNT),
        has_name=has_name,
        has_place=has_place,
        refers_back=bool(opening & _PRONOUN),
        code_marks=min(4 * code / _CODE / (words or 1), 1),
    )


@lru_cache(maxsize=1 << 17)
def _read_token(token: str) -> tuple[tuple[str, ...], int]:
    if token in "?？؟":
        return (), _END | _QUESTION_MARK
    if token in ".!。\n":
        return (), _END | _LINE_END * (token == "\n")
    if token in "{}=_(":
        return (), _CODE
    lower = token.lower()
    flags = sum(flag for flag, words in _FLAGGED if lower in words) if lower in _ANY_FLAGGED else 0
    if _DAY_OR_TIME.fullmatch(lower) or token == "May":
        flags |= _DATE
    elif token[0].isdigit():
        flags |= _AMOUNT
    if lower.endswith("ed"):
        flags |= _PAST
    if token != lower and token != "I" and not flags & _DATE:
        flags |= _CAPITAL
    return tuple(term for word in token.split(":") for term in word_terms(word)), flags
