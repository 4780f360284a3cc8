"""OpenTelemetry GenAI spans, as OTLP JSON or as the Python SDK's console exporter prints them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from memdash.core import MemdashError, Turn
from memdash.scenario import limits
from memdash.scenario.draft import Draft
from memdash.scenario.formats.content import add_message, text_of
from memdash.scenario.formats.interface import Format, Json, first_of, objects
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes
from memdash.scenario.syntax.record import Record
from memdash.text import common_length

_INDEXED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(role|content)")
_NO_CONTENT = (
    "the spans hold usage only: message content was not captured. Turn content capture on "
    "(OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT) and record them again."
)


class _Said(NamedTuple):
    """What makes two records the same message; spans differ in the rest."""

    role: str | None
    text: str


def _recognises(record: Json) -> bool:
    is_span = "attributes" in record and ("context" in record or "spanId" in record)
    return is_span or "resourceSpans" in record or "resource_spans" in record


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    spans: list[Json] = []
    for record in records:
        if not isinstance(record.value, dict):
            yield record
            continue
        try:
            spans += [_flat(span) for span in _spans(record.value)]
        except (AttributeError, KeyError, TypeError):
            yield record._replace(value=MemdashError("this is not an OTLP span. Export it again."))
    # Often only the root span of a trace names the conversation.
    named = {span["trace"]: thread for span in spans if (thread := _thread(span))}
    threads: dict[str, list[Json]] = {}
    for span in spans:
        if any(key.endswith("put.messages") or _INDEXED.fullmatch(key) for key in span):
            threads.setdefault(_thread(span) or named.get(span["trace"], ""), []).append(span)
        else:
            notes.leave_out("spans with no messages")
    if not threads:
        yield Record(MemdashError(_NO_CONTENT))
    for thread, members in threads.items():
        if not thread and len({span["trace"] for span in members}) > 1:
            notes.warn("Spans with no gen_ai.conversation.id were read as one conversation.")
        yield Record({"title": thread, "spans": members})


def _spans(record: Json) -> Iterator[Json]:
    if "attributes" in record:
        yield record
    for resource in first_of(record, "resourceSpans", "resource_spans") or []:
        for scope in first_of(resource, "scopeSpans", "scope_spans") or []:
            yield from scope.get("spans") or []


def _flat(span: Json) -> Json:
    """A span's attributes, and those of its events, with its trace and start."""
    flat: Json = {}
    for holder in (*(span.get("events") or []), span):
        attributes = holder.get("attributes") or {}
        flat |= _pairs(attributes) if isinstance(attributes, list) else attributes
    trace = first_of(span, "traceId", "trace_id") or (span.get("context") or {}).get("trace_id")
    start = first_of(span, "startTimeUnixNano", "start_time_unix_nano", "start_time")
    return flat | {"trace": str(trace), "start": start}


def _pairs(pairs: list[Json]) -> Json:
    return {str(pair["key"]): _plain(pair.get("value") or {}) for pair in pairs}


def _plain(value: Json) -> Any:
    if "arrayValue" in value:
        return [_plain(item) for item in value["arrayValue"].get("values", [])]
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"].get("values", []))
    return next(iter(value.values()), None)


def _thread(span: Json) -> str:
    return str(first_of(span, "gen_ai.conversation.id", "session.id") or "")


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(record["title"] or name, notes)
    known: list[_Said] = []
    by_agent: dict[object, list[_Said]] = {}
    for span in sorted(record["spans"], key=lambda span: str(draft.time(span["start"]))):
        agent = span.get("gen_ai.agent.name")
        sent, system = _turns(span, "input", "prompt", Notes())
        replies, _ = _turns(span, "output", "completion", notes)
        if system:
            draft.say("system", system)
        history = [_Said(turn.role, turn.text) for turn in sent + replies]
        # A span starts with what its agent was sent before. Matching by position, not by text
        # alone, keeps a second "Yes." as a turn of its own.
        repeated = max(_repeated(each, history) for each in (known, by_agent.get(agent, [])))
        notes.leave_out("messages repeated in later spans", repeated)
        for turn in (sent + replies)[repeated:]:
            speaker = agent if agent and turn.speaker == "Assistant" else turn.speaker
            draft.say(turn.role, turn.text, speaker, span["start"])
        known += history[repeated:]
        by_agent[agent] = history
    return draft.scenario()


def _repeated(known: list[_Said], history: list[_Said]) -> int:
    """How many messages at the start of a span's history are known: from the beginning of the
    conversation, or from its end where the agent keeps a window."""
    prefix = common_length(known, history)
    for size in range(min(len(known), len(history)), prefix, -1):
        if known[-size] == history[0] and known[-size:] == history[:size]:
            return size
    return prefix


def _turns(span: Json, side: str, old_name: str, notes: Notes) -> tuple[list[Turn], str | None]:
    messages = _decoded(span.get(f"gen_ai.{side}.messages"))
    if messages is None:
        indexed: dict[int, Json] = {}
        for key, value in span.items():
            if (match := _INDEXED.fullmatch(key)) and match[1] == old_name:
                indexed.setdefault(int(match[2]), {"role": "assistant"})[match[3]] = value
        messages = [indexed[index] for index in sorted(indexed)]
    draft = Draft("", notes)
    if side == "input" and (instructions := span.get("gen_ai.system_instructions")):
        structured = not isinstance(instructions, str) or instructions.startswith("[{")
        draft.say("system", text_of(_decoded(instructions) if structured else instructions, notes))
    for message in objects(messages):
        content = first_of(message, "parts", "content")
        add_message(draft, message["role"], content, message.get("name"))
    scenario = draft.scenario()
    return list(scenario.turns), scenario.system


def _decoded(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        raise MemdashError(
            "a span's messages are cut off. Raise the attribute length limit and record again."
        ) from None
    limits.check_nesting(decoded)
    return decoded


FORMAT = Format("OpenTelemetry spans", _recognises, _read, _gather, spans_files=True)
