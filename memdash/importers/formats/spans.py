"""Traces of spans, in the OpenInference or the OpenTelemetry GenAI conventions."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from memdash.conversation.dates import time_or_none
from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats import guard, openinference, otel
from memdash.importers.formats.interface import WRONG_SHAPE, Format, Json, first_of
from memdash.importers.formats.requests import Request, stitch
from memdash.importers.formats.span_fields import AGENT, flat_spans, is_tool_span
from memdash.importers.formats.usage import count
from memdash.importers.syntax.record import Record

_OUTPUT_COUNTS = ("gen_ai.usage.output_tokens", "llm.token_count.completion")


def _spans(record: Json) -> list[Json]:
    try:
        return flat_spans(record)
    except (MemdashError, *WRONG_SHAPE):
        return []


def _has_messages(span: Json) -> bool:
    return openinference.has_messages(span) or otel.has_messages(span)


def _is_openinference(span: Json) -> bool:
    # Some instrumentations write both conventions, and name only the kind of span in this one.
    has_kind = "openinference.span.kind" in span and not otel.has_messages(span)
    return has_kind or openinference.has_messages(span)


def _request(span: Json) -> Request:
    return (openinference if openinference.has_messages(span) else otel).request(span)


def _read(record: Json, draft: Draft) -> None:
    stitch(draft, [_request(span) for span in record["spans"]])
    has_calls = any(turn.calls for turn in draft.entries)
    if record["has_tools"] and len(record["spans"]) > 1 and not has_calls:
        guard.refuse("a tool's span, which no message mentions,", guard.CALL, draft.notes)


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    """For each conversation, its spans that are calls of a model, flat and in order of time."""
    spans: list[Json] = []
    for record in records:
        spans += (found := _spans(record.value))
        if not found:
            yield record._replace(value=MemdashError("this is not a span. Export it again."))
    calls = _innermost(spans, list(filter(_has_messages, spans)))
    notes.leave_out("spans that are no call of a model", len(spans) - len(calls))
    parents = {span["parent"] for span in spans}
    silent = (span for span in spans if span["id"] not in parents and not _has_messages(span))
    if not calls:
        convention = openinference if any(map(_is_openinference, spans)) else otel
        yield Record(MemdashError(convention.NO_CONTENT))
    elif any(count(span, *_OUTPUT_COUNTS) for span in silent):
        notes.warn("Some calls of a model have no messages, so their tokens are not in the bill.")
    # Often only the root span of a trace names the conversation.
    by_trace = {span["trace"]: (name, "") for span in spans if (name := _thread(span))}
    threads: dict[tuple[str, str], list[Json]] = {}  # by name, or else by their first trace
    unnamed = None
    for span in sorted(calls, key=lambda span: time_or_none(span["start"]) or datetime.min):
        if span["trace"] not in by_trace:
            if unnamed and _continues(span):
                notes.warn("Spans with no conversation id or session.id were joined by time.")
            else:
                unnamed = ("", span["trace"])
            by_trace[span["trace"]] = unnamed
        key = (name, "") if (name := _thread(span)) else by_trace[span["trace"]]
        threads.setdefault(key, []).append(span)
    with_tools = {span["trace"] for span in spans if is_tool_span(span)}
    for (name, _), members in threads.items():
        has_tools = any(span["trace"] in with_tools for span in members)
        yield Record({"title": name, "spans": members, "has_tools": has_tools})


def _continues(span: Json) -> bool:
    """Whether a call sends an earlier reply back, and so is not the first of its conversation."""
    with suppress(MemdashError, *WRONG_SHAPE):  # reported when it is read
        return any(role_of(each.get("role")) == "assistant" for each in _request(span).sent)
    return False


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


def _thread(span: Json) -> str:
    match span:
        case {"session": {"id": thread}}:  # Phoenix nests its attributes
            return str(thread)
    return str(first_of(span, "gen_ai.conversation.id", "session.id") or "")


OPENINFERENCE = Format(
    "OpenInference spans",
    lambda record: any(map(_is_openinference, _spans(record))),
    _read,
    _gather,
    "all",
)
OTEL = Format("OpenTelemetry spans", lambda record: bool(_spans(record)), _read, _gather, "all")
