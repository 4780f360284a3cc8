"""Langfuse: traces with their observations, or observations alone, from the UI or the API."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memdash.conversation import limits
from memdash.conversation.receipt import Notes
from memdash.conversation.values import json_or_text, snake_cased
from memdash.core import MemdashError, Usage
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats import gemini, langchain, openai
from memdash.importers.formats.content import as_text, kind_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of
from memdash.importers.formats.requests import Request, in_order, is_summariser, stitch
from memdash.importers.formats.usage import count, usage_of, with_cache_inside
from memdash.importers.syntax.record import Record

_NO_CONTENT = (
    "these traces hold no input or output. Export them with those fields and their observations."
)


def _recognises(record: Json) -> bool:
    names = snake_cased(record).keys()
    is_observation = {"trace_id", "type", "start_time"} <= names and "attributes" not in names
    has_project = names & {"project_id", "html_path"}
    is_trace = has_project and {"id", "timestamp", "input", "output"} <= names
    has_observations = "observations" in names and names & {"trace", "timestamp"}
    return bool(is_observation or is_trace or has_observations)


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    traces: dict[str, Json] = {}
    observations: dict[object, Json] = {}
    for record in records:
        value = snake_cased(record.value)  # the API writes `traceId`, and its client `trace_id`
        found = [value]
        if "trace_id" not in value:
            trace = snake_cased(value["trace"]) if isinstance(value.get("trace"), dict) else value
            traces[str(trace.get("id"))] = trace
            listed = value.get("observations") or trace.get("observations")
            inner = (e for e in listed if isinstance(e, dict)) if isinstance(listed, list) else ()
            found = [{"trace_id": trace.get("id")} | snake_cased(each) for each in inner]
        for each in found:  # pages and files may overlap
            observations[str(each["trace_id"]), str(each.get("id") or len(observations))] = each
    steps = _steps(traces, list(observations.values()), notes)
    sessions: dict[str, list[Json]] = {}
    for step in steps:
        trace = traces.get(str(step["trace_id"]), {})
        session = step.get("session_id") or trace.get("session_id")
        name = f"{trace.get('name') or 'trace'} {step['trace_id']}"
        sessions.setdefault(str(session or name), []).append(step)
    if not sessions:
        yield Record(MemdashError(_NO_CONTENT))
    for title, members in sessions.items():
        yield Record({"title": title, "steps": members})


def _steps(traces: dict[str, Json], observations: list[Json], notes: Notes) -> list[Json]:
    """The calls of a model; for a trace that shows none, the trace's own input and output."""
    calls = [
        each
        for each in observations
        if str(each.get("type")).upper() == "GENERATION" and first_of(each, "input", "output")
    ]
    # A framework's generation around the provider's own repeats it, usage and all.
    parents = {str(each.get("parent_observation_id")) for each in calls}
    calls = [each for each in calls if not each.get("id") or str(each["id"]) not in parents]
    notes.leave_out("observations that are no call of a model", len(observations) - len(calls))
    shown = {str(each["trace_id"]) for each in calls}
    return calls + [
        trace | {"trace_id": key, "start_time": trace.get("timestamp")}
        for key, trace in traces.items()
        if key not in shown and first_of(trace, "input", "output")
    ]


def _read(record: Json, draft: Draft) -> None:
    stitch(draft, in_order(map(_request, record["steps"])))


def _request(step: Json) -> Request:
    asked, answer = _decoded(step.get("input")), _decoded(step.get("output"))
    body = asked if isinstance(asked, dict) else {}
    response = answer if isinstance(answer, dict) else {}
    if "contents" in body:
        body = gemini.as_openai(body)
    sent = _messages(first_of(body, *openai.LIST_KEYS) or asked, "user")
    # Its LangChain integration lists the tool definitions among the messages.
    posing = [message["content"] for message in sent if _is_definition(message)]
    return Request(
        sent=[message for message in sent if not _is_definition(message)],
        replies=_messages(_reply(response) or answer, "assistant"),
        system=first_of(body, "system", "instructions") or response.get("instructions"),
        tools=posing or first_of(body, "tools", "functions") or response.get("tools"),
        model=first_of(step, "model", "provided_model_name"),
        usage=usage_of(first_of(response, "usage", "usage_metadata")) or _usage(step),
        at=step.get("start_time"),
        is_increment=bool(body.get("previous_response_id")),
        summarises=is_summariser(step.get("metadata")),
    )


def _decoded(value: Any) -> Any:
    """Input and output are JSON in a string, at times twice over, or else plain text."""
    for _ in range(2):
        if isinstance(value, str) and value.startswith(("[", "{", '"')):
            value = json_or_text(value)
    limits.check_nesting(value)
    return value


def _reply(response: Json) -> Any:
    match response:
        case {"candidates": list()}:
            return openai.replies_of(response)
        case {"choices": [{"message": message}, *_]} | {"message": {"role": _} as message}:
            return message
        case {"output": list(items)} | {"content": {"parts": list()} as items}:
            return items
    return None


def _messages(value: Any, role: str) -> list[Json]:
    """The messages in a step's input or output. Any other value becomes one message of `role`."""
    if value in (None, "", [], {}):
        return []
    if all(messages := [_message(item) for item in as_list(value)]):
        return messages
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        if all("toolName" in each for each in value):
            return [{"role": role, "tool_calls": value}]
        if all(kind_of(each) in ("text", "tool_use", "thinking") for each in value):
            return [{"role": role, "content": value}]
    return [{"role": role, "content": as_text(value)}]


def _message(item: Any) -> Json:
    """The item as a message; an empty one if it is none."""
    if not isinstance(item, dict):
        return {}
    if gemini.is_content(item):
        return gemini.as_message(item)
    if "role" in item:
        message = (item.get("additional_kwargs") or {}) | item
        if not role_of(item["role"]):  # LangChain's integration gives a tool's name as its role
            return message | {"role": "tool", "name": item["role"]}
        return message
    if langchain.is_message(item):
        return langchain.as_message(item)
    return item if "call_id" in item or kind_of(item).endswith(("_call", "reasoning")) else {}


def _is_definition(message: Json) -> bool:
    match message:
        case {"role": "tool", "content": dict(content)} if not message.get("tool_call_id"):
            return bool(content.keys() & {"function", "input_schema", "parameters"})
    return False


def _usage(step: Json) -> Usage | None:
    """Langfuse's own counts do not overlap. Those that it passes on from OpenTelemetry, with a
    dot in their names, are within `input` and `output`."""
    details = _decoded(first_of(step, "usage_details", "usage"))
    if not isinstance(details, dict) or not details.keys() & {"input", "output"}:
        return usage_of(details)
    counts = {key: count(details, key) for key in details if not key.startswith("total")}
    lifetimes = [key for key in counts if re.search("5m|1h", key)]
    totals = [key for key in counts if re.search("creation|write", key) and key not in lifetimes]
    if totals and any(counts[key] for key in lifetimes):  # the same writes, twice
        counts = {key: tokens for key, tokens in counts.items() if key not in totals}
    own = {key: tokens for key, tokens in counts.items() if "." not in key}
    if sum(own.values()) > count(details, "total") > 0:  # these overlap after all
        own = {key: count(details, key) for key in ("input", "output")}
    output = sum(n for key, n in own.items() if key.startswith(("output", "reasoning", "thoughts")))
    cached = {key: tokens for key, tokens in counts.items() if "cache" in key or "ephemeral" in key}
    read = sum(n for key, n in cached.items() if "read" in key or "cached" in key)
    long = sum(n for key, n in cached.items() if "1h" in key)
    written = sum(cached.values()) - read
    return with_cache_inside(sum(own.values()) - output, read, written, output, long)


FORMAT = Format("Langfuse traces", _recognises, _read, _gather, pooled="all")
