"""JSON and JSON Lines. A top-level list is read item by item, so a large export is never whole
in memory and the items before a break are kept."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from memdash.conversation import limits
from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError
from memdash.importers.syntax.record import CutShortError, Record

_START = re.compile(r'(?:\s*(?://|#|/\*)[^\n]*\n)*+\s*(?:\{|\[\s*(?:[\[\]{"]|(?:\d+|null)\s*,|\Z))')
_SPACE = re.compile(r"[\s\ufeff]*")
_FILLED = re.compile(r"\S.*")
_FIXES = {
    "/": "JSON has no comments: remove it",
    "#": "JSON has no comments: remove it",
    **dict.fromkeys("'“”‘’", 'Use straight double quotes (")'),
    **dict.fromkeys("]}", "Remove the comma before it, or close what is still open"),
    "": "The file stops early: export or copy it again",
}


def is_json(text: str) -> bool:
    """Whether the text is JSON, or JSON Lines whose first line has lost its start."""
    if _START.match(text):
        return True
    first, *rest = [line[0].rstrip() for line in islice(_FILLED.finditer(text), 4)] or [""]
    return first.endswith("}") and bool(rest) and all(map(_is_whole, rest))


def json_records(text: str, notes: Notes) -> Iterator[Record]:
    if not _is_json_lines(text):
        return _document(text, _decoder(notes))
    limits.check_lines(text)
    return _lines(text.split("\n"), len(text), _decoder(notes))


def holds_json_lines(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        return _is_json_lines(stream.read(16 * limits.MEGABYTE))


def streamed_records(file: Path, notes: Notes, encoding: str | None) -> Iterator[Record]:
    """The records of a file of JSON Lines, of which only one line is in memory at a time."""
    with file.open(encoding=encoding or "utf-8", errors="replace") as stream:
        lines = iter(lambda: stream.readline(limits.MAX_FILE_BYTES), "")
        yield from _lines(lines, file.stat().st_size, _decoder(notes))


def _decoder(notes: Notes) -> json.JSONDecoder:
    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        value = dict(pairs)
        if len(value) < len(pairs):
            twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
            notes.warn(f"An object has the field {quoted(twice)} twice. The last one was used.")
        return value

    return json.JSONDecoder(object_pairs_hook=as_object, parse_float=_AsWritten, strict=False)


class _AsWritten(float):
    """An answer of 3.10 may be a version, so as text it keeps its last zero."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return repr(self) if "e" in self._written.lower() else self._written


def _is_json_lines(text: str) -> bool:
    lines = list(islice((m[0] for m in _FILLED.finditer(text) if _has_content(m[0])), 2))
    if len(lines) < 2:
        return False
    opens_more = lines[0].rstrip().endswith(("[", "{", ",", ":"))
    return _is_whole(lines[0]) or (not opens_more and _is_whole(lines[1]))


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//"))


def _is_whole(line: str) -> bool:
    try:
        return isinstance(json.loads(line, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def _lines(lines: Iterable[str], size: int, decoder: json.JSONDecoder) -> Iterator[Record]:
    read = 0
    for number, line in enumerate(lines, 1):
        read += len(line)
        if not _has_content(line := line.lstrip("\ufeff").strip()):
            continue
        try:
            value, end = _value(line, 0, decoder)
            if line[end:] not in ("", ","):
                raise json.JSONDecodeError("Extra data", line, end)
        except json.JSONDecodeError as error:
            kind = MemdashError if line.endswith(("}", "},")) else CutShortError
            value = kind(f"this is not valid JSON at column {error.colno}. {_fix(error)}.")
        yield Record(value, f"line {number}", read / size)


def _document(text: str, decoder: json.JSONDecoder) -> Iterator[Record]:
    at = _skip(text, 0)
    try:
        while at < len(text):  # jq and loggers write one document after another
            if text[at] != "[":
                value, at = _value(text, at, decoder)
                if not isinstance(value, dict):
                    raise json.JSONDecodeError("Extra data", text, at - 1)
                yield Record(value, "", at / len(text))
            else:
                at, number = _skip(text, at + 1), 0
                while not text.startswith("]", at):
                    value, at = _value(text, at, decoder)
                    at, number = _skip(text, at), number + 1
                    yield Record(value, f"item {number}", at / len(text))
                    if not text.startswith((",", "]"), at):
                        raise json.JSONDecodeError("Expecting ',' delimiter", text, at)
                    at = _skip(text, at + (text[at] == ","))
                at += 1
            at = _skip(text, at)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        yield Record(MemdashError(f"this is not valid JSON from here on. {_fix(error)}."), place)


def _value(text: str, at: int, decoder: json.JSONDecoder) -> tuple[Any, int]:
    try:
        value, end = decoder.raw_decode(text, at)
    except RecursionError:
        raise limits.too_deep() from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("A number has thousands of digits", text, at) from None
    if text.count("{", at, end) + text.count("[", at, end) > limits.MAX_NESTING:
        limits.check_nesting(value)
    return value, end


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _fix(error: json.JSONDecodeError) -> str:
    if error.msg.startswith("Unterminated"):
        return "The text that starts here is cut off: close its quote, or export it again"
    return _FIXES.get(error.doc[error.pos : error.pos + 1], f"{error.msg}: correct it there")
