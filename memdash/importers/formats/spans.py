"""OpenTelemetry spans, as OTLP JSON or as the Python SDK's console exporter prints them."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from memdash.conversation import limits
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.formats.interface import WRONG_SHAPE, Format, Json, first_of
from memdash.importers.formats.requests import Request, in_order, stitched
from memdash.importers.syntax.record import Record

AGENT = "gen_ai.agent.name"


def holds_spans(record: Json) -> bool:
    is_span = "attributes" in record and ("context" in record or "spanId" in record)
    return is_span or "resourceSpans" in record or "resource_spans" in record


def span_format(
    name: str,
    has_messages: Callable[[Json], bool],
    request: Callable[[Json], Request],
    no_content: str,
) -> Format:
    """The format of one convention: which spans are a model's calls, and how to read one."""

    def read(record: Json, file_name: str, notes: Notes) -> Scenario:
        requests = in_order(map(request, record["spans"]))
        return stitched(record["title"] or file_name, requests, notes)

    gather = partial(_gather, has_messages=has_messages, no_content=no_content)
    return Format(name, holds_spans, read, gather, spans_files=True)


def _gather(
    records: Iterable[Record], notes: Notes, has_messages: Callable[[Json], bool], no_content: str
) -> Iterator[Record]:
    """For each conversation, its spans that are calls of a model, as flat attributes."""
    spans: list[Json] = []
    for record in records:
        if not isinstance(record.value, dict):
            yield record
            continue
        try:
            spans += flat_spans(record.value)
        except WRONG_SHAPE:
            yield record._replace(value=MemdashError("this is not an OTLP span. Export it again."))
    calls = _innermost(spans, [span for span in spans if has_messages(span)])
    notes.leave_out("spans that are no call of a model", len(spans) - len(calls))
    # Often only the root span of a trace names the conversation.
    named = {span["trace"]: thread for span in spans if (thread := _thread(span))}
    threads: dict[str, list[Json]] = {}
    for span in calls:
        threads.setdefault(_thread(span) or named.get(span["trace"], ""), []).append(span)
    if not threads:
        yield Record(MemdashError(no_content))
    for thread, members in threads.items():
        if not thread and len({span["trace"] for span in members}) > 1:
            notes.warn(
                "Spans with no gen_ai.conversation.id or session.id were read as one conversation."
            )
        yield Record({"title": thread, "spans": members})


def _innermost(spans: list[Json], with_messages: list[Json]) -> list[Json]:
    """An agent's span repeats what the spans under it say. They get its name, and it is dropped."""
    by_id = {(span["trace"], span["id"]): span for span in spans if span["id"]}
    outer: dict[tuple[str, str], object] = {}  # each with the name of its agent
    for span in with_messages:
        path, key = [], (span["trace"], span["parent"])
        while key in by_id and key not in outer:
            outer[key] = None
            path.append(key)
            key = (key[0], by_id[key]["parent"])
        agent = outer.get(key)
        for key in reversed(path):
            agent = outer[key] = by_id[key].get(AGENT) or agent
        span[AGENT] = span.get(AGENT) or agent
    return [span for span in with_messages if (span["trace"], span["id"]) not in outer]


def flat_spans(record: Json) -> list[Json]:
    spans = [record] if "attributes" in record else []
    for resource in first_of(record, "resourceSpans", "resource_spans") or []:
        for scope in first_of(resource, "scopeSpans", "scope_spans") or []:
            spans += scope.get("spans") or []
    return list(map(_flat, spans))


def _flat(span: Json) -> Json:
    """A span's attributes, and those of its events, with its place in the trace and its start."""
    flat: Json = {}
    for holder in (*(span.get("events") or []), span):
        attributes = holder.get("attributes") or {}
        flat |= _pairs(attributes) if isinstance(attributes, list) else attributes
    ids = (span.get("context") or {}) | span
    return flat | {
        "trace": str(first_of(ids, "traceId", "trace_id")),
        "id": str(first_of(ids, "spanId", "span_id") or ""),
        "parent": str(first_of(ids, "parentSpanId", "parent_span_id", "parent_id")),
        "start": first_of(span, "startTimeUnixNano", "start_time_unix_nano", "start_time"),
    }


def _pairs(pairs: list[Json]) -> Json:
    return {str(pair["key"]): _plain(pair.get("value") or {}) for pair in pairs}


def _plain(value: Json) -> Any:
    if "arrayValue" in value:
        return [_plain(item) for item in value["arrayValue"].get("values", [])]
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"].get("values", []))
    return next(iter(value.values()), None)


def _thread(span: Json) -> str:
    match span:
        case {"session": {"id": thread}}:  # Phoenix nests its attributes
            return str(thread)
    return str(first_of(span, "gen_ai.conversation.id", "session.id") or "")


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
            "a span's messages are cut off. Raise the attribute length limit and record again."
        ) from None
    limits.check_nesting(parsed)
    return parsed
