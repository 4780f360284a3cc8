"""Text as a row of words. An identifier such as node-4401 stays whole."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memdash.english.plurals import singular
from memdash.reader.english import EMPTY_WORDS, root
from memdash.reader.spelling import (
    NUMBER_IN_WORDS,
    SCALED,
    SIGNED,
    UNSPACED,
    joinable,
    tokens,
    without_idle_zeros,
)

_WORD = re.compile(
    rf"""{UNSPACED} | [%$£€¥₹;,—–] | {SCALED} | {SIGNED}
    | (?:(?<![^\s(])[-−])?\d+(?:,\d{{3}}(?!\d)|\.\d+)*(?:(?:st|nd|rd|th)\b)?
    | v(?=\d+\.\d) | {NUMBER_IN_WORDS}
    | (?:(?!{UNSPACED})[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u109f])+
      (?:_[a-z\d]+|[-.+][A-Za-z]?\d[A-Za-z\d]*)*(?:\+\+?(?!\w)|\#(?!\w))?""",
    re.VERBOSE,
)


class Word(NamedTuple):
    text: str
    lower: str
    written: str  # these two add up to the keys of `spelling.mention_keys`
    singular: str
    terms: tuple[str, ...]
    is_name: bool  # capitalised or holding a digit


def split_words(text: str) -> list[Word]:
    return list(map(_word, _WORD.findall(without_idle_zeros(text))))


def joined(words: list[Word]) -> str:
    """The form that cue phrases are matched against."""
    return " ".join([word.lower for word in words])


def terms_of(words: list[Word]) -> frozenset[str]:
    return frozenset([term for word in words for term in word.terms])


def pairs_of(words: list[Word]) -> frozenset[tuple[str, str]]:
    """Terms that stand side by side: far better than either alone at telling what is meant."""
    return frozenset(
        [(one.terms[-1], two.terms[0]) for one, two in pairwise(words) if one.terms and two.terms]
    )


@lru_cache(maxsize=1 << 16)
def _word(text: str) -> Word:
    parts = tokens(text)
    written = "".join(map(joinable, parts))
    has_digit = any(map(str.isdigit, text))
    if text.lower() in EMPTY_WORDS:
        terms: tuple[str, ...] = ()
    elif has_digit:
        terms = (written,)
    else:
        terms = tuple(map(root, parts))
    is_name = bool(terms) and (has_digit or not text.islower())
    in_singular = "".join(joinable(singular(part)) for part in parts)
    return Word(text, text.lower(), written, in_singular, terms, is_name)
