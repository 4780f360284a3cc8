"""Rows under a header, from CSV, TSV or a sheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from memdash.conversation import limits
from memdash.conversation.receipt import Notes, quoted
from memdash.conversation.safe_csv import unguarded
from memdash.conversation.values import field_name, literal
from memdash.core import MemdashError
from memdash.importers.syntax.columns import SYNONYMS, names_a_turn
from memdash.importers.syntax.record import Record

HEADER_WITHIN = 50  # rows

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 4096
_LONGEST_LITERAL = 64 * 1024
_STRUCTURED = ("required_fact_ids", "stale_fact_ids", "ground_truth", "also_accept", "aliases")
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_SPOKEN = re.compile(r"\s*[^,;\t\n]{1,80}:\s")
_RULE = re.compile(r":?-{2,}:?")  # under the header of a Markdown table
_TEXT_COLUMNS = ("text", *SYNONYMS["text"])
_THOUSANDS = re.compile(r"\d{3}(?:[.!?]$| [^\W\d])")
_ID = re.compile(r"[^\W\d]+[_-]?\d+")
_PLACES_NAMED = 10
_NO_VALUE = ("null", "none", "nan", "n/a", "na", "#n/a", "\\n", "-")
# Columns in which "None" or "-" may be what was said.
_WORDS = ("speaker", *_TEXT_COLUMNS, "ground_truth", "object", "also_accept")


class Row(NamedTuple):
    cells: Sequence[Any]
    place: str
    written: str = ""  # as it stands in a text file


def is_header(cells: Sequence[Any]) -> bool:
    return names_a_turn({field_name(cell[:100]) for cell in cells if isinstance(cell, str)})


def delimiter_of(text: str, named_as_table: bool) -> str | None:
    """The separator of the first line that is a header; None if this is no table."""
    head = text[: HEADER_WITHIN * _LONGEST_HEADER]
    splits = [
        (delimiter, [cell.strip('" \t') for cell in line[:_LONGEST_HEADER].split(delimiter)])
        for line in head.split("\n")[:HEADER_WITHIN]
        for delimiter in _DELIMITERS
    ]
    # Someone in a transcript may well say "id, name, message".
    may_be_speech = not named_as_table and _SPOKEN.match(head)
    for delimiter, cells in splits:
        plainly_ours = {"speaker", "text"} <= {*map(field_name, cells)} and ": " not in cells[0]
        if plainly_ours or (is_header(cells) and not may_be_speech):
            return delimiter
    for _, cells in splits[: len(_DELIMITERS)]:
        found = {"speaker", "text"} & {*map(field_name, cells)}
        if found and len(cells) > 1 and not may_be_speech:
            missing = "text" if "speaker" in found else "speaker"
            raise MemdashError(f'line 1: the header has no column "{missing}". Add or rename one.')
    return None


def csv_records(text: str, delimiter: str, notes: Notes) -> Iterator[Record]:
    csv.field_size_limit(limits.MAX_UNPACKED_BYTES)
    quoting = delimiter in ",;" or _quotes_are_balanced(text, delimiter)
    return table_records(_csv_rows(text, delimiter, quoting), notes)


def _quotes_are_balanced(text: str, delimiter: str) -> bool:
    """Many TSV writers quote nothing, and then a quote is part of the text."""
    try:
        return all(_csv_rows(text, delimiter, quoting=True))
    except MemdashError:
        return False


def _csv_rows(text: str, delimiter: str, quoting: bool) -> Iterator[Row]:
    lines = [f"{line}\n" for line in text.split("\n")]
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            written = "".join(lines[line - 1 : reader.line_num])
            yield Row([*map(unguarded, cells)], f"line {line}", written)
            line = reader.line_num + 1
    except csv.Error:
        raise MemdashError(
            f"line {line}: a quoted cell is not closed properly. "
            'Put the whole cell in quotes, and write each quote inside it twice ("").'
        ) from None


def table_records(rows: Iterable[Row], notes: Notes) -> Iterator[Record]:
    names: list[str] = []
    header, cut = None, []
    for row in rows:
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in row.cells]
        filled = [cell for cell in cells if cell not in (None, "")]
        if all(isinstance(cell, str) and _RULE.fullmatch(cell) for cell in filled):
            continue
        if not names:
            names, header = (_column_names(row), row) if is_header(cells) else ([], None)
            notes.leave_out("rows above the header", not names)
        elif is_header(cells) and _column_names(row) == names:
            notes.leave_out("repeated header rows")
        elif any(cell not in (None, "") for cell in cells[len(names) :]):
            raise MemdashError(
                f"{row.place}: there are more cells than the header has columns. "
                "Put text that holds the separator in quotes, or name the column."
            )
        elif header and _is_cut(row, header, names):
            cut.append(row.place)
        else:
            yield Record(_fields(names, cells, notes), row.place)
    if cut:
        more = f" and {len(cut) - _PLACES_NAMED:,} more" if len(cut) > _PLACES_NAMED else ""
        raise MemdashError(
            f"{', '.join(cut[:_PLACES_NAMED])}{more}: the text holds the separator, so its end "
            "fell into the next column. Put the whole text in quotes."
        )


def _is_cut(row: Row, header: Row, names: list[str]) -> bool:
    """Whether a comma in unquoted text split it, although the row has no cell too many."""
    at = next((names.index(name) for name in _TEXT_COLUMNS if name in names), len(names))
    if len(row.cells) <= at + 1 or not (text := row.cells[at]) or not (rest := row.cells[at + 1]):
        return False
    if not (joint := _joint(row.written, text, rest)):
        return False
    in_header = _joint(header.written, *[*header.cells, ""][at : at + 2]) or ""
    is_prose = " " in rest.strip() and rest.rstrip().endswith(tuple(".!?"))
    mid_sentence = not text.rstrip().endswith(tuple(".!?"))
    if names[at + 1 : at + 2] == ["fact_id"] and is_prose and mid_sentence:
        return True
    if joint == "," and text[-1].isdigit():  # as in "It costs 1,500 euros."
        return bool(_THOUSANDS.match(rest))
    # People put a space after a comma, and programs don't.
    spaced = joint.endswith(" ") and not in_header.endswith(" ")
    spaced = spaced and not (at and _joint(row.written, row.cells[at - 1], text) == joint)
    return spaced and not _ID.fullmatch(rest) and (mid_sentence or is_prose)


def _joint(written: str, cell: Any, following: Any) -> str | None:
    """The separator between two unquoted cells, with any space after it."""
    for joint in (", ", ",", "; ", ";"):
        if written and f"{cell}{joint}{following}" in written:
            return joint
    return None


def _column_names(row: Row) -> list[str]:
    names = [field_name(str(cell or "")) for cell in row.cells]
    if twice := next((name for name, n in Counter(names).items() if name and n > 1), None):
        raise MemdashError(f"{row.place}: two columns are called {quoted(twice)}. Rename one.")
    while not names[-1]:
        names.pop()
    return names


def _fields(names: list[str], cells: list[Any], notes: Notes) -> dict[str, Any]:
    fields = {}
    for name, cell in zip(names, cells, strict=False):
        if cell in (None, ""):
            continue
        if not name:
            notes.leave_out("cells in columns with no name")
        elif name in _WORDS or str(cell).lower() not in _NO_VALUE:
            fields[name] = cell
        elif name == "fact_id":
            fields[name] = None  # shows that a NULL answer in this row is a blank, not a question
    for name in _STRUCTURED:
        if isinstance(cell := fields.get(name), str):
            fields[name] = _structured(name, cell, str(fields.get("query_type")).lower())
    return fields


def _structured(name: str, cell: str, query_type: str) -> Any:
    if cell.lower() == "null":
        return None
    is_literal = cell[0] + cell[-1] in ("[]", "{}") and len(cell) < _LONGEST_LITERAL
    if is_literal and isinstance(value := literal(cell), dict if name == "aliases" else list):
        return value
    if name == "ground_truth" and query_type == "set":
        return _LIST_SEPARATOR.split(cell) if _LIST_SEPARATOR.search(cell) else cell.split(", ")
    return _LIST_SEPARATOR.split(cell) if name == "also_accept" else cell
