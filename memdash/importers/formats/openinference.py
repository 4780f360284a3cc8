"""Spans in the OpenInference conventions, which Arize Phoenix and its instrumentations write."""

from collections.abc import Iterator
from typing import Any

from memdash.importers.formats.interface import Json, as_list
from memdash.importers.formats.requests import Request, is_summariser
from memdash.importers.formats.span_fields import indexed
from memdash.importers.formats.usage import count, with_cache_inside

_MESSAGE_KEYS = ("llm.input_messages", "llm.output_messages")
_COUNTS = ("prompt", "prompt_details.cache_read", "prompt_details.cache_write", "completion")
_TOOL_NAME = "tool_call.function.name"
NO_CONTENT = (
    "no span holds a model's messages. Export the LLM spans too, and check that "
    "OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS are off."
)


def _dotted(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Attributes as OTLP holds them, where an export has nested them again."""
    if not isinstance(value, dict | list) or name.endswith((".arguments", ".json_schema")):
        yield name, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _dotted(item, f"{name}.{key}" if name else str(key))


def has_messages(span: Json) -> bool:
    return any(key.startswith(_MESSAGE_KEYS) for key, _ in _dotted(span))


def request(nested: Json) -> Request:
    span = dict(_dotted(nested))
    sent, replies = (indexed(span, key) for key in _MESSAGE_KEYS)
    return Request(
        sent=[_message(each, "user") for each in sent],
        replies=_one_reply([_message(each, "assistant") for each in replies]),
        tools=[tool.get("tool.json_schema") for tool in indexed(span, "llm.tools")],
        model=span.get("llm.model_name"),
        usage=with_cache_inside(*(count(span, f"llm.token_count.{name}") for name in _COUNTS)),
        at=span["start"],
        summarises=is_summariser(nested.get("metadata")),
    )


def _message(flat: Json, role: str) -> Json:
    parts = indexed(flat, "message.contents")
    blocks = [
        {"type": part.get("message_content.type"), "text": part.get("message_content.text")}
        for part in parts
        if _TOOL_NAME not in part
    ]
    calls = [
        {
            "id": call.get("tool_call.id"),
            "name": call.get(_TOOL_NAME),
            "arguments": call.get("tool_call.function.arguments"),
        }
        for call in indexed(flat, "message.tool_calls") or [p for p in parts if _TOOL_NAME in p]
    ]
    if name := flat.get("message.function_call_name"):
        calls.append({"name": name, "arguments": flat.get("message.function_call_arguments_json")})
    answers = flat.get("message.tool_call_id")  # Anthropic's results come with the role "user"
    return {
        "role": "tool" if answers else flat.get("message.role") or role,
        "name": flat.get("message.name"),
        "content": flat.get("message.content") or blocks,
        "tool_calls": calls,
        "tool_call_id": answers,
    }


def _one_reply(messages: list[Json]) -> list[Json]:
    """Each item of the Responses API is written as a message, but a span has one reply."""
    if len(messages) < 2:
        return messages
    blocks = [block for message in messages for block in as_list(message["content"])]
    calls = [call for message in messages for call in message["tool_calls"]]
    return [{"role": "assistant", "content": blocks, "tool_calls": calls}]
