"""Whether a text holds a value as whole words: the one rule behind every `needs`."""

import json
from collections.abc import Iterator
from functools import lru_cache

_ESCAPED_SPACES = ("\\n", "\\r", "\\t")
_FIRST_UNSPACED = "\u0e00"  # Thai and later scripts put no space around a word


def holds(text: str, value: str) -> bool:
    """Whether `value` is in `text`, in the same letter case and not as part of a longer word.

    >>> holds("Refund order A-1207.", "A-1207"), holds("Refund order A-12075.", "A-1207")
    (True, False)
    """
    return any(each in text for each in _spellings(value)) and any(places(text, value))


def places(text: str, value: str) -> Iterator[tuple[int, int]]:
    """The start and end of each place where `text` holds `value`, plain or escaped as in JSON."""
    for spelling in _spellings(value):
        start = text.find(spelling)
        while start >= 0:
            end = start + len(spelling)
            if _starts_a_word(text, start) and _ends_a_word(text, end):
                yield start, end
            start = text.find(spelling, start + 1)


@lru_cache(maxsize=1 << 14)
def _spellings(value: str) -> tuple[str, ...]:
    escaped = (json.dumps(value, ensure_ascii=only_ascii)[1:-1] for only_ascii in (False, True))
    return tuple(filter(None, dict.fromkeys((value, *escaped))))


def _starts_a_word(text: str, start: int) -> bool:
    before, first = text[max(start - 2, 0) : start], text[start]
    if first.isdigit() and before.endswith(".") and before[0].isdigit():
        return False  # 50 is not in 12.50
    return before in _ESCAPED_SPACES or not (_in_a_word(before[-1:]) and _in_a_word(first))


def _ends_a_word(text: str, end: int) -> bool:
    last, after = text[end - 1], text[end : end + 2]
    if last.isdigit() and after.startswith(".") and after[1:].isdigit():
        return False  # nor is 12
    return not (_in_a_word(last) and _in_a_word(after[:1]))


def _in_a_word(character: str) -> bool:
    return character == "_" or (character.isalnum() and character < _FIRST_UNSPACED)
