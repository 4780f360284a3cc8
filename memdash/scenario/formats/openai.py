"""OpenAI's messages: Chat Completions requests, fine-tuning files and Responses items."""

from memdash.core import MemdashError
from memdash.scenario.draft import Draft
from memdash.scenario.formats.content import REASONING, TOOL_CALLS, add_message, text_of
from memdash.scenario.formats.interface import (
    Format,
    Json,
    first_of,
    gather_messages,
    holds,
    objects,
    title_of,
)
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes

LIST_KEYS = ("messages", "input", "conversation", "conversations", "history")


def _is_message(record: Json) -> bool:
    return "role" in record and any(key in record for key in ("content", "tool_calls", "parts"))


def read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(title_of(record) or name, notes)
    if system := first_of(record, "system", "instructions"):
        draft.say("system", text_of(system, notes))
    replies = [choice["message"] for choice in record.get("choices", [])[:1]]
    if isinstance(record.get("output"), list):
        replies += record["output"]
    tools: dict[object, object] = {}
    for number, message in enumerate(objects(first_of(record, *LIST_KEYS)) + replies, 1):
        kind = str(message.get("type", ""))
        if "role" in message:
            _add(draft, message, tools)
        elif kind.endswith("call_output"):
            add_message(draft, "tool", message.get("output"), tools.get(message.get("call_id")))
        elif kind == "reasoning" or kind.endswith("_call"):
            tools[message.get("call_id")] = message.get("name")
            notes.leave_out(REASONING if kind == "reasoning" else TOOL_CALLS)
        elif "content" in message:
            raise MemdashError(f'message {number}: the field "role" is missing. Add it.')
        else:
            notes.leave_out("records that are not messages")
    return draft.scenario()


def _add(draft: Draft, message: Json, tools: dict[object, object]) -> None:
    calls = message.get("tool_calls") or []
    tools.update((call.get("id"), call.get("function", call).get("name")) for call in calls)
    called = len(calls) + bool(message.get("function_call"))
    draft.notes.leave_out(TOOL_CALLS, called)
    draft.notes.leave_out(REASONING, bool(first_of(message, "reasoning", "reasoning_content")))
    content = message.get("content")
    if content in (None, "", []):
        content = first_of(message, "refusal", "parts", "text")
    if content is not None or not called:
        speaker = message.get("name") or tools.get(message.get("tool_call_id", ""))
        at = first_of(message, "at", "timestamp", "created_at", "time", "date")
        add_message(draft, message["role"], content, speaker, at)


FORMAT = Format(
    "OpenAI messages",
    lambda record: holds(record, _is_message, *LIST_KEYS),
    read,
    gather_messages(*LIST_KEYS),
)
