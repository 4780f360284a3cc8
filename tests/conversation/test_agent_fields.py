"""The fields of a scenario file that describe an agent's work."""

import csv
import io
import json

import pytest
import yaml

from memdash.conversation.write import to_document
from memdash.core import Compaction, MemdashError, Usage
from memdash.importers.load import load_bytes

TOOLS = [{"name": "refund", "description": "Pay back, in euros."}]
TURNS = [
    {"speaker": "Ana", "text": "Order A-17 cost 1,250.", "fact_id": "f1", "quote": "A-17 cost"},
    {
        "speaker": "Agent",
        "calls": [{"name": "refund", "arguments": {"order": "A-17"}, "id": "c1"}],
        "model": "gpt-5",
        "usage": {"plain": 120, "output": 8},
    },
    {
        "speaker": "refund",
        "text": "Done.",
        "call_id": "c1",
        "compaction": {"summary_tokens": 90, "usage": {"plain": 700, "fast": True}},
    },
    {"speaker": "Ana", "text": "Which order?", "needs": ["A-17", "1,250"]},
]
HEADER = {"name": "shop", "tools": TOOLS, "written_by": "codex", "succeeded": "false"}
DOCUMENT = HEADER | {"turns": TURNS}
ROWS = [HEADER | TURNS[0], *TURNS[1:]]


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


def test_what_is_written_loads_again_unchanged():
    scenario = load(DOCUMENT)
    _, call, result, _ = scenario.entries
    assert (call.calls[0].id, result.call_id, result.role) == ("c1", "c1", "tool")
    assert result.compaction == Compaction(summary_tokens=90, usage=Usage(plain=700, fast=True))
    assert (scenario.succeeded, scenario.written_by) == (False, "codex")
    assert load(to_document(scenario)) == scenario


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_each_result_of_parallel_calls_keeps_its_call(order):
    calls = [{"id": key, "function": {"name": "stock", "arguments": "{}"}} for key in "ab"]
    results = [{"role": "tool", "tool_call_id": key, "content": "7"} for key in order]
    asks, *answers = load([{"role": "assistant", "tool_calls": calls}, *results]).turns
    assert [call.id for call in asks.calls] == ["a", "b"]
    assert tuple(turn.call_id for turn in answers) == order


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
