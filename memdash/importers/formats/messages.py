"""Lists of messages in OpenAI's form, which the readers of other formats convert theirs to."""

from collections.abc import Iterable, Iterator

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError, Usage
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats.content import REASONING, add_message, is_call, is_result, kind_of
from memdash.importers.formats.interface import Json, as_list, first_of, objects
from memdash.importers.formats.usage import usage_of


def add_messages(
    draft: Draft, items: Iterable[Json], model: object = None, usage: Usage | None = None
) -> None:
    """Add messages or Responses items. `usage` goes to the first reply among them, and where
    there is none it is still recorded."""
    for message in _joined(items, draft.notes):
        is_reply = role_of(message["role"]) == "assistant"
        _add(draft, message, model, usage if is_reply else None)
        usage = None if is_reply else usage
    draft.side_request(model, usage)


def _joined(items: Iterable[Json], notes: Notes) -> Iterator[Json]:
    """Whole messages. The Responses API writes a reply's text and each call as an item."""
    reply: Json | None = None
    for number, item in enumerate(items, 1):
        kind = kind_of(item)
        if "role" not in item and is_call(item):
            reply = reply or {"role": "assistant", "content": []}
            if output := item.get("output"):  # of a tool that the provider ran
                result = {"type": "tool_result", "name": item.get("name"), "content": output}
                reply["content"].append(result | {"id": first_of(item, "call_id", "id")})
            reply["content"].append(item)
        elif reply and kind == "message" and item.get("role") == "assistant" and _goes_on(reply):
            reply["content"] += as_list(_content(item))
        elif "role" in item or is_result(item):
            if reply:
                yield reply
            is_reply = role_of(item.get("role")) == "assistant"
            reply = item | {"content": [*as_list(_content(item))]} if is_reply else None
            if not is_reply:
                yield item if "role" in item else {"role": "tool", "content": [item]}
        elif kind == "reasoning":
            notes.leave_out(REASONING)
        elif "content" in item:
            raise MemdashError(f'message {number}: the field "role" is missing. Add it.')
        else:
            notes.leave_out("records that are not messages")
    if reply:
        yield reply


def _goes_on(reply: Json) -> bool:
    """A reply that ends in a call with no result yet, such as a web search, is not over."""
    return any(map(is_call, reply["content"][-1:]))


def _content(message: Json) -> object:
    content = message.get("content")
    return first_of(message, "refusal", "parts", "text") if content in (None, "", []) else content


def _add(draft: Draft, message: Json, model: object, usage: Usage | None) -> None:
    calls = [*objects(message.get("tool_calls") or None, "tool call")]
    calls += filter(None, [message.get("function_call")])
    draft.notes.leave_out(REASONING, bool(first_of(message, "reasoning", "reasoning_content")))
    add_message(
        draft,
        message["role"],
        _content(message),
        message.get("name"),
        first_of(message, "at", "timestamp", "created_at", "time", "date"),
        calls=calls,
        model=message.get("model") or model,
        usage=usage or usage_of(message.get("usage")),
        call_id=message.get("tool_call_id"),
    )
