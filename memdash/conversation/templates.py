"""One small example in each form that a person can fill in."""

import csv
import io
import json
from collections.abc import Callable

import yaml

from memdash.conversation.parse import parse_scenario
from memdash.conversation.safe_csv import to_csv
from memdash.conversation.write import to_document, to_json

_TABLE = """\
speaker,text,fact_id,query_type,required_fact_ids,stale_fact_ids,ground_truth
Ines,The launch venue is Harbour Hall.,old-venue,,,,
Karl,"Good, I'll tell the caterers.",,,,,
Ines,The launch venue is now Mill House.,venue,,,,
Karl,Mill House seats 140 guests.,seats,,,,
Karl,What is the launch venue?,,update,venue,old-venue,Mill House
Ines,How many guests does the launch venue seat?,,join,"venue, seats",,140
Ines,Who is the photographer?,,unanswerable,,,
"""
_COLUMNS, *_ROWS = csv.reader(_TABLE.splitlines())
_SCENARIO = parse_scenario({"turns": list(csv.DictReader(_TABLE.splitlines()))}, "template")
_DOCUMENT = to_document(_SCENARIO)
_TURNS = _DOCUMENT["turns"]


def _workbook() -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in (_COLUMNS, *_ROWS):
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
    "CSV": ("template.csv", lambda: to_csv(_COLUMNS, _ROWS)),
    "JSON": ("template.json", lambda: to_json([_SCENARIO]).encode()),
    "JSON Lines": ("template.jsonl", lambda: "\n".join(map(json.dumps, _TURNS)).encode()),
    "YAML": ("template.yaml", lambda: yaml.safe_dump(_DOCUMENT, sort_keys=False).encode()),
}
