"""LangChain's messages, from `messages_to_dict`, `dumpd` or `model_dump`."""

from memdash.scenario.draft import Draft
from memdash.scenario.formats.content import TOOL_CALLS, add_message
from memdash.scenario.formats.interface import (
    Format,
    Json,
    gather_messages,
    holds,
    objects,
    title_of,
)
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes

_TYPES = ("human", "ai", "system", "tool", "function", "chat")


def _unwrapped(message: Json) -> tuple[str, Json]:
    """A message's type and its fields, in whichever of the three forms it came."""
    kind, fields = message.get("type"), message.get("data", message)
    if "lc" in message and isinstance(path := message.get("id"), list) and path:
        kind, fields = path[-1], message.get("kwargs")
    name = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return name, fields if isinstance(fields, dict) else {}


def _is_message(record: Json) -> bool:
    kind, fields = _unwrapped(record)
    return kind in _TYPES and "content" in fields


def read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(title_of(record) or name, notes)
    for message in objects(record["messages"]):
        kind, fields = _unwrapped(message)
        if kind == "remove":
            notes.leave_out("records that are not messages")
            continue
        calls = len(fields.get("tool_calls") or [])
        content = fields["content"]
        if isinstance(content, str):  # a list of blocks holds its calls, and is counted there
            notes.leave_out(TOOL_CALLS, calls)
        if content or not calls:
            add_message(draft, fields.get("role") or kind, content, fields.get("name"))
    return draft.scenario()


FORMAT = Format(
    "LangChain messages",
    lambda record: holds(record, _is_message, "messages"),
    read,
    gather_messages("messages"),
)
