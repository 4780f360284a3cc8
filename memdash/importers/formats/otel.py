"""Spans in OpenTelemetry's GenAI conventions, and in the forms that came before them: indexed
attributes, an event for each message (Strands), and only the output of each step (any-agent)."""

import re
from typing import Any

from memdash.conversation.values import json_or_text
from memdash.importers.formats.interface import Json, first_of, objects
from memdash.importers.formats.requests import Request
from memdash.importers.formats.span_fields import AGENT, EVENTS, decoded, indexed, is_tool_span
from memdash.importers.formats.usage import usage_of

_MESSAGE_KEYS = (
    *("gen_ai.input.messages", "gen_ai.output.messages"),
    *("gen_ai.prompt.0.", "gen_ai.completion.0."),
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(\w+)\.message")
_JSON_PARTS = re.compile(r'\[\s*[{\]]|\{"(?:role|content|tool_calls)"')
_STEP_OUTPUT = "gen_ai.output"
NO_CONTENT = (
    "the spans hold usage only: message content was not captured. Set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, and record them again."
)


def has_messages(span: Json) -> bool:
    if is_tool_span(span) or span.get("gen_ai.operation.name") == "execute_event_loop_cycle":
        return _STEP_OUTPUT in span  # otherwise the model's next request holds the result
    has_events = "gen_ai.request.model" in span and _event_messages(span, "input")
    return bool(_STEP_OUTPUT in span or has_events) or any(
        str(key).startswith(_MESSAGE_KEYS) for key in span
    )


def request(span: Json) -> Request:
    if is_tool_span(span):
        result = {"name": span.get("gen_ai.tool.name"), "content": span[_STEP_OUTPUT]}
        return Request(sent=[result | {"role": "tool"}], at=span["start"], is_increment=True)
    system, sent = span.get("gen_ai.system_instructions"), _messages(span, "input", "prompt")
    counts = {k.removeprefix("gen_ai.usage.").replace(".", "_"): v for k, v in span.items()}
    is_step = _STEP_OUTPUT in span
    return Request(
        sent=sent,
        replies=[_step_reply(span[_STEP_OUTPUT])]
        if is_step
        else _messages(span, "output", "completion"),
        system=decoded(system) if str(system).startswith("[{") else system,
        tools=span.get("gen_ai.tool.definitions") or indexed(span, "llm.request.functions"),
        model=first_of(span, "gen_ai.response.model", "gen_ai.request.model"),
        usage=usage_of({"prompt_tokens": 0} | counts),  # which counts cached tokens within
        at=span["start"],
        agent=span.get(AGENT),
        is_increment=is_step and not sent,
    )


def _step_reply(output: object) -> Json:
    match json_or_text(str(output)):
        case [{"tool.name": _}, *_] as calls:
            made = [
                {"name": each["tool.name"], "arguments": each.get("tool.args")} for each in calls
            ]
            return {"role": "assistant", "tool_calls": made}
    return {"role": "assistant", "content": str(output)}


def _event_messages(span: Json, side: str) -> list[Json]:
    messages = []
    for name, fields in span[EVENTS]:
        if side == "output" and name == "gen_ai.choice":
            reply = _parts(first_of(fields, "message", "content"))
            is_whole = isinstance(reply, dict)
            messages.append({"role": "assistant"} | (reply if is_whole else {"content": reply}))
        elif side == "input" and (role := _MESSAGE_EVENT.fullmatch(name)):
            message = {"role": role[1], "content": _parts(fields.get("content"))}
            calls = decoded(fields.get("tool_calls"))
            messages.append(message | {"tool_calls": calls, "tool_call_id": fields.get("id")})
    return messages


def _parts(content: Any) -> Any:
    """An event's content: plain text, or parts as JSON."""
    return decoded(content) if _JSON_PARTS.match(str(content)) else content


def _messages(span: Json, side: str, old_name: str) -> list[Json]:
    if (messages := decoded(span.get(f"gen_ai.{side}.messages"))) is not None:
        return objects(messages)
    return _event_messages(span, side) or [
        {"role": "assistant", **message, "tool_calls": indexed(message, "tool_calls")}
        for message in indexed(span, f"gen_ai.{old_name}")
    ]
