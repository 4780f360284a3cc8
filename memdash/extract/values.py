"""What sort of thing a value is, and whether two values are of one sort."""

import re
from functools import lru_cache

from memdash.english.calendar import MONTH_NUMBERS, MONTHS, WEEKDAYS
from memdash.english.numbers import NUMBER_WORD
from memdash.text import stem, words

_MONTH = "|".join(MONTH_NUMBERS)
DATE = re.compile(
    rf"\b(?:(?:{'|'.join(WEEKDAYS)})s?|(?:{_MONTH})\.? \d"
    rf"|\d+(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})\b"
    rf"|(?:{'|'.join(month for month in MONTHS if month != 'may')})\b|^may$|\d{{4}}-\d\d-\d\d"
    r"|the \d+(?:st|nd|rd|th)\b|tomorrow)",
    re.IGNORECASE,
)
TIME = re.compile(r"\b(?:\d\d?:\d\d|\d\d?(?:\.\d\d)? ?[ap]\.?m\b|noon|midnight|o'clock)", re.I)
_AMOUNT = re.compile(rf"(?:every )?(?:[£$€¥~-]?\d|{NUMBER_WORD})", re.IGNORECASE)
_COMPLEMENT = re.compile(r" (?:of|per|an?|each|every|to|for|on) .*")  # "48 GB of memory"
_DURATIONS = frozenset("ms millisecond second sec minut min hour day week month year".split())
MEASURES = ("date", "time", "amount")


@lru_cache(maxsize=1 << 16)
def kind_of(value: str) -> str:
    """One of the MEASURES, "name" or "word"."""
    if TIME.search(value):
        return "time"
    if DATE.search(value):
        return "date"
    if _AMOUNT.match(value):
        return "amount"
    return "word" if value.islower() and value.replace(" ", "").isalpha() else "name"


@lru_cache(maxsize=1 << 16)
def shape_of(value: str) -> str:
    """What interchangeable values share: "dock 3" and "dock 5", or "£40" and "£55"."""
    kind = kind_of(value)
    if kind in ("date", "time"):
        return kind
    head = _COMPLEMENT.sub("", value) if kind == "amount" else value
    parts = [stem(word) for word in words(head) if not _AMOUNT.match(word)]
    if kind == "amount":
        signs = "".join(sign for sign in "£$€¥%" if sign in value)
        unit = parts[-1] if parts and not signs else ""
        return f"amount {signs}{'duration' if unit in _DURATIONS else unit}"
    if parts and any(character.isdigit() for character in value):
        return f"numbered {parts[0]}"
    return f"called {parts[0]}" if len(parts) > 1 else ""


def likeness(old: str, new: str) -> int:
    """2 for one shape, 1 for one kind, and 0 where one could not stand in for the other."""
    if shape_of(old) and shape_of(old) == shape_of(new):
        return 2
    kinds = kind_of(old), kind_of(new)
    if kinds == ("amount", "amount"):
        return int("amount " in (shape_of(old), shape_of(new)))  # a bare number takes any unit
    return int(kinds[0] not in MEASURES and kinds[1] not in MEASURES)
