"""Google ADK's sessions: Gemini's contents, each in an event that names its author."""

from memdash.conversation.values import snake_cased
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, objects
from memdash.importers.formats.messages import LEFT_OUT, REWOUND


def _is_event(record: Json) -> bool:
    return "author" in record and bool(record.keys() & {"invocation_id", "invocationId"})


def _read(record: Json, draft: Draft) -> list[Json]:
    messages: list[Json] = []
    for event in map(snake_cased, objects(record["events"], "event")):
        actions = snake_cased(event.get("actions") or {})
        if undone := actions.get("rewind_before_invocation_id"):
            ids = [*(each["invocation"] for each in messages), undone]
            for each in messages[ids.index(undone) :]:
                each[LEFT_OUT] = REWOUND
        elif not event.get("partial") and (message := _message(event, actions)):
            messages.append(message)
        else:
            draft.notes.leave_out("events with no content, and pieces of streamed replies")
    return messages


def _message(event: Json, actions: Json) -> Json | None:
    summary = snake_cased(actions.get("compaction") or {}).get("compacted_content")
    content = summary or event.get("content") or {}
    usage = event.get("usage_metadata")
    if not (content.get("parts") or usage):
        return None
    is_reply = event["author"] != "user" and content.get("role") != "user"
    return {
        "role": "summary" if summary else "assistant" if is_reply else "user",
        "name": event["author"] if is_reply else None,
        "content": content.get("parts"),
        "at": event.get("timestamp"),
        "model": event.get("model_version"),
        "usage": usage,
        "invocation": event.get("invocation_id"),
    }


FORMAT = Format("Google ADK session", _is_event, _read, writer="adk", lists=("events",))
