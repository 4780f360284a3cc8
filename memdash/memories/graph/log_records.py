"""Turns and facts as a durable graph's file holds them: JSON, and never anything that runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import UTC, date, datetime
from typing import Any

from memdash.core import EPISODE_FIELDS, Call, Fact, MemdashError, Turn

_TEXT_FIELDS = ("speaker", "text", "session", "role", *EPISODE_FIELDS, "call_id")
_FACT_DEFAULTS = {
    field.name: field.default
    for field in fields(Fact)
    if field.name not in ("turn", "superseded_at")
}


def check(turn: Turn) -> None:
    """Refuses a turn that could not be replayed, since nothing is ever taken out of the log."""
    for name in _TEXT_FIELDS:
        value = getattr(turn, name)
        if not isinstance(value, str) and (value is not None or name in ("speaker", "text")):
            raise MemdashError(f"Turn {turn.number}: {name} is {value!r}. Make it a string.")
    if not isinstance(turn.at, datetime | None):
        raise MemdashError(f"Turn {turn.number}: at is {turn.at!r}. Make it a datetime.")
    if not isinstance(turn.calls, tuple | list) or not all(map(_is_call, turn.calls)):
        raise MemdashError(f"Turn {turn.number}: calls is {turn.calls!r}. Make it a tuple of Call.")


def encode_turn(turn: Turn, facts: Sequence[Fact] | None) -> str:
    """A turn as JSON, with the facts of a custom extractor if there is one."""
    record = {name: value for name in _TEXT_FIELDS if (value := getattr(turn, name)) is not None}
    if turn.at:
        at = turn.at.astimezone(UTC).replace(tzinfo=None) if turn.at.tzinfo else turn.at
        record["at"] = at.isoformat()
    if turn.calls:
        record["calls"] = list(map(asdict, turn.calls))
    if facts is not None:
        record["facts"] = list(map(_fact_record, facts))
    return json.dumps(record, default=date.isoformat)


def decode_turn(number: int, text: str) -> tuple[Turn, list[Fact] | None]:
    record = json.loads(text)
    facts = record.pop("facts", None)
    if "at" in record:
        record["at"] = datetime.fromisoformat(record["at"])
    if "calls" in record:
        record["calls"] = tuple(Call(**call) for call in record["calls"])
    return Turn(number, **record), facts and [_fact(number, each) for each in facts]


def _is_call(call: object) -> bool:
    if not isinstance(call, Call):
        return False
    return all(isinstance(each, str) for each in (call.name, call.arguments, call.id or ""))


def _fact_record(fact: Fact) -> dict[str, Any]:
    values = ((name, getattr(fact, name), default) for name, default in _FACT_DEFAULTS.items())
    return {name: value for name, value, default in values if value != default}


def _fact(number: int, record: dict[str, Any]) -> Fact:
    if "span" in record:
        record["span"] = tuple(record["span"])
    if "holds_from" in record:
        record["holds_from"] = date.fromisoformat(record["holds_from"])
    return Fact(turn=number, **record)
