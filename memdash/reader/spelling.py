"""One spelling for each value, whatever its case, accents, separators and number forms."""

import re
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from memdash.english.numbers import NUMBER_WORD, SCALES, SMALL_NUMBERS
from memdash.english.plurals import singular
from memdash.text import fold

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u109f])"
UNSPACED = r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
SCALED = rf"\d{{1,18}}(?:\.\d{{1,9}})?\s(?:{'|'.join(SCALES)})\b"
NUMBER_IN_WORDS = rf"(?i:{NUMBER_WORD}(?:(?:[ -]|(?<=hundred)\sand\s){NUMBER_WORD})+)"
# Marks that make another value: .5, UTC+2, >5 and B-.
SIGNED = r"(?<![\w.])\.\d+|(?<=[A-Za-z])\+(?=\d)|(?<![-=])[<>≤≥](?=\s?\d)|\b[A-Z]{1,2}-(?![\w-])"
_IDLE_ZEROS = re.compile(r"([$£€¥₹][\d,]{1,20}\.\d?[1-9])0+\b|(\d\.\d?[1-9])0+(?= ?%)")
_PIECE = re.compile(
    rf"""(?:(?<![^\s(])[-−])?
        (?:\d{{1,3}}(?:[,\u202f]\d{{3}})+(?!\d)|\d+)(?:\.\d+)*(?:(?:st|nd|rd|th)\b)?
    | {SIGNED}
    | {UNSPACED}
    | (?:(?!{UNSPACED}){_LETTER})+(?:\+\+?(?!\w)|\#(?!\w))?
    | [%$£€¥₹]""",
    re.VERBOSE,
)
_CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DECIMAL = re.compile(r"-?\d{1,18}(?:\.\d{1,9})?")
_ARTICLES = ("the", "a", "an")


def tokens(text: str) -> list[str]:
    """Folded words, numbers in digits, and the signs that change a value, such as £ and %."""
    pieces = _PIECE.findall(without_idle_zeros(text))
    found = [token for piece in pieces for token in _piece_tokens(piece)]
    if not SCALES.keys().isdisjoint(found):
        found = _scaled(found)
    return found if SMALL_NUMBERS.keys().isdisjoint(found) else _with_digits(found)


def without_idle_zeros(text: str) -> str:
    """$2.50 is $2.5. Elsewhere the zero stays, since versions 3.1 and 3.10 differ."""
    return _IDLE_ZEROS.sub(r"\1\2", text) if "0" in text else text


def value_tokens(value: str) -> list[str]:
    """The `tokens` of a value that stands alone, less a leading article."""
    found = tokens(value)
    if len(found) > 1 and found[0] in _ARTICLES and found[1].isalpha() and len(found[1]) > 1:
        return found[1:]
    return found


def joinable(token: str) -> str:
    """A token ready to be run together with its neighbours: 1-5 must not become 15."""
    return f"<{token}>" if token[-1].isdigit() else token


@lru_cache(maxsize=1 << 16)
def mention_keys(value: str) -> tuple[str, str]:
    """A value run together, as written and in the singular. Either one is a mention of it."""
    found = value_tokens(value)
    return "".join(map(joinable, found)), "".join(joinable(singular(token)) for token in found)


def mentions(text: str, value: str) -> bool:
    """Whether a run of whole tokens in the text spells the value."""
    found = tokens(text)
    written, in_singular = mention_keys(value)
    return _holds(found, written) or _holds([singular(token) for token in found], in_singular)


def _holds(found: list[str], key: str) -> bool:
    for start in range(len(found)):
        run = ""
        for at in range(start, len(found)):
            run += joinable(found[at])
            if run == key:
                return True
            if not key.startswith(run):
                break
    return False


@lru_cache(maxsize=1 << 17)
def _piece_tokens(piece: str) -> tuple[str, ...]:
    if piece.lstrip("-−.")[0].isdigit():
        return (_plain_number(piece),)
    parts = (fold(part) for part in _CAMEL_BREAK.split(piece))
    return tuple("%" if part == "percent" else part for part in parts if part)


def _plain_number(piece: str) -> str:
    sign = "-" if piece[0] in "-−" else ""
    whole, *fractions = re.sub(r"[^\d.]", "", piece).split(".")
    # Only an all-zero fraction goes: versions 3.1 and 3.10 differ.
    if len(fractions) == 1 and not fractions[0].strip("0"):
        fractions = []
    return sign + ".".join((whole.lstrip("0") or "0", *fractions))


def _scaled(found: list[str]) -> list[str]:
    """1.5 million is 1500000."""
    result: list[str] = []
    for before, token in pairwise(("", *found)):
        if token in SCALES and _DECIMAL.fullmatch(before):
            result[-1] = f"{(Decimal(before) * SCALES[token]).normalize():f}"
        else:
            result.append(token)
    return result


def _with_digits(found: list[str]) -> list[str]:
    result = []
    at = 0
    while at < len(found):
        if found[at] in SMALL_NUMBERS:
            value, at = _read_number(found, at)
            result.append(str(value))
        else:
            result.append(found[at])
            at += 1
    return result


def _read_number(found: list[str], at: int) -> tuple[int, int]:
    """The number that is written in words from `at`, and where it ends."""
    total, group = 0, SMALL_NUMBERS[found[at]]
    room = 10 if group >= 20 else 0  # what may still be added: twenty-five, but not five-twenty
    at += 1
    while at < len(found):
        skip = room >= 100 and found[at] == "and" and at + 1 < len(found)
        word = found[at + skip]
        if 0 < SMALL_NUMBERS.get(word, 0) < room:
            group += SMALL_NUMBERS[word]
            room = 10 if SMALL_NUMBERS[word] >= 20 else 0
        elif word == "hundred" and 0 < group < 100 and not skip:
            group, room = group * 100, 100
        elif word in SCALES and word != "hundred" and group and not skip:
            total, group, room = total + group * SCALES[word], 0, 100
        else:
            break
        at += 1 + skip
    return total + group, at
