"""Excel workbooks. Every visible sheet with a header is a table."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import time, timedelta
from itertools import islice
from typing import Any

from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError
from memdash.importers.syntax.record import Record
from memdash.importers.syntax.table import HEADER_WITHIN, Row, is_header, table_records

_EXCEL_ROWS = 1_048_576
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # how Excel stores control characters


def workbook_records(data: bytes, notes: Notes) -> Iterator[Record]:
    tables = {}
    for title, rows in _sheets(data, notes).items():
        if any(is_header(row.cells) for row in rows[:HEADER_WITHIN]):
            tables[title] = rows
        elif rows:
            notes.warn(f'The sheet {quoted(title)} has no "speaker" and "text" header: left out.')
    if not tables:
        raise MemdashError('no sheet has the columns "speaker" and "text". Add a header row.')
    for title, rows in tables.items():
        for index, record in enumerate(table_records(rows, notes)):
            if index == 0 and len(tables) > 1 and not {"name", "scenario"} & record.value.keys():
                record.value["scenario"] = title
            yield record


def _sheets(data: bytes, notes: Notes) -> dict[str, list[Row]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            notes.leave_out("hidden sheets", len(book.worksheets) - len(visible))
            return {sheet.title: _rows(sheet) for sheet in visible}
    except Exception:  # openpyxl has no error class of its own for a damaged file
        raise MemdashError("the workbook is damaged. Open it, and save it again.") from None


def _rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some writers state a wrong size
    return [
        Row([_shown(cell) for cell in cells], f"sheet {quoted(sheet.title)}, row {number}")
        for number, cells in enumerate(islice(sheet.iter_rows(), _EXCEL_ROWS), 1)
        if cells
    ]


def _shown(cell: Any) -> Any:
    """A value as the sheet shows it, where that changes its meaning: 5%, 007 or 3.10."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, time | timedelta):
        return str(value).removesuffix(":00")
    if not isinstance(value, int | float):
        return value
    shape = cell.number_format
    if shape.endswith("%"):
        return f"{value * 100:.10g}%"
    if padded := re.fullmatch(r"(0+)(?:\.(0+))?", shape):
        return f"{value:0{len(shape)}.{len(padded[2] or '')}f}"
    return value
