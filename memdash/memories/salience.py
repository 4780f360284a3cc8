"""What makes a sentence worth keeping: decisions, rules, names and figures. English cues.

Text in other languages has no cues, so it is judged by its names, figures and length alone.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from memdash.core import Turn
from memdash.extract.mood import is_question
from memdash.text import STOP_WORDS, fold, sentences, terms


def cue(phrases: str) -> re.Pattern[str]:
    """A search of `plain` text for any of some comma-separated patterns, as whole words."""
    choices = "|".join(" ".join(phrase.split()) for phrase in phrases.split(","))
    return re.compile(rf"\b(?:{choices})(?!\w)")


def plain(text: str) -> str:
    return fold(text).replace("’", "'")


_RULE = cue(
    """never, always, must, mustn't, do not, avoid\\w*, prefer\\w*, rule, policy, requires?,
    from now on, going forward, in future, make sure, remember, allergic, deadline, due, only"""
)
_DECISION = cue(
    """decided?, decision, agreed, approved, chose, chosen, settled, confirmed, going with, go with,
    (?:we|i)(?:'ll| will) use, picked, selected, assigned, scheduled, signed, owns?, owned"""
)
CHANGE = cue(
    """now, no longer, any ?more, instead, actually, switched, switching, moved, changed?,
    replace[sd], correction, updated?, scrap, scratch, forget, ignore, after all, second thoughts?,
    lifted"""
)
_REASON = cue("because, so that, due to, that's why")
_UNSURE = cue(
    """maybe, perhaps, might, could(?! not), what if, suppose, wonder\\w*, not sure, probably,
    i guess, if we, if i"""
)
_NEGATIVE = cue(r"no, not, never, \w+n't, cannot, nor, without")
_TOKEN = re.compile(r"[^\W_][\w.:/-]*[^\W_]|[^\W_]")
_IDENTIFIER = re.compile(r"\d|_|[a-z][A-Z]|[A-Z]{2}")
_LONG_TURN = 20_000  # characters; past this a turn is judged by its start
_FULL_SENTENCE = 6  # search terms

WORTH_KEEPING = 0.3


@dataclass(frozen=True, slots=True)
class Point:
    """One sentence, weighed."""

    text: str
    terms: frozenset[str]
    names: tuple[str, ...]
    weight: float  # 0 for chatter, 1 or more for a decision about something named


def points(turn: Turn) -> list[Point]:
    return [point(sentence) for sentence in sentences(turn.body[:_LONG_TURN])]


@lru_cache(maxsize=1 << 13)  # a sweep summarises each turn once for every budget
def point(sentence: str) -> Point:
    words = plain(sentence)
    found = frozenset(terms(sentence))
    named = names(sentence)
    substance = min(len(found) / _FULL_SENTENCE, 1)
    weight = (
        0.35 * substance
        + 0.25 * min(len(named), 2) * min(len(found) / 3, 1)
        + 0.45 * substance * bool(_RULE.search(words) or _DECISION.search(words))
        + 0.15 * substance * bool(CHANGE.search(words) or _REASON.search(words))
    )
    if is_question(sentence):
        weight *= 0.15
    elif is_unsure(sentence):
        weight *= 0.4
    return Point(sentence, found, named, weight)


def is_unsure(sentence: str) -> bool:
    return bool(_UNSURE.search(plain(sentence)))


def is_negative(sentence: str) -> bool:
    return bool(_NEGATIVE.search(plain(sentence)))


def names(sentence: str) -> tuple[str, ...]:
    """Proper names, identifiers and figures, with the words of one name kept together."""
    tokens = list(_TOKEN.finditer(sentence))
    spans: list[tuple[int, int]] = []
    for token in tokens:
        word = token.group()
        capital = word[0].isupper() and word.lower() not in STOP_WORDS
        if not (capital or _IDENTIFIER.search(word)):
            continue
        if spans and sentence[spans[-1][1] : token.start()] == " ":
            spans[-1] = (spans[-1][0], token.end())
        else:
            spans.append(token.span())
    # A capital at the start of a sentence proves nothing by itself.
    if spans and spans[0] == tokens[0].span() and not _IDENTIFIER.search(tokens[0].group()):
        del spans[0]
    return tuple(dict.fromkeys(sentence[start:end] for start, end in spans))
