"""A Scenario as a scenario file that loads again unchanged."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.conversation.parse import FORMAT_VERSION
from memdash.conversation.records import HeaderRecord
from memdash.conversation.values import json_or_text
from memdash.core import EPISODE_FIELDS, Call, Compaction, Turn, Usage


def to_document(scenario: Scenario) -> dict[str, Any]:
    labels = {label.turn: label for label in scenario.labels}
    names = [name for name in HeaderRecord.model_fields if name != "format"]
    header = {name: getattr(scenario, name) for name in names} | {
        "aliases": dict(scenario.aliases),
        "struck": list(map(list, scenario.struck)),
        "many_valued": dict(scenario.many_valued),
        "tools": [json.loads(tool) for tool in scenario.tools],
        "side_requests": [{"model": m, "usage": _usage(u)} for m, u in scenario.side_requests],
    }
    turns = [
        _question(entry) if isinstance(entry, Query) else _turn(entry, labels.get(entry.number))
        for entry in scenario.entries
    ]
    for number in scenario.dropped_tests:
        turns[number - 1]["hindsight"] = False
    header = _given(header) | ({"succeeded": False} if scenario.succeeded is False else {})
    return {"format": FORMAT_VERSION, "name": scenario.name, **header, "turns": turns}


def to_json(scenarios: Sequence[Scenario]) -> str:
    """The text of one file, with a turn a line so that it is easy to edit and compare."""
    return "".join(json_pieces(scenarios))


def json_pieces(scenarios: Sequence[Scenario]) -> Iterator[str]:
    """The same text in pieces, so that a large file is never whole in memory."""
    is_one = len(scenarios) == 1
    yield "" if is_one else '{"scenarios": [\n'
    for number, scenario in enumerate(scenarios):
        header = to_document(scenario)
        turns = header.pop("turns")
        yield ",\n" * bool(number) + f'{json.dumps(header, ensure_ascii=False)[:-1]}, "turns": ['
        for place, turn in enumerate(turns):
            yield "," * bool(place) + f"\n  {json.dumps(turn, ensure_ascii=False)}"
        yield "\n]}"
    yield "\n" if is_one else "\n]}\n"


def _said(entry: Turn | Query) -> dict[str, Any]:
    when = {"at": entry.at and entry.at.isoformat(), "session": entry.session}
    return {"speaker": entry.speaker, "text": entry.text, **_given(when)}


def _turn(turn: Turn, label: FactLabel | None) -> dict[str, Any]:
    names = ("role", *EPISODE_FIELDS, "model", "call_id", "inherited")
    fields = {name: getattr(turn, name) for name in names}
    fields |= {"calls": list(map(_call, turn.calls)), "usage": turn.usage and _usage(turn.usage)}
    fields["compaction"] = turn.compaction and _compaction(turn.compaction)
    if label:
        fields |= {"turn_type": "fact", **asdict(label), "turn": None}
    return _said(turn) | _given(fields)


def _call(call: Call) -> dict[str, Any]:
    """Arguments are an object, unless they are free text."""
    value = json_or_text(call.arguments)
    arguments = value if isinstance(value, dict) else call.arguments
    return {"name": call.name, "arguments": arguments, **_given({"id": call.id})}


def _usage(usage: Usage) -> dict[str, Any]:
    return {name: value for name, value in asdict(usage).items() if value is not False}


def _compaction(compaction: Compaction) -> dict[str, Any]:
    usage = compaction.usage and _usage(compaction.usage)
    return {"summary_tokens": 0} | _given(asdict(compaction) | {"usage": usage})


def _question(query: Query) -> dict[str, Any]:
    answer = query.ground_truth
    quotes = zip(query.required_fact_ids, query.own_quotes, strict=False)
    labels = {
        "turn_type": "query",
        "query_type": query.query_type,
        "required_fact_ids": list(query.required_fact_ids),
        "stale_fact_ids": list(query.stale_fact_ids),
        "ground_truth": list(answer) if isinstance(answer, tuple) else answer,
        "also_accept": list(query.also_accept),
        "quotes": {fact_id: quote for fact_id, quote in quotes if quote is not None},
        "needs": list(query.needs),
        "suggested": query.suggested,
    }
    return _said(query) | _given(labels) | ({"ground_truth": None} if query.unanswerable else {})


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
