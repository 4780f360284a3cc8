"""The fields of a scenario file that describe an agent's work."""

import csv
import io
import json

import pytest
import yaml

from memdash.conversation.write import to_document
from memdash.core import MemdashError
from memdash.importers.load import load_bytes

TOOLS = [{"name": "refund", "description": "Pay back, in euros."}]
TURNS = [
    {"speaker": "Ana", "text": "Order A-17 cost 1,250.", "fact_id": "f1", "quote": "A-17 cost"},
    {
        "speaker": "Agent",
        "calls": [{"name": "refund", "arguments": {"order": "A-17"}}],
        "model": "gpt-5",
        "usage": {"plain": 120, "output": 8},
    },
    {"speaker": "Ana", "text": "Which order?", "needs": ["A-17", "1,250"]},
]
DOCUMENT = {"name": "shop", "tools": TOOLS, "turns": TURNS}
ROWS = [{"name": "shop", "tools": TOOLS} | TURNS[0], *TURNS[1:]]


def load(document):
    return load_bytes(json.dumps(document).encode(), "shop.json").scenarios[0]


def table(spelled):
    text = io.StringIO()
    writer = csv.DictWriter(text, [*{key: None for row in ROWS for key in row}])
    writer.writeheader()
    for row in ROWS:
        writer.writerow({k: v if isinstance(v, str) else spelled(v) for k, v in row.items()})
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("shop.yaml", yaml.safe_dump(DOCUMENT, sort_keys=False)),
        ("shop.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("shop.csv", table(json.dumps)),
        ("from_pandas.csv", table(repr)),
    ],
    ids=lambda value: value[:15],
)
def test_every_syntax_gives_the_same_scenario(name, text):
    imported = load_bytes(text.encode(), name)
    assert (imported.scenarios, imported.receipt.warnings) == ((load(DOCUMENT),), ())


def test_a_file_asks_for_the_newer_format_only_when_it_needs_it():
    plain = {"speaker": "Ana", "text": "Hello."}
    assert to_document(load({"format": 2, "turns": [plain]}))["format"] == 1
    assert to_document(load({"turns": [plain], "tools": TOOLS}))["format"] == 2
    assert [to_document(load([plain, turn]))["format"] for turn in TURNS] == [2, 2, 2]


def test_a_quote_is_kept_as_its_turn_spells_it():
    assert load([TURNS[0] | {"quote": "order  a-17"}]).labels[0].quote == "Order A-17"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fact_id": "f1", "quote": "B-9"}, '"quote" is "B-9", which this turn does not say'),
        ({"quote": "refund"}, '"fact_id" is missing'),
        ({"calls": [{"name": "refund", "args": {}}]}, '"calls" holds .* Write it like'),
        ({"usage": {"input_tokens": 5}}, '"input_tokens". Use plain, read'),
        ({"usage": {"plain": -5}}, "whole number"),
        ({"needs": ["A-17"]}, 'a question cannot have the field "calls"'),
    ],
)
def test_a_wrong_field_is_named(change, message):
    with pytest.raises(MemdashError, match=f"turn 1: .*{message}"):
        load({"turns": [TURNS[1] | change]})


def test_a_misspelt_list_of_turns_is_named():
    with pytest.raises(MemdashError, match='Is "turn" meant to be it'):
        load({"name": "shop", "turn": TURNS})
