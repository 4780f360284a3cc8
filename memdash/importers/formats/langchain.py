"""LangChain's messages, from `messages_to_dict`, `dumpd` or `model_dump`."""

from collections.abc import Iterator

from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, objects

_TYPES = ("human", "ai", "system", "tool", "function", "chat")


def _unwrapped(message: Json) -> tuple[str, Json]:
    """A message's type and its fields, in whichever of the three forms it came."""
    kind, fields = message.get("type"), message.get("data", message)
    if "lc" in message and isinstance(path := message.get("id"), list) and path:
        kind, fields = path[-1], message.get("kwargs")
    name = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return name, fields if isinstance(fields, dict) else {}


def is_message(record: Json) -> bool:
    kind, fields = _unwrapped(record)
    return kind in _TYPES and "content" in fields


def as_message(message: Json) -> Json:
    """The message in OpenAI's form."""
    kind, fields = _unwrapped(message)
    if kind == "remove":
        return {}
    extra, response = (fields.get(key) or {} for key in ("additional_kwargs", "response_metadata"))
    is_summary = extra.get("lc_source") == "summarization"
    return {
        "role": "summary" if is_summary else fields.get("role") or kind,
        "content": fields["content"],
        "name": fields.get("name"),
        "tool_calls": fields.get("tool_calls") or extra.get("tool_calls"),
        "function_call": None if fields.get("tool_calls") else extra.get("function_call"),
        "tool_call_id": fields.get("tool_call_id"),
        "model": first_of(response, "model_name", "model"),
        "usage": fields.get("usage_metadata") or first_of(response, "token_usage", "usage"),
    }


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    return map(as_message, objects(record["messages"]))


FORMAT = Format("LangChain messages", is_message, _read, writer="langchain", lists=("messages",))
