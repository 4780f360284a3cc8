"""How much of a tool's result an agent needs beside a value that it takes from there."""

import re

from memdash.conversation.needs import places
from memdash.text import estimate_tokens

_WHOLE_TOKENS = 1_000
_LONGEST_RECORD = 4 * _WHOLE_TOKENS  # characters
_AROUND = 120  # characters on either side of a value that stands in no record
_BRACE = re.compile(r"[{}]")


def needed_span(result: str, value: str) -> tuple[int, int]:
    """All of a short result. Of a long one, the JSON record or the passage around the value."""
    if len(result) <= _LONGEST_RECORD + 2 and estimate_tokens(result) <= _WHOLE_TOKENS:
        return 0, len(result)
    start, end = next(places(result, value), (0, 0))
    record = _record_around(result, start, end) if result.startswith(("{", "[")) else None
    return record or (max(start - _AROUND, 0), min(end + _AROUND, len(result)))


def _record_around(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The innermost pair of braces round a span, if it is no longer than a short result."""
    opened: list[int] = []
    for brace in _BRACE.finditer(text, max(end - _LONGEST_RECORD, 0), start + _LONGEST_RECORD):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened and (first := opened.pop()) < start and brace.end() > end:
            return (first, brace.end()) if brace.end() - first <= _LONGEST_RECORD else None
    return None
