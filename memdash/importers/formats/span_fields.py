"""A span's fields, as OTLP JSON, Tempo, Jaeger, Phoenix and the console exporter write them."""

import json
from typing import Any

from memdash.conversation import limits
from memdash.core import MemdashError
from memdash.importers.formats.interface import Json, first_of, objects

AGENT = "gen_ai.agent.name"
EVENTS = "@events"  # of a flat span: the name and the attributes of each

_SPAN_IDS = ("context", "spanId", "span_id", "spanID")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")


def is_tool_span(span: Json) -> bool:
    kind = first_of(span, "gen_ai.operation.name", "openinference.span.kind")
    return kind in ("execute_tool", "TOOL")


def flat_spans(record: Json) -> list[Json]:
    if "context.span_id" in record:  # a row of Phoenix's table has a column for each attribute
        columns = {key: value for key, value in record.items() if value is not None}
        attributes = {key.removeprefix("attributes."): value for key, value in columns.items()}
        ids = {key.removeprefix("context."): value for key, value in columns.items()}
        return [_flat(ids | {"attributes": attributes})]
    if record.keys() & {"attributes", "tags"} and record.keys() & _SPAN_IDS:
        return [_flat(record)]
    if "traceID" in record:  # Jaeger's
        return list(map(_flat, objects(record.get("spans"), "span")))
    resources = first_of(first_of(record, "trace", "result") or record, *_RESOURCES) or []
    scopes = (scope for resource in resources for scope in first_of(resource, *_SCOPES) or [])
    return [_flat(span) for scope in scopes for span in scope.get("spans") or []]


def _flat(span: Json) -> Json:
    """A span's attributes, and those of its events, with its place in the trace and its start."""
    logged = first_of(span, "events", "span_events", "logs") or []
    events = [(event.get("name"), _attributes(event)) for event in logged]
    flat = {key: value for _, fields in events for key, value in fields.items()} | _attributes(span)
    ids = (span.get("context") or {}) | span
    parent: Any = span.get("parent") or next(iter(span.get("references") or []), {})
    parent = first_of(parent, "span_id", "spanID") if isinstance(parent, dict) else parent
    return flat | {
        "trace": str(first_of(ids, "traceId", "trace_id", "traceID")),
        "id": str(first_of(ids, *_SPAN_IDS[1:]) or ""),
        "parent": str(first_of(ids, "parentSpanId", "parent_span_id", "parent_id") or parent),
        "start": first_of(span, *_STARTS),
        EVENTS: [(str(name or fields.get("event")), fields) for name, fields in events],
    }


def _attributes(holder: Json) -> Json:
    attributes = first_of(holder, "attributes", "tags", "fields") or {}
    return _pairs(attributes) if isinstance(attributes, list) else attributes


def _pairs(pairs: list[Json]) -> Json:
    return {str(pair["key"]): _plain(pair.get("value")) for pair in pairs}


def _plain(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_plain(item) for item in value["arrayValue"].get("values", [])]
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"].get("values", []))
    return next(iter(value.values()), None)


def indexed(attributes: Json, name: str) -> list[Json]:
    """The list that was flattened into `name.0.key`, `name.1.key` and so on."""
    items: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(f"{name}."):
            index, _, rest = key[len(name) + 1 :].partition(".")
            if index.isdecimal():
                items.setdefault(int(index), {})[rest] = value
    return [items[index] for index in sorted(items)]


def decoded(value: Any) -> Any:
    """An attribute that may be JSON in a string."""
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        raise MemdashError(
            "a span's messages are not valid JSON. If they are cut off, raise the attribute "
            "length limit and record again."
        ) from None
    limits.check_nesting(parsed)
    return parsed
