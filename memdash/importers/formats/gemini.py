"""Gemini's contents: requests, logs of them and chat histories, from the REST API or an SDK."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeGuard

from memdash.conversation.receipt import Notes
from memdash.importers.formats import openai
from memdash.importers.formats.interface import Json, as_list, first_of, gather_messages, holds
from memdash.importers.formats.parts import typed
from memdash.importers.syntax.record import Record

_PARTS = ("text", "functionCall", "function_call", "functionResponse", "function_response")
_LIST_KEYS = ("contents", "history", "messages")


def is_content(value: Any) -> bool:
    """OpenTelemetry's and Vercel's messages have parts too, but each with a type."""
    return _has_parts(value) and any(
        isinstance(part, dict) and "type" not in part and first_of(part, *_PARTS)
        for part in value["parts"]
    )


def as_message(content: Json) -> Json:
    """A content as a message with typed blocks."""
    blocks = [typed(part) for part in content["parts"]]
    return content | {"role": content.get("role") or "user", "content": blocks, "parts": None}


def _messages(contents: Any) -> list[Any]:
    """The SDKs also take one content, or plain text, in place of a list of contents."""
    whole = ({"parts": [each]} if isinstance(each, str) else each for each in as_list(contents))
    return [as_message(each) if _has_parts(each) else each for each in whole]


def _has_parts(value: Any) -> TypeGuard[Json]:
    return isinstance(value, dict) and isinstance(value.get("parts"), list)


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    return openai.gather(map(_unchunked, gather_messages("messages")(records, notes)), notes)


def _unchunked(record: Record) -> Record:
    """A streamed reply is saved as a content for each chunk."""
    messages: list[Any] = []
    for message in _messages(record.value["messages"] or []):
        is_chunk = messages and all(_is_reply(each) for each in (messages[-1], message))
        match (messages[-1]["content"], message["content"]) if is_chunk else None:
            case [[*before, {"text": str(start)}], [{"text": str(end)}, *rest]]:
                messages[-1]["content"] = [*before, {"type": "text", "text": start + end}, *rest]
            case [list(blocks), list(more)]:
                blocks += more
            case _:
                messages.append(message)
    return record._replace(value=record.value | {"messages": messages})


def _is_reply(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") == "model" and "content" in message


def as_openai(record: Json) -> Json:
    """A request with the field names of OpenAI's."""
    record = openai.unwrapped(record)
    if _has_parts(record):
        return as_message(record)
    config = record["config"] if isinstance(record.get("config"), dict) else {}
    system = first_of(config | record, "systemInstruction", "system_instruction")
    system = system["parts"] if _has_parts(system) else system
    messages = _messages(first_of(record, *_LIST_KEYS) or [])
    tools = _declarations(first_of(config | record, "tools"))
    return record | {"messages": messages, "system": system, "tools": tools}


def _declarations(tools: Any) -> list[Any]:
    """One of Gemini's tools may declare many functions."""
    found = []
    for tool in as_list(tools):
        keys = ("functionDeclarations", "function_declarations")
        functions = first_of(tool, *keys) if isinstance(tool, dict) else None
        found += functions if isinstance(functions, list) else [tool]
    return found


def _recognises(record: Json) -> bool:
    record = openai.unwrapped(record)
    is_plain = isinstance(record.get("contents"), str) and "model" in record
    return is_plain or is_content(record.get("contents")) or holds(record, is_content, *_LIST_KEYS)


FORMAT = replace(
    openai.FORMAT,
    name="Gemini contents",
    recognises=_recognises,
    writer="gemini",
    gather=_gather,
    prepare=as_openai,
)
