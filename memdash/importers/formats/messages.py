"""The one form of message that every reader of an agent's log maps its own format onto.

It is OpenAI's chat message, whose content may hold the blocks of any API, with a few more fields:
"at", "model" and "usage" (a provider's object, or a `Usage`). The role "summary" marks what an
agent put in place of its history. Items of the Responses API may stand among the messages.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError, Usage
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats import guard
from memdash.importers.formats.content import (
    REASONING,
    add_turns,
    is_call,
    is_result,
    kind_of,
    text_of,
)
from memdash.importers.formats.interface import Json, as_list, first_of, objects
from memdash.importers.formats.parts import typed
from memdash.importers.formats.usage import count, extra_requests, usage_of

# Further fields that a reader may set.
PLACE = "@place"  # where the message stands in its file
INHERITED = "@inherited"  # true for a copy of a parent's message
LEFT_OUT = "@left_out"  # what the receipt calls a message that is no turn; it is still billed
SIZES = "@sizes"  # of a summary: the keywords of `Draft.summary`

REWOUND = "messages that a rewind took back"

_USAGE_KEYS = ("usage", "usage_metadata", "usageMetadata", "token_usage")
_READ_KEYS = {
    *("role", "content", "parts", "text", "usage"),
    *("tool_calls", "function_call", "toolInvocations"),
    *("tools", "functions", "tool_choice", "invalid_tool_calls", "tool_call_chunks"),
}
_LANGCHAIN_SUMMARY = "Here is a summary of the conversation to date:"


def add_messages(
    draft: Draft, items: Iterable[Json], model: object = None, usage: Usage | None = None
) -> None:
    """Add messages or Responses items. `usage` goes to the first reply among them, and where
    there is none it is still recorded."""
    for number, message in _joined(items, draft.notes):
        is_reply = role_of(message["role"]) == "assistant"
        with guard.placed(message.get(PLACE) or f"message {number}"):
            _add(draft, message, model, usage if is_reply else None)
        usage = None if is_reply else usage
    draft.side_request(model, usage)


def add_extra_requests(draft: Draft, counts: Any, model: object) -> None:
    """Record what a provider ran and billed within one request, such as its own compaction."""
    for kind, its_model, usage in extra_requests(counts):
        if kind == "compaction" and draft.entries:
            draft.summary("", its_model or model, usage)
        else:
            draft.side_request(its_model or model, usage)


def checked_usage(counts: Any, notes: Notes) -> Usage | None:
    """The usage that a log recorded. Counts under names that no provider uses are refused."""
    usage = usage_of(counts)
    if not usage:
        guard.unread_fields({"usage": counts}, notes, has_calls=True)
    elif isinstance(counts, dict) and usage.prompt == usage.plain:
        for name in counts:
            if "cache" in name.lower() and "miss" not in name and count(counts, name):
                guard.refuse(f"the field {quoted(name)}", guard.USAGE, notes)
    return usage


def is_summary(message: Json) -> bool:
    if message.get("role") == "summary" or message.get("lc_source") == "summarization":
        return True
    match as_list(_content(message)):
        case [str(text), *_] | [{"text": str(text)}, *_]:
            return text.startswith(_LANGCHAIN_SUMMARY) and role_of(message.get("role")) == "user"
    return False


def _joined(items: Iterable[Json], notes: Notes) -> Iterator[tuple[int, Json]]:
    """Whole messages, numbered. The Responses API writes a reply's text and each call apart."""
    reply: tuple[int, Json] | None = None
    for number, item in enumerate(items, 1):
        kind, role = kind_of(item), role_of(item.get("role"))
        if "role" not in item and is_call(item):
            reply = reply or (number, {"role": "assistant", "content": []})
            reply[1]["content"].append(item)
        elif reply and kind == "message" and role == "assistant" and _goes_on(reply[1]):
            reply[1]["content"] += as_list(_content(item))
        elif "role" in item or is_result(item):
            if reply:
                yield reply
            reply = None
            if role == "assistant":
                blocks = [*as_list(_content(item))]
                reply = (number, item | {"content": blocks, "toolInvocations": None})
            else:
                yield number, item if "role" in item else {"role": "tool", "content": [item]}
        elif "content" in item and kind != "reasoning":
            raise MemdashError(f'message {number}: the field "role" is missing. Add it.')
        else:
            with guard.placed(f"message {number}"):
                text_of([item], notes)  # accounts for it
    if reply:
        yield reply


def _goes_on(reply: Json) -> bool:
    """A reply that ends in a call with no result yet, such as a web search, is not over."""
    return any(map(is_call, reply["content"][-1:]))


def _content(message: Json) -> object:
    content = message.get("content")
    if content in (None, "", []):
        content = first_of(message, "refusal", "parts", "text")
    elif isinstance(content, str) and isinstance(message.get("parts"), list):
        content = message["parts"] or content  # the AI SDK repeats the parts' text as content
    if (invoked := message.get("toolInvocations")) and not message.get("parts"):
        parts = ({"type": "tool-invocation", "toolInvocation": each} for each in invoked)
        return [*parts, {"type": "step-start"}, content]
    return content


def _add(draft: Draft, message: Json, model: object, usage: Usage | None) -> None:
    role, notes = message["role"], draft.notes
    model = message.get("model") or model
    metadata = message.get("metadata") if isinstance(message.get("metadata"), dict) else None
    counts = first_of(message, *_USAGE_KEYS) or first_of(metadata or {}, "usage", "totalUsage")
    own_usage = checked_usage(counts, notes)
    add_extra_requests(draft, counts, model)
    draft.inheriting = bool(message.get(INHERITED))
    if what := message.get(LEFT_OUT):
        notes.leave_out(str(what))
        draft.side_request(model, own_usage)
        return
    if is_summary(message):
        draft.summary(text_of(_content(message), notes), model, own_usage, **message.get(SIZES, {}))
        return
    calls = [*objects(message.get("tool_calls") or None, "tool call")]
    calls += filter(None, [message.get("function_call")])
    steps = _steps(_content(message)) if role_of(role) == "assistant" else [_content(message)]
    if not role_of(role) and any(word in str(role).lower() for word in ("tool", "function")):
        guard.refuse(f"the role {quoted(role)}", guard.CALL, notes)
    guard.unread_fields(
        {key: value for key, value in message.items() if key not in _READ_KEYS},
        notes,
        has_calls=bool(calls or role_of(role) == "tool" or any(map(is_call, as_list(steps[0])))),
        has_usage=bool(usage or own_usage),
    )
    notes.leave_out(REASONING, bool(first_of(message, "reasoning", "reasoning_content")))
    for step in steps[:-1]:
        add_turns(draft, message | {"model": model, "usage": None}, step)
    add_turns(draft, message | {"model": model, "usage": usage or own_usage}, steps[-1], calls)


def _steps(content: object) -> list[Any]:
    """A reply's blocks, one list a request. The AI SDK keeps a whole tool loop in one message."""
    steps: list[list[Any]] = [[]]
    for block in map(typed, as_list(content)):
        if kind_of(block) == "step-start":
            steps.append([])
        elif block:
            steps[-1].append(block)
    return [step for step in steps if step] or [[]]
