"""What can be said of a turn before any question is asked."""

import math
import re
from collections.abc import Sequence

from memdash.core import Turn
from memdash.english.irregular import VERB_FORMS
from memdash.extract.mood import asserted_part, is_question
from memdash.extract.values import DATE, TIME, kind_of
from memdash.memories.graph.edge import Edge

TRAITS = (
    "length",
    "asks",  # the share of its text that is questions
    "ends_asking",
    "hedges",  # the share that proposes or supposes
    "first_person",
    "second_person",
    "tells_event",
    "has_date",
    "has_time",  # relative to the day of the turn
    "has_amount",
    "has_name",
    "has_person",
    "has_place",
    "has_fact",
    "has_specific_fact",
    "supersedes",
    "opens_sitting",
    "follows_question",
    "refers_back",
    "novelty",  # how many of its terms nobody had used before
)

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)
_RELATIVE_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|ago|recently|just|since|(?:last|next|this|past) (?:\w+day|night"
    r"|week\w*|month|year|summer|winter|spring|autumn|fall|morning|few|fri|sat|tues)|(?:19|20)\d\d)\b",
    re.IGNORECASE,
)
_PAST_FORMS = "|".join(past for base, (past, _) in VERB_FORMS.items() if past != base)
_EVENT = re.compile(
    rf"\b(?:i|we)(?:'ve)? (?:just |also |even |\w+ly |been )?(?:\w+ed|had|did|{_PAST_FORMS})\b",
    re.I,
)
_AMOUNT = re.compile(
    r"(?<![\w-])\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twice|dozen)\b", re.I
)
_PLACE = re.compile(r"\b(?:in|at|to|from|on) (?:the )?(?:[A-Z`/]|[a-z]+[ -][A-Z]?\d)")
_REFERS_BACK = re.compile(
    r"(?:\w+\W+){0,3}?(?:it|its|they|their|them|he|his|him|she|her|that|those|these)\b", re.I
)


def traits_of(
    turn: Turn,
    sentences: Sequence[str],
    edges: Sequence[Edge],
    names: Sequence[str],
    new_terms: int,
    place_in_sitting: int | None,
    follows_question: bool,
) -> list[float]:
    """One number for each of the TRAITS."""
    text = turn.body
    size = sum(map(len, sentences)) or 1
    asked = sum(len(sentence) for sentence in sentences if is_question(sentence))
    asserted = sum(len(asserted_part(sentence)) for sentence in sentences)
    ends = [end for edge in edges for end in (edge.subject, edge.object) if end != turn.speaker]
    return [
        math.log(min(len(text), 600) / 80 + 0.2),
        asked / size,
        bool(sentences) and is_question(sentences[-1]),
        1 - (asked + asserted) / size,
        _density(_FIRST_PERSON, text),
        _density(_SECOND_PERSON, text),
        bool(_EVENT.search(text)),
        bool(DATE.search(text) or TIME.search(text)),
        bool(_RELATIVE_TIME.search(text)),
        bool(_AMOUNT.search(text)),
        bool(names),
        any(
            name.replace(" ", "").isalpha() and name.istitle() and kind_of(name) == "name"
            for name in names
        ),
        bool(_PLACE.search(text)),
        bool(edges),
        any(kind_of(end) != "word" for end in ends),
        any(edge.closed for edge in edges),
        0 if place_in_sitting is None else 1 / (1 + place_in_sitting / 2),
        follows_question,
        bool(_REFERS_BACK.match(text)) or (follows_question and len(text) < 30),
        math.log1p(min(new_terms, 12)),
    ]


def _density(pattern: re.Pattern[str], text: str) -> float:
    return math.log1p(min(len(pattern.findall(text)), 6))
