"""Claude Code's session logs: a line for each message, and for each block of a reply."""

import re
from collections.abc import Iterator
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.claude_code_threads import (
    RELAYED,
    blocks_of,
    gather,
    has_results,
    reply_id,
    rewound,
    starts_with,
)
from memdash.importers.formats.content import as_text, text_of
from memdash.importers.formats.interface import Format, Json, first_of
from memdash.importers.formats.messages import INHERITED, LEFT_OUT, PLACE, REWOUND, SIZES
from memdash.importers.formats.usage import count, usage_of
from memdash.text import estimate_tokens

_NOTICES = "commands, notices and other lines that are no messages"
# What marks a line that is no message. A log may begin with dozens, or hold nothing else.
_BOOKKEEPING = {
    "summary": "leafUuid",
    "file-history-snapshot": "snapshot",
    "queue-operation": "operation",
    "permission-mode": "sessionId",
    "last-prompt": "sessionId",
}
_USED_FIELDS = (
    *("type", "uuid", "parentUuid", "logicalParentUuid", "timestamp", "cwd", "message"),
    *("sessionId", "session_id", "requestId", "agentId", "parent_tool_use_id", "isSidechain"),
    *("isMeta", "isCompactSummary", "isApiErrorMessage", "compactMetadata"),
)
_NOTICE = re.compile(r"\s*(?:<local-command-|\[Request interrupted by user)")
_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_COMMAND_PART = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)


def _recognises(record: Json) -> bool:
    kind = str(record.get("type"))
    if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
        return not record.keys().isdisjoint(("uuid", "sessionId", "session_id"))
    return _BOOKKEEPING.get(kind) in record or {"parentUuid", "sessionId"} <= record.keys()


def _prepared(record: Json) -> Json:
    """A line without its copy of the tool's result, which is half of a log."""
    line = {key: record[key] for key in _USED_FIELDS if key in record}
    match record.get("attachment"):
        case {"type": "queued_command", "prompt": prompt}:  # typed while the agent was working
            line |= {"type": "user", "message": {"content": prompt}}
    match record.get("data"):
        case {"type": "agent_progress", "agentId": agent, "message": dict(inner)}:
            line |= {"uuid": None, "parentUuid": None} | _prepared(inner)
            line |= {"agentId": agent, RELAYED: record["data"].get("prompt") or ""}
    if line.get("type") not in ("user", "assistant") or not isinstance(line.get("message"), dict):
        line.pop("message", None)
    return line


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    draft.about.update(session_key=record["session"], sub_agent=record["sub_agent"])
    lines: list[Json] = record["lines"]
    abandoned, copied = rewound(lines), record["copied"]
    messages = _messages(lines, draft.notes)
    last_copied = max((n for n, m in enumerate(messages) if reply_id(m[0]) in copied), default=-1)
    if lines[0].get(RELAYED) and reply_id(lines[0]):
        yield {"role": "user", "content": str(lines[0][RELAYED]), "at": lines[0].get("timestamp")}
    command: Json | None = None  # held back, as the agent answers none such as /model or /clear
    for number, parts in enumerate(messages):
        line, blocks = parts[0], [block for part in parts for block in blocks_of(part)]
        is_reply, is_copy = line["type"] == "assistant", reply_id(line) in copied
        message = {
            "role": line["type"],
            "content": blocks,
            "at": line.get("timestamp"),
            "model": line["message"].get("model"),
            "usage": _counts(parts, blocks, draft.notes) if is_reply and not is_copy else None,
            PLACE: line[PLACE],
            INHERITED: is_copy if is_reply else number < last_copied,
        }
        if all(part.get("uuid") in abandoned for part in parts):
            yield message | {LEFT_OUT: REWOUND}
            continue
        if command:
            yield command | {LEFT_OUT: not is_reply and _NOTICES}
        command = None
        if line.get("isCompactSummary"):
            boundary = line["compactMetadata"] or {}
            sizes = {
                "tokens_before": count(boundary, "preTokens"),
                "manual": boundary.get("trigger") == "manual",
            }
            yield message | {"role": "summary", SIZES: sizes}
        elif not is_reply and starts_with(line, _COMMAND):
            typed = dict(_COMMAND_PART.findall(text_of(blocks, draft.notes)))
            command = message | {"content": f"{typed.get('name', '')} {typed.get('args', '')}"}
        else:
            yield message | {LEFT_OUT: not is_reply and starts_with(line, _NOTICE) and _NOTICES}
    draft.notes.leave_out(_NOTICES, bool(command))


def _messages(lines: list[Json], notes: Notes) -> list[list[Json]]:
    """The lines of each message. Tool results may stand between those of one reply."""
    messages: dict[object, list[Json]] = {}
    boundary = None  # describes the compaction whose summary follows
    for number, line in enumerate(lines):
        boundary = line.get("compactMetadata") or boundary
        if line.get("isCompactSummary"):
            line["compactMetadata"], boundary = boundary, None
        if "message" not in line or (line.get("isMeta") and not has_results(line)):
            notes.leave_out(_NOTICES)
        elif line.get("isApiErrorMessage") or line["message"].get("model") == "<synthetic>":
            notes.leave_out("error messages and replies that no model wrote")
        else:
            messages.setdefault(reply_id(line) or number, []).append(line)
    return list(messages.values())


def _counts(parts: list[Json], blocks: list[Any], notes: Notes) -> Any:
    """Every line of a reply repeats its usage, and the early ones with too little output."""
    messages = [part["message"] for part in parts]
    counts = max(
        (m.get("usage") for m in reversed(messages)), key=lambda c: count(c, "output_tokens")
    )
    if any(each.get("stop_reason", "not logged") for each in messages) or not usage_of(counts):
        return counts
    # With a null stop reason, the count may be the one from the start of the stream.
    written = (first_of(b, "text", "thinking", "input") for b in blocks if isinstance(b, dict))
    estimate = estimate_tokens("".join(map(as_text, written)))
    if estimate <= 2 * count(counts, "output_tokens"):
        return counts
    notes.warn(
        "Some replies were logged before their output was counted. "
        "Their output tokens are estimated from their text, which gives too few."
    )
    return counts | {"output_tokens": estimate}


FORMAT = Format(
    "Claude Code log", _recognises, _read, gather, "session", "claude-code", prepare=_prepared
)
