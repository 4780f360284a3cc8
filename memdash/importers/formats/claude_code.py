"""Claude Code's session logs: a line for each message, and for each block of a reply."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memdash.conversation.receipt import Notes
from memdash.core import Usage
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.claude_code_threads import (
    PLACE,
    RELAYED,
    blocks_of,
    gather,
    has_results,
    reply_id,
    rewound,
    starts_with,
)
from memdash.importers.formats.content import add_message, as_text, text_of
from memdash.importers.formats.interface import Format, Json, first_of
from memdash.importers.formats.messages import add_extra_requests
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


def _read(record: Json, draft: Draft) -> None:
    lines: list[Json] = record["lines"]
    abandoned, copied = rewound(lines), record["copied"]
    messages = list(_messages(lines, draft.notes))
    last_copied = max((n for n, m in enumerate(messages) if reply_id(m[0]) in copied), default=-1)
    if lines[0].get(RELAYED) and reply_id(lines[0]):
        draft.say("user", str(lines[0][RELAYED]), at=lines[0].get("timestamp"))
    command: Json | None = None
    for number, parts in enumerate(messages):
        line = parts[0]
        is_reply, is_copy = line["type"] == "assistant", reply_id(line) in copied
        draft.inheriting = is_copy if is_reply else number < last_copied
        model = line["message"].get("model")
        usage = _usage(draft, parts) if is_reply and not is_copy else None
        with guard.placed(line[PLACE]):
            if all(part.get("uuid") in abandoned for part in parts):
                draft.notes.leave_out("messages that a rewind took back")
                draft.side_request(model, usage)
            elif is_reply:
                if command:  # one that the agent answers, as opposed to /model or /clear
                    draft.say("user", _typed(command, draft.notes), at=command.get("timestamp"))
                    draft.notes.leave_out(_NOTICES, -1)
                blocks = [block for part in parts for block in blocks_of(part)]
                at = line.get("timestamp")
                add_message(draft, "assistant", blocks, at=at, model=model, usage=usage)
                command = None
            else:
                command = line if starts_with(line, _COMMAND) else None
                _add_user_line(draft, line)
    draft.about.update(session_key=record["session"], sub_agent=record["sub_agent"])


def _messages(lines: list[Json], notes: Notes) -> Iterator[list[Json]]:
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
    return iter(messages.values())


def _usage(draft: Draft, parts: list[Json]) -> Usage | None:
    """Every line of a reply repeats its usage, and the early ones with too little output."""
    messages = [part["message"] for part in parts]
    final = max(reversed(messages), key=lambda each: count(each.get("usage"), "output_tokens"))
    add_extra_requests(draft, final.get("usage"), final.get("model"))
    usage = usage_of(final.get("usage"))
    if not usage or any(each.get("stop_reason", "not logged") for each in messages):
        return usage
    # With a null stop reason, the count may be the one from the start of the stream.
    blocks = (block for part in parts for block in blocks_of(part) if isinstance(block, dict))
    written = "".join(as_text(first_of(block, "text", "thinking", "input")) for block in blocks)
    if (estimate := estimate_tokens(written)) <= 2 * usage.output:
        return usage
    draft.notes.warn(
        "Some replies were logged before their output was counted. "
        "Their output tokens are estimated from their text, which gives too few."
    )
    return replace(usage, output=estimate)


def _add_user_line(draft: Draft, line: Json) -> None:
    if line.get("isCompactSummary"):
        boundary = line["compactMetadata"] or {}
        draft.summary(
            text_of(blocks_of(line), draft.notes),
            tokens_before=count(boundary, "preTokens"),
            manual=boundary.get("trigger") == "manual",
        )
    elif starts_with(line, _NOTICE) or starts_with(line, _COMMAND):
        draft.notes.leave_out(_NOTICES)
    else:
        add_message(draft, "user", blocks_of(line), at=line.get("timestamp"))


def _typed(command: Json, notes: Notes) -> str:
    parts = dict(_COMMAND_PART.findall(text_of(blocks_of(command), notes)))
    return f"{parts.get('name', '')} {parts.get('args', '')}"


FORMAT = Format(
    "Claude Code log", _recognises, _read, gather, "session", "claude-code", prepare=_prepared
)
