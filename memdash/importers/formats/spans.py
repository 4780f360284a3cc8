"""Spans as OTLP JSON, Tempo, Jaeger and the Python SDK's console exporter write them."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from memdash.conversation import limits
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats import guard
from memdash.importers.formats.interface import WRONG_SHAPE, Format, Json, first_of, objects
from memdash.importers.formats.requests import Request, in_order, stitched
from memdash.importers.formats.usage import count
from memdash.importers.syntax.record import Record

AGENT = "gen_ai.agent.name"
EVENTS = "@events"  # of a flat span: the name and the attributes of each

_OUTPUT_COUNTS = ("gen_ai.usage.output_tokens", "llm.token_count.completion")
_SPAN_IDS = ("context", "spanId", "span_id", "spanID")
_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")


def holds_spans(record: Json) -> bool:
    try:
        return bool(record.keys() & _RESOURCES[:2] or _spans_in(record))
    except (MemdashError, *WRONG_SHAPE):
        return False


def is_tool_span(span: Json) -> bool:
    kind = first_of(span, "gen_ai.operation.name", "openinference.span.kind")
    return kind in ("execute_tool", "TOOL")


def span_format(
    name: str,
    has_messages: Callable[[Json], bool],
    request: Callable[[Json], Request],
    no_content: str,
) -> Format:
    """The format of one convention: which spans are a model's calls, and how to read one."""

    def read(record: Json, file_name: str, notes: Notes) -> Scenario:
        requests = in_order(map(request, record["spans"]))
        scenario = stitched(record["title"] or file_name, requests, notes)
        if record["tools"] and len(requests) > 1 and not any(t.calls for t in scenario.turns):
            guard.refuse(
                "a tool's span, which no message of the model mentions,", guard.CALL, notes
            )
        return scenario

    gather = partial(_gather, has_messages=has_messages, request=request, no_content=no_content)
    return Format(name, holds_spans, read, gather, pooled="all")


def _gather(
    records: Iterable[Record],
    notes: Notes,
    has_messages: Callable[[Json], bool],
    request: Callable[[Json], Request],
    no_content: str,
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
    with_tools = {span["trace"] for span in spans if is_tool_span(span)}
    parents = {span["parent"] for span in spans}
    silent = (span for span in spans if span["id"] not in parents and not has_messages(span))
    if threads and any(count(span, *_OUTPUT_COUNTS) for span in silent):
        notes.warn("Some calls of a model have no messages, so their tokens are not in the bill.")
    if not threads:
        yield Record(MemdashError(no_content))
    unnamed = [("", members) for members in _by_start(threads.pop("", []), request, notes)]
    for thread, members in [*threads.items(), *unnamed]:
        traces = {span["trace"] for span in members}
        yield Record({"title": thread, "spans": members, "tools": bool(traces & with_tools)})


def _by_start(
    calls: list[Json], request: Callable[[Json], Request], notes: Notes
) -> list[list[Json]]:
    """Calls that name no conversation. A trace begins one if its first call sends no reply back."""
    conversations: list[list[Json]] = []
    by_trace: dict[str, list[Json]] = {}
    clock = Draft("", Notes())
    for span in sorted(calls, key=lambda span: clock.time(span["start"]) or datetime.min):
        if span["trace"] not in by_trace:
            roles = {"user"}
            with suppress(MemdashError, *WRONG_SHAPE):  # reported when it is read
                roles = {role_of(each.get("role")) or "" for each in request(span).sent}
            if not (conversations and roles & {"assistant", "tool"}):
                conversations.append([])
            else:
                notes.warn(
                    "Spans with no gen_ai.conversation.id or session.id were joined by time."
                )
            by_trace[span["trace"]] = conversations[-1]
        by_trace[span["trace"]].append(span)
    return conversations


def _innermost(spans: list[Json], with_messages: list[Json]) -> list[Json]:
    """The spans with messages that enclose no others, each with the name of its agent."""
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
    return [s for s in with_messages if (s["trace"], s["id"]) not in outer or is_tool_span(s)]


def flat_spans(record: Json) -> list[Json]:
    return list(map(_flat, _spans_in(record)))


def _spans_in(record: Json) -> list[Json]:
    if record.keys() & {"attributes", "tags"} and record.keys() & _SPAN_IDS:
        return [record]
    if "traceID" in record:  # Jaeger's
        return objects(record.get("spans"), "span")
    resources = first_of(first_of(record, "trace", "result") or record, *_RESOURCES) or []
    scopes = (scope for resource in resources for scope in first_of(resource, *_SCOPES) or [])
    return [span for scope in scopes for span in scope.get("spans") or []]


def _flat(span: Json) -> Json:
    """A span's attributes, and those of its events, with its place in the trace and its start."""
    logged = first_of(span, "events", "span_events", "logs") or []
    events = [(event.get("name"), _attributes(event)) for event in logged]
    flat = {key: value for _, attributes in events for key, value in attributes.items()}
    ids = (span.get("context") or {}) | span
    parent: Any = span.get("parent") or next(iter(span.get("references") or []), {})
    parent = first_of(parent, "span_id", "spanID") if isinstance(parent, dict) else parent
    return (
        flat
        | _attributes(span)
        | {
            "trace": str(first_of(ids, "traceId", "trace_id", "traceID")),
            "id": str(first_of(ids, *_SPAN_IDS[1:]) or ""),
            "parent": str(first_of(ids, "parentSpanId", "parent_span_id", "parent_id") or parent),
            "start": first_of(
                span, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"
            ),
            EVENTS: [(str(name or fields.get("event")), fields) for name, fields in events],
        }
    )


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
