"""A Scenario as a scenario file that loads again unchanged."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from memdash.core import EPISODE_FIELDS, Turn
from memdash.scenario.model import FactLabel, Query, Scenario
from memdash.scenario.parse import FORMAT_VERSION


def to_document(scenario: Scenario) -> dict[str, Any]:
    labels = {label.turn: label for label in scenario.labels}
    header = {
        "description": scenario.description,
        "collection": scenario.collection,
        "system": scenario.system,
        "aliases": dict(scenario.aliases),
    }
    turns = [
        _question(entry) if isinstance(entry, Query) else _turn(entry, labels.get(entry.number))
        for entry in scenario.entries
    ]
    return {"format": FORMAT_VERSION, "name": scenario.name, **_given(header), "turns": turns}


def to_json(scenarios: Sequence[Scenario]) -> str:
    """The text of one file, with a turn a line so that it is easy to edit and compare."""
    texts = [_scenario_json(scenario) for scenario in scenarios]
    return (
        texts[0] if len(texts) == 1 else '{"scenarios": [\n' + ",\n".join(texts) + "\n]}"
    ) + "\n"


def _scenario_json(scenario: Scenario) -> str:
    header = to_document(scenario)
    turns = ",\n".join(f"  {json.dumps(turn, ensure_ascii=False)}" for turn in header.pop("turns"))
    return f'{json.dumps(header, ensure_ascii=False)[:-1]}, "turns": [\n{turns}\n]}}'


def _said(entry: Turn | Query) -> dict[str, Any]:
    when = {"at": entry.at and entry.at.isoformat(), "session": entry.session}
    return {"speaker": entry.speaker, "text": entry.text, **_given(when)}


def _turn(turn: Turn, label: FactLabel | None) -> dict[str, Any]:
    fields = {name: getattr(turn, name) for name in ("role", *EPISODE_FIELDS)}
    if label:
        fields["turn_type"] = "fact"
        fields |= {n: getattr(label, n) for n in ("fact_id", "subject", "predicate", "object")}
    return _said(turn) | _given(fields)


def _question(query: Query) -> dict[str, Any]:
    answer = query.ground_truth
    labels = {
        "turn_type": "query",
        "query_type": query.query_type,
        "required_fact_ids": list(query.required_fact_ids),
        "stale_fact_ids": list(query.stale_fact_ids),
        "ground_truth": list(answer) if isinstance(answer, tuple) else answer,
        "also_accept": list(query.also_accept),
        "suggested": query.suggested,
    }
    return _said(query) | _given(labels) | ({"ground_truth": None} if query.unanswerable else {})


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
