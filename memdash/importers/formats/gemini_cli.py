"""Gemini CLI's sessions: one JSON document, or lines that add to it and amend it."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from memdash.conversation.receipt import NOTICES, Notes
from memdash.core import Usage
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.content import REASONING, as_text, is_call, is_result
from memdash.importers.formats.interface import Format, Json, as_list, objects, session_title
from memdash.importers.formats.messages import add_messages
from memdash.importers.formats.parts import typed
from memdash.importers.formats.usage import count, with_cache_inside
from memdash.importers.syntax.record import Record


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    sessions: list[Json] = []
    for record in records:
        line = record.value
        if not sessions or line.get("sessionId", sessions[-1].get("sessionId")) != sessions[-1].get(
            "sessionId"
        ):
            # A sub-agent's file lies in a folder that is named after its parent's session.
            sessions.append(line | {"lines": [], "folder": PurePosixPath(record.file).parent.name})
        sessions[-1]["lines"].append(line)
    yield from map(Record, sessions)


def _read(record: Json, draft: Draft) -> None:
    draft.rename(session_title("", record.get("startTime"), record.get("sessionId")))
    by_id: dict[object, Json] = {}
    for line in record["lines"]:
        if (rewind := line.get("$rewindTo")) is not None:
            while rewind in by_id:
                _, message = by_id.popitem()
                draft.side_request(message.get("model"), _usage(message))
                draft.notes.leave_out("messages that a rewind took back")
        elif "type" in line:
            by_id[line.get("id") or len(by_id)] = line
        else:  # a checkpoint, whose messages may since have been shortened
            for message in objects((line.get("$set") or line).get("messages")):
                by_id.setdefault(message.get("id") or len(by_id), message)
    add_messages(draft, _messages(by_id.values(), draft.notes))
    is_inner = record.get("kind") == "subagent"
    has_parent = is_inner and record["folder"] not in ("", "chats")
    session = record["folder"] if has_parent else str(record.get("sessionId") or "")
    draft.about.update(session_key=session or None, sub_agent=is_inner)


def _messages(messages: Iterable[Json], notes: Notes) -> Iterator[Json]:
    answered: set[object] = set()  # newer versions repeat each result in a message of the user
    for message in messages:
        at, blocks = message.get("timestamp"), [*map(typed, as_list(message.get("content")))]
        if message["type"] == "gemini":
            notes.leave_out(REASONING, len(message.get("thoughts") or []))
            calls = [_call(each) for each in objects(message.get("toolCalls"), "tool call")]
            answered = {
                key for c in calls if c["output"] is not None for key in (c["id"], c["name"])
            }
            blocks = [block for block in blocks if not (calls and is_call(block))] + calls
            about = {"at": at, "model": message.get("model"), "usage": _usage(message)}
            yield about | {"role": "assistant", "content": blocks}
        elif message["type"] == "user":
            new = [
                b
                for b in blocks
                if not (is_result(b) and (b.get("id") or b.get("name")) in answered)
            ]
            yield from [{"role": "user", "content": new, "at": at}] if new else []
        elif message["type"] in ("info", "error", "warning"):
            notes.leave_out(NOTICES)
        else:
            guard.unknown_part(message, notes)


def _call(call: Json) -> Json:
    parts = [typed(part) for part in as_list(call.get("result") or [])]
    own = [p for p in parts if not is_result(p) or p.get("id") in (None, call.get("id"))] or parts
    output = [_output(part) for part in own] or None
    return {
        "type": "tool_use",
        "id": call.get("id"),
        "name": call["name"],
        "input": call.get("args"),
        "output": output,
    }


def _output(part: Any) -> Any:
    if isinstance(part, dict) and not is_result(part):
        return part
    value: Any = part.get("response") if isinstance(part, dict) else part
    is_plain = isinstance(value, dict) and value.keys() == {"output"}
    return {"type": "text", "text": as_text(value["output"] if is_plain else value)}


def _usage(message: Json) -> Usage | None:
    """Cached tokens are within the input, and thoughts beside the output."""
    tokens = message.get("tokens")
    prompt = count(tokens, "input") + count(tokens, "tool")
    output = count(tokens, "output") + count(tokens, "thoughts")
    return with_cache_inside(prompt, count(tokens, "cached"), 0, output)


FORMAT = Format(
    "Gemini CLI session",
    lambda record: record.keys() >= {"sessionId", "projectHash"},
    _read,
    _gather,
    writer="gemini-cli",
)
