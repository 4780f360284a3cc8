"""The fields of a scenario file, checked one record at a time."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from datetime import date, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, PlainValidator, ValidationError

from memdash.conversation.receipt import quoted
from memdash.conversation.values import (
    arguments_text,
    encodable,
    field_name,
    listed,
    snake_cased,
    structure,
    tool_definitions,
)
from memdash.core import Call, Compaction, MemdashError, Usage

_ID_SEPARATOR = re.compile(r"[,;|\n]")
_MOST_TOKENS = 10**12
_EXAMPLES = {
    "aliases": '{"the auth module": "AuthModule"}',
    "quotes": '{"f1": "the words in that turn"}',
    "struck": '[["Billing", "USES", "MySQL"]]',
    "many_valued": '{"USES": true}',
}


def with_field_names(record: Mapping[Any, Any]) -> dict[str, Any]:
    named = snake_cased(record)
    if len(named) < len(record):
        twice = Counter(field_name(str(key)) for key in record).most_common(1)[0][0]
        raise MemdashError(f"the field {quoted(twice)} is there twice. Keep one.")
    return named


def _text(value: object) -> str:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    kind = {dict: "an object", list: "a list", type(None): "null"}.get(type(value), quoted(value))
    raise ValueError(f"is {kind}. Write it as text, in quotes")


def _optional_text(value: object) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return _text(value).strip() or None


def _keyword(value: object) -> str | None:
    return (text := _optional_text(value)) and text.lower()


def _values(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(text for item in items if (text := _optional_text(item))))


def _ids(value: object) -> tuple[str, ...]:
    return _values(_ID_SEPARATOR.split(value) if isinstance(value, str) else value)


def _answer(value: object) -> str | tuple[str, ...] | None:
    return (_values(value) or None) if isinstance(value, list | tuple) else _optional_text(value)


def _side_requests(value: object) -> tuple[tuple[str | None, Usage], ...]:
    requests = []
    for request in listed(value):
        if not (isinstance(request, dict) and (usage := _usage(request.get("usage")))):
            raise ValueError('needs a "usage" in each item, like [{"usage": {"plain": 1200}}]')
        requests.append((_optional_text(request.get("model")), usage))
    return tuple(requests)


def _needs(value: object) -> tuple[str, ...]:
    """A list, or a cell with several values. Not split at commas, which amounts hold."""
    value = structure(value)
    return _values(re.split(r"[;|\n]", value) if isinstance(value, str) else value)


def _calls(value: object) -> tuple[Call, ...]:
    calls = []
    for call in listed(value):
        named = with_field_names(call) if isinstance(call, dict) else {}
        name = _optional_text(named.pop("name", None))
        if not name or named.keys() - {"arguments", "id"}:
            raise ValueError(
                f"holds {quoted(call)}. Write it like "
                '[{"name": "get_order", "arguments": {"id": "A-17"}}]'
            )
        arguments = arguments_text(named.get("arguments"))
        calls.append(Call(name, arguments, _optional_text(named.get("id"))))
    return tuple(calls)


def _usage(value: object) -> Usage | None:
    counts = _counts(value, Usage, '{"plain": 1200, "output": 80}')
    return Usage(**counts) if counts else None


def _compaction(value: object) -> Compaction | None:
    counts = _counts(value, Compaction, '{"summary_tokens": 2400}')
    return None if counts is None else Compaction(**counts)


def _counts(value: object, kind: type[Usage | Compaction], example: str) -> dict[str, Any] | None:
    """The fields of `kind` that an object gives, checked. All but a few are counts of tokens."""
    if (given := structure(value)) is None:
        return None
    if not isinstance(given, dict):
        raise ValueError(f"is not an object. Write it like {example}")
    defaults = {field.name: field.default for field in fields(kind)}
    checked: dict[str, Any] = {}
    for name, count in with_field_names(given).items():
        if name not in defaults:
            raise ValueError(f"has a count called {quoted(name)}. Use {', '.join(defaults)}")
        if name == "usage":
            checked[name] = _usage(count)
        elif defaults[name] is False:
            checked[name] = _keyword(count) == "true"
        elif (text := _optional_text(count) or "0").isdecimal() and int(text) <= _MOST_TOKENS:
            checked[name] = int(text)
        else:
            raise ValueError(f'has {quoted(count)} for "{name}". Give a whole number of tokens')
    return checked


Text = Annotated[str, BeforeValidator(_text)]
OptionalText = Annotated[str | None, BeforeValidator(_optional_text)]
Flag = Annotated[bool, BeforeValidator(lambda value: _keyword(value) or False)]
_OBJECT = BeforeValidator(lambda value: structure(value) or {})
Ids = Annotated[tuple[str, ...], BeforeValidator(_ids)]


class TurnRecord(BaseModel):
    speaker: OptionalText = None
    text: Annotated[str, BeforeValidator(lambda value: "" if value is None else _text(value))] = ""
    turn_id: Any = None
    at: datetime | None = None
    session: OptionalText = None
    role: Annotated[str | None, BeforeValidator(_keyword)] = None
    thought: OptionalText = None
    action: OptionalText = None
    outcome: OptionalText = None
    feedback: OptionalText = None
    calls: Annotated[tuple[Call, ...], PlainValidator(_calls)] = ()
    call_id: OptionalText = None
    model: OptionalText = None
    usage: Annotated[Usage | None, PlainValidator(_usage)] = None
    compaction: Annotated[Compaction | None, PlainValidator(_compaction)] = None
    inherited: Flag = False
    hindsight: Annotated[bool, BeforeValidator(lambda value: _keyword(value) or True)] = True
    turn_type: Annotated[
        Literal["fact", "distractor", "query"] | None, BeforeValidator(_keyword)
    ] = None
    fact_id: OptionalText = None
    subject: OptionalText = None
    predicate: OptionalText = None
    object: OptionalText = None
    quote: OptionalText = None
    query_type: OptionalText = None
    required_fact_ids: Ids = ()
    stale_fact_ids: Ids = ()
    quotes: Annotated[dict[Text, OptionalText], _OBJECT] = {}
    ground_truth: Annotated[str | tuple[str, ...] | None, BeforeValidator(_answer)] = None
    also_accept: Annotated[tuple[str, ...], BeforeValidator(_values)] = ()
    needs: Annotated[tuple[str, ...], BeforeValidator(_needs)] = ()
    suggested: Flag = False


class HeaderRecord(BaseModel):
    format: OptionalText = None
    name: OptionalText = None
    description: OptionalText = None
    system: OptionalText = None
    aliases: Annotated[dict[Text, Text], _OBJECT] = {}
    collection: OptionalText = None
    struck: Annotated[tuple[tuple[Text, Text, Text], ...], BeforeValidator(listed)] = ()
    many_valued: Annotated[dict[Text, bool], _OBJECT] = {}
    tools: Annotated[tuple[str, ...], BeforeValidator(tool_definitions)] = ()
    side_requests: Annotated[
        tuple[tuple[str | None, Usage], ...], PlainValidator(_side_requests)
    ] = ()
    written_by: OptionalText = None
    session_key: OptionalText = None
    sub_agent: Flag = False
    succeeded: Annotated[bool | None, BeforeValidator(_keyword)] = None
    trimmed: Flag = False
    wants_hindsight: Flag = False


Record = TypeVar("Record", TurnRecord, HeaderRecord)


def validated(model: type[Record], fields: Mapping[str, Any]) -> Record:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        name, context = str(problem["loc"][0]), problem.get("ctx", {})
        allowed = context.get("expected", "true or false").replace("'", "")
        fix = f"Write it like {_EXAMPLES[name]}" if name in _EXAMPLES else f"Use {allowed}"
        reason = context.get("error") or f"is {quoted(fields[name])}. {fix}"
        raise MemdashError(f'the field "{name}" {reason}.') from None
