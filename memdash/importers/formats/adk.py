"""Google ADK's sessions: Gemini's contents, each in an event that names its author."""

from memdash.importers.draft import Draft
from memdash.importers.formats.interface import (
    Format,
    Json,
    first_of,
    gather_messages,
    holds,
    objects,
)
from memdash.importers.formats.messages import add_messages
from memdash.importers.formats.usage import usage_of


def _is_event(record: Json) -> bool:
    return "author" in record and bool(record.keys() & {"invocation_id", "invocationId"})


def _read(record: Json, draft: Draft) -> None:
    messages: list[Json] = []
    for event in objects(record["events"], "event"):
        actions = event.get("actions") or {}
        if undone := first_of(actions, "rewind_before_invocation_id", "rewindBeforeInvocationId"):
            while any(each["invocation"] == undone for each in messages):
                draft.side_request(messages[-1]["model"], usage_of(messages.pop()["usage"]))
                draft.notes.leave_out("messages that a rewind took back")
        elif not event.get("partial") and (message := _message(event, actions)):
            messages.append(message)
        else:
            draft.notes.leave_out("events with no content, and pieces of streamed replies")
    add_messages(draft, messages)


def _message(event: Json, actions: Json) -> Json | None:
    summary = first_of(actions.get("compaction") or {}, "compacted_content", "compactedContent")
    content = summary or event.get("content") or {}
    usage = first_of(event, "usage_metadata", "usageMetadata")
    if not (content.get("parts") or usage):
        return None
    is_reply = event["author"] != "user" and content.get("role") != "user"
    return {
        "role": "summary" if summary else "assistant" if is_reply else "user",
        "name": event["author"] if is_reply else None,
        "content": content.get("parts"),
        "at": event.get("timestamp"),
        "model": first_of(event, "model_version", "modelVersion"),
        "usage": usage,
        "invocation": first_of(event, "invocation_id", "invocationId"),
    }


FORMAT = Format(
    "Google ADK session",
    lambda record: holds(record, _is_event, "events"),
    _read,
    gather_messages("events"),
    writer="adk",
)
