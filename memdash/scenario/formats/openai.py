"""OpenAI's messages: Chat Completions requests, fine-tuning files and Responses items."""

from collections.abc import Iterable, Iterator

from memdash.core import MemdashError, Usage
from memdash.scenario.draft import Draft, role_of
from memdash.scenario.formats.content import REASONING, add_message, is_call, kind_of, text_of
from memdash.scenario.formats.interface import (
    Format,
    Json,
    first_of,
    gather_messages,
    holds,
    objects,
    title_of,
)
from memdash.scenario.formats.usage import usage_of
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes

LIST_KEYS = ("messages", "input", "conversation", "conversations", "history")


def _is_message(record: Json) -> bool:
    return "role" in record and any(key in record for key in ("content", "tool_calls", "parts"))


def read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(title_of(record) or name, notes)
    if system := first_of(record, "system", "instructions"):
        draft.say("system", text_of(system, notes))
    draft.define_tools(first_of(record, "tools", "functions"))
    model = record.get("model")
    add_messages(draft, objects(first_of(record, *LIST_KEYS)), model)
    replies = [choice["message"] for choice in record.get("choices", [])[:1]]
    if isinstance(record.get("output"), list):
        replies += record["output"]
    add_messages(draft, replies, model, usage_of(record.get("usage")))
    return draft.scenario()


def add_messages(
    draft: Draft, items: Iterable[Json], model: object = None, usage: Usage | None = None
) -> None:
    """Add messages or Responses items. `usage` is that of the request that they answer."""
    for message in _joined(items, draft.notes):
        replied = role_of(message["role"]) == "assistant"
        _add(draft, message, model, usage if replied else None)
        usage = None if replied else usage


def _joined(items: Iterable[Json], notes: Notes) -> Iterator[Json]:
    """Messages. The Responses API writes a reply's text and each of its calls as an item."""
    reply: Json | None = None
    for number, item in enumerate(items, 1):
        kind = kind_of(item)
        is_reply_item = kind == "message" and item.get("role") == "assistant"
        if is_call(item) and "role" not in item:
            reply = reply or {"role": "assistant", "content": []}
            reply["content"] = [*_blocks(reply), item]
        elif reply and is_reply_item and not (item.get("usage") or item.get("name")):
            reply["content"] = [*_blocks(reply), *_blocks(item)]
        elif "role" in item or kind.endswith("call_output"):
            if reply:
                yield reply
            reply = dict(item) if role_of(item.get("role")) == "assistant" else None
            if not reply:
                yield item if "role" in item else {"role": "tool", "content": [item]}
        elif kind == "reasoning":
            notes.leave_out(REASONING)
        elif "content" in item:
            raise MemdashError(f'message {number}: the field "role" is missing. Add it.')
        else:
            notes.leave_out("records that are not messages")
    if reply:
        yield reply


def _blocks(message: Json) -> list[object]:
    content = message.get("content")
    return content if isinstance(content, list) else [content]


def _add(draft: Draft, message: Json, model: object, usage: Usage | None) -> None:
    calls = [*objects(message.get("tool_calls") or None, "tool call")]
    calls += filter(None, [message.get("function_call")])
    draft.notes.leave_out(REASONING, bool(first_of(message, "reasoning", "reasoning_content")))
    content = message.get("content")
    if content in (None, "", []):
        content = first_of(message, "refusal", "parts", "text")
    add_message(
        draft,
        message["role"],
        content,
        message.get("name") or draft.tool_name(message.get("tool_call_id")),
        first_of(message, "at", "timestamp", "created_at", "time", "date"),
        calls=calls,
        model=message.get("model") or model,
        usage=usage_of(message.get("usage")) or usage,
    )


FORMAT = Format(
    "OpenAI messages",
    lambda record: holds(record, _is_message, *LIST_KEYS),
    read,
    gather_messages(*LIST_KEYS),
)
