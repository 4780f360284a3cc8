"""What can be said of a passage before any question is asked."""

import math
import re
from typing import NamedTuple

from memdash.core import Turn
from memdash.english.calendar import MONTH_NUMBERS, WEEKDAYS
from memdash.english.irregular import VERB_FORMS
from memdash.english.numbers import NUMBER_WORDS
from memdash.text import WORD

_HEDGES = frozenset(
    """if unless suppose imagine whether could would should shall might maybe perhaps probably
    possibly let propose suggest consider wonder wondering hope guess""".split()
)
_CHANGES = frozenset(
    """now instead actually longer anymore moved changed updated switched replaced revised raised
    lowered correction increased reduced""".split()
)
_FIRST_PERSON = frozenset("i my me we our".split())
_PRONOUNS = frozenset("it its they their them he his him she her that those these".split())
_DATES = frozenset((*MONTH_NUMBERS, *WEEKDAYS, "tomorrow", "noon", "midnight")) - {"may"}
_RELATIVE = frozenset("yesterday today tonight ago recently since last next weekend".split())
_AMOUNTS = frozenset((*NUMBER_WORDS, "twice", "dozen")) - {"one"}
_PAST = "|".join(past for base, (past, _) in VERB_FORMS.items() if past != base)
_FILLERS = "(?:(?:the|ve|just|also|even|been|finally|recently) )*"  # "we've just moved to the Bay"
_EVENT = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)}) {_FILLERS}(?:\w*ed|had|did|{_PAST})\b")
_PLACE = re.compile(rf"\b(?i:in|at|to|from|on) {_FILLERS}(\w+)")
_DAY_OR_TIME = re.compile(r"\d\d?(?:st|nd|rd|th|[ap]m|:\d\d)|(?:19|20)\d\d")
_TOKEN = re.compile(rf"\d\d?:\d\d|{WORD.pattern}")
_SENTENCE = re.compile(r"(?:[^.!?？؟。\n]++|[.!](?=\S))++[.!?？؟。]?")
_QUESTION = re.compile(
    r"[?？؟]$|^\W*(?i:who|what|where|why|how|which|whose|is|are|does|did|can|could|should|would)\b"
    r".*[^.!。]$"
)
_OPENING_WORDS = 4
_LONGEST_FRAGMENT = 30  # characters: an answer this short leans on its question


class Traits(NamedTuple):
    """Each value is a flag, a share or a small logarithm."""

    length: float
    asks: float  # the share of its words that are in questions
    hedges: float  # the share that is in sentences which propose or suppose
    first_person: float
    second_person: float
    tells_event: float  # "I went", "we moved"
    announces_change: float
    states_rule: float
    denies: float
    has_date: float
    has_relative_time: float
    has_amount: float
    has_name: float
    has_place: float
    refers_back: float  # opens with "it" or "that"
    code_marks: float
    by_user: float
    by_assistant: float
    user_asks: float  # a request to an assistant carries facts, which a question in a chat lacks
    follows_question: float
    same_speaker: float  # as the turn before
    novelty: float  # how many of its terms nobody had used before
    new_topic: float  # the share of its terms that the rows just before it lack
    turn_size: float  # the logarithm of its turn's number of passages


def traits_of(
    text: str, turn: Turn, before: Turn | None, passages: int, new_terms: int, new_topic: float
) -> Traits:
    """The traits of `text`, which is one of so many passages of `turn`."""
    written: list[str] = []
    names: set[str] = set()
    asked = hedged = 0
    for sentence in _SENTENCE.findall(text):
        tokens = _TOKEN.findall(sentence)
        written += tokens
        names.update(token for token in tokens[1:] if token != token.lower())
        if _QUESTION.search(sentence):
            asked += len(tokens)
        elif not _HEDGES.isdisjoint(map(str.lower, tokens)):
            hedged += len(tokens)
    words = [token.lower() for token in written]
    said, size = set(words), len(words) or 1
    names = {name for name in names if name.lower() not in _DATES} - {"I", "May"}
    is_time = [bool(_DAY_OR_TIME.fullmatch(word)) for word in said if word[0].isdigit()]
    lead_in = _SENTENCE.findall(before.body[-300:]) if before else []
    answers = bool(lead_in and _QUESTION.search(lead_in[-1]))
    return Traits(
        length=math.log(len(text) / 80 + 0.2),
        asks=asked / size,
        hedges=hedged / size,
        first_person=math.log1p(min(sum(word in _FIRST_PERSON for word in words), 6)),
        second_person=math.log1p(min(words.count("you") + words.count("your"), 6)),
        tells_event=bool(_EVENT.search(" ".join(words))),
        announces_change=bool(said & _CHANGES),
        states_rule=bool(said & {"always", "never", "prefer", "must", "rule"}),
        denies=bool(said & {"no", "not", "t", "never"}),
        has_date=bool(said & _DATES) or "May" in written or any(is_time),
        has_relative_time=bool(said & _RELATIVE),
        has_amount=bool(said & _AMOUNTS) or not all(is_time),
        has_name=bool(names),
        has_place=bool(names) and not names.isdisjoint(_PLACE.findall(text)),
        refers_back=not _PRONOUNS.isdisjoint(words[:_OPENING_WORDS])
        or (answers and len(text) < _LONGEST_FRAGMENT),
        code_marks=min(4 * sum(map(text.count, "{}=_(")) / size, 1),
        by_user=turn.role == "user",
        by_assistant=turn.role == "assistant",
        user_asks=asked / size * (turn.role == "user"),
        follows_question=answers,
        same_speaker=before is not None and before.speaker == turn.speaker,
        novelty=math.log1p(min(new_terms, 12)),
        new_topic=new_topic,
        turn_size=math.log(passages),
    )
