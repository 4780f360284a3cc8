"""The template, saved in each form that is read."""

import csv
import io
import json
from collections.abc import Callable

import yaml

from memdash.conversation.parse import parse_scenario
from memdash.conversation.template import TEMPLATE
from memdash.conversation.write import to_document, to_json

_COLUMNS, *_ROWS = csv.reader(TEMPLATE.splitlines())
_SCENARIO = parse_scenario({"turns": list(csv.DictReader(TEMPLATE.splitlines()))}, "template")
_DOCUMENT = to_document(_SCENARIO)
_TURNS = _DOCUMENT["turns"]


def _workbook() -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in (_COLUMNS, *_ROWS):
        sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


# What each form is called, its file name, and what makes its content.
TEMPLATES: dict[str, tuple[str, Callable[[], bytes]]] = {
    "Excel": ("template.xlsx", _workbook),
    "CSV": ("template.csv", lambda: TEMPLATE.encode("utf-8-sig")),
    "JSON": ("template.json", lambda: to_json([_SCENARIO]).encode()),
    "JSON Lines": ("template.jsonl", lambda: "\n".join(map(json.dumps, _TURNS)).encode()),
    "YAML": ("template.yaml", lambda: yaml.safe_dump(_DOCUMENT, sort_keys=False).encode()),
}
