"""pydantic-ai's messages, from `all_messages_json()`: requests and responses, each with parts."""

from collections.abc import Iterator
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.content import as_text
from memdash.importers.formats.interface import Format, Json, as_list, objects

_SETTINGS = ("capability", "instruction", "model-settings", "tool-availability", "retry-feedback")


def _is_message(record: Json) -> bool:
    return record.get("kind") in ("request", "response") and isinstance(record.get("parts"), list)


def as_messages(message: Json, notes: Notes) -> Iterator[Json]:
    """One request or response, as the messages that `add_messages` takes."""
    if instructions := message.get("instructions"):
        yield {"role": "system", "content": instructions}
    blocks, at = [], message.get("timestamp")
    for part in objects(message["parts"], "part"):
        kind, at = part["part_kind"], at or part.get("timestamp")
        if kind in ("system-prompt", "compaction"):
            role = "summary" if kind == "compaction" else "system"
            yield {"role": role, "content": part.get("content")}
        elif kind.startswith(_SETTINGS):
            notes.leave_out("the framework's own notes to the model")
        else:
            blocks += _blocks(part, kind)
    if message["kind"] == "response":
        about = {"model": message.get("model_name"), "usage": message.get("usage")}
        yield about | {"role": "assistant", "content": blocks, "at": at}
    elif blocks:
        yield {"role": "user", "content": blocks, "at": at}


def _blocks(part: Json, kind: str) -> list[Any]:
    tool = {"name": part.get("tool_name"), "id": part.get("tool_call_id")}
    if kind.endswith("tool-call"):
        return [tool | {"type": "tool_use", "input": part.get("args")}]
    if kind.endswith("tool-return") or (kind == "retry-prompt" and tool["name"]):
        return [tool | {"type": "tool_result", "content": part.get("content")}]
    if kind == "user-prompt":
        return [
            _attached(each) if isinstance(each, dict) else each for each in as_list(part["content"])
        ]
    if kind in ("retry-prompt", "speech"):
        return [{"type": "text", "text": as_text(part.get("content") or part.get("transcript"))}]
    return [part | {"type": kind}]


def _attached(item: Json) -> Json:
    kinds = {"text-content": "text", "document-url": "file", "cache-point": "text"}
    return item | {"type": kinds.get(item["kind"], item["kind"])}


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    for message in objects(record["messages"]):
        yield from as_messages(message, draft.notes)


FORMAT = Format(
    "pydantic-ai messages", _is_message, _read, writer="pydantic-ai", lists=("messages",)
)
