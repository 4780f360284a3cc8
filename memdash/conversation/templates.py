"""One small example in each form that a person can fill in."""

import io
import json
from collections.abc import Callable
from typing import Any

import yaml

from memdash.conversation.parse import parse_scenario
from memdash.conversation.safe_csv import to_csv
from memdash.conversation.write import to_json

_TURNS: list[dict[str, Any]] = [
    {"speaker": "Ines", "text": "The launch venue is Harbour Hall.", "fact_id": "old-venue"},
    {"speaker": "Karl", "text": "Good, I'll tell the caterers."},
    {"speaker": "Ines", "text": "The launch venue is now Mill House.", "fact_id": "venue"},
    {"speaker": "Karl", "text": "Mill House seats 140 guests.", "fact_id": "seats"},
    {
        "speaker": "Karl",
        "text": "What is the launch venue?",
        "query_type": "update",
        "required_fact_ids": ["venue"],
        "stale_fact_ids": ["old-venue"],
        "ground_truth": "Mill House",
    },
    {
        "speaker": "Ines",
        "text": "How many guests does the launch venue seat?",
        "query_type": "join",
        "required_fact_ids": ["venue", "seats"],
        "ground_truth": "140",
    },
    {"speaker": "Ines", "text": "Who is the photographer?", "query_type": "unanswerable"},
]
_DOCUMENT = {"format": 1, "name": "template", "turns": _TURNS}
_COLUMNS = list(dict.fromkeys(name for turn in _TURNS for name in turn))


def _rows() -> list[list[str | None]]:
    cells = ([turn.get(name) for name in _COLUMNS] for turn in _TURNS)
    return [[", ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells]


def _workbook() -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in (_COLUMNS, *_rows()):
        sheet.append(row)
    for header in sheet[1]:
        sheet.column_dimensions[header.column_letter].width = 45 if header.value == "text" else 18
    sheet.freeze_panes = "A2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


# What each form is called, its file name, and what makes its content.
TEMPLATES: dict[str, tuple[str, Callable[[], bytes]]] = {
    "Excel": ("template.xlsx", _workbook),
    "CSV": ("template.csv", lambda: to_csv(_COLUMNS, _rows())),
    "JSON": ("template.json", lambda: to_json([parse_scenario(_DOCUMENT)]).encode()),
    "JSON Lines": ("template.jsonl", lambda: "\n".join(map(json.dumps, _TURNS)).encode()),
    "YAML": ("template.yaml", lambda: yaml.safe_dump(_DOCUMENT, sort_keys=False).encode()),
}
