"""Gemini CLI's sessions: one JSON document, or lines that add to it and amend it."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

from memdash.conversation.receipt import NOTICES, Notes
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.content import REASONING, as_text, is_result
from memdash.importers.formats.interface import (
    Format,
    Json,
    as_list,
    first_of,
    objects,
    session_title,
)
from memdash.importers.formats.messages import LEFT_OUT, REWOUND
from memdash.importers.formats.parts import typed
from memdash.importers.formats.usage import count, with_cache_inside
from memdash.importers.syntax.record import Record


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    sessions: list[Json] = []
    for record in records:
        line = record.value
        session = sessions[-1].get("sessionId") if sessions else None
        if not sessions or line.get("sessionId", session) != session:
            # A sub-agent's file lies in a folder that is named after its parent's session.
            sessions.append(line | {"lines": [], "folder": PurePosixPath(record.file).parent.name})
        sessions[-1]["lines"].append(line)
    yield from map(Record, sessions)


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    draft.rename(session_title("", record.get("startTime"), record.get("sessionId")))
    by_id: dict[object, Json] = {}
    for line in record["lines"]:
        if (rewind := line.get("$rewindTo")) is not None:
            while rewind in by_id:
                _, message = by_id.popitem()
                yield _reply(message) | {LEFT_OUT: REWOUND}
        elif "type" in line:
            by_id[line.get("id") or len(by_id)] = line
        else:  # a checkpoint, whose messages may since have been shortened
            for message in objects((line.get("$set") or line).get("messages")):
                by_id.setdefault(message.get("id") or len(by_id), message)
    yield from _messages(by_id.values(), draft.notes)
    is_inner = record.get("kind") == "subagent"
    has_parent = is_inner and record["folder"] not in ("", "chats")
    session = record["folder"] if has_parent else str(record.get("sessionId") or "")
    draft.about.update(session_key=session or None, sub_agent=is_inner)


def _messages(messages: Iterable[Json], notes: Notes) -> Iterator[Json]:
    answered: set[object] = set()  # newer versions repeat each result in a message of the user
    for message in messages:
        blocks = [*map(typed, as_list(message.get("content")))]
        if message["type"] == "gemini":
            notes.leave_out(REASONING, len(message.get("thoughts") or []))
            calls = [_call(each) for each in objects(message.get("toolCalls"), "tool call")]
            answered = {c[k] for c in calls if c["output"] is not None for k in ("id", "name")}
            yield _reply(message) | {"content": blocks, "tool_calls": calls}
        elif message["type"] == "user":
            if new := [
                b for b in blocks if not is_result(b) or first_of(b, "id", "name") not in answered
            ]:
                yield {"role": "user", "content": new, "at": message.get("timestamp")}
        elif message["type"] in ("info", "error", "warning"):
            notes.leave_out(NOTICES)
        else:
            guard.unknown_part(message, notes)


def _call(call: Json) -> Json:
    parts = [typed(part) for part in as_list(call.get("result") or [])]
    own = [p for p in parts if not is_result(p) or p.get("id") in (None, call.get("id"))] or parts
    output = [_output(part) for part in own] or None
    return {"id": call.get("id"), "name": call["name"], "args": call.get("args"), "output": output}


def _output(part: Any) -> Any:
    if isinstance(part, dict) and not is_result(part):
        return part
    value: Any = part.get("response") if isinstance(part, dict) else part
    is_plain = isinstance(value, dict) and value.keys() == {"output"}
    return {"type": "text", "text": as_text(value["output"] if is_plain else value)}


def _reply(message: Json) -> Json:
    """A reply but for its content. Its input includes cached tokens; its output, no thoughts."""
    tokens = message.get("tokens")
    prompt = count(tokens, "input") + count(tokens, "tool")
    output = count(tokens, "output") + count(tokens, "thoughts")
    usage = with_cache_inside(prompt, count(tokens, "cached"), 0, output)
    about = {"at": message.get("timestamp"), "model": message.get("model")}
    return about | {"role": "assistant", "usage": usage}


FORMAT = Format(
    "Gemini CLI session",
    lambda record: record.keys() >= {"sessionId", "projectHash"},
    _read,
    _gather,
    writer="gemini-cli",
)
