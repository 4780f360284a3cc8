"""Codex's rollout files: the items that the model saw, among events that repeat them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.core import Usage
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.branches import branch
from memdash.importers.formats.content import add_message, is_call, kind_of, text_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, session_title
from memdash.importers.formats.usage import count, usage_of
from memdash.importers.syntax.record import Record

_KINDS = ("session_meta", "response_item", "turn_context", "event_msg", "compacted")
_EVENTS = ("token_count", "thread_rolled_back")
_OTHER_LINES = "events, settings and injected context"
_REWOUND = "messages that a rewind took back"
_OTHER_ITEMS = ("ghost_snapshot", "compaction", "compaction_summary", "context_compaction")
# Codex sends these with the role "user".
_INSTRUCTIONS = re.compile(r"\s*(?:# AGENTS\.md instructions|<user_instructions>)")
_INJECTED = re.compile(
    r"\s*<(?:environment_context|turn_aborted|skill|recommended_plugins|/?image)[\s>]"
)


@dataclass
class _Message:
    role: str
    blocks: list[Any]
    at: object
    model: object = None
    usage: Usage | None = None
    counted: bool = False  # its request's token count has been seen
    inherited: bool = False
    hidden_tokens: int = 0  # the size of a summary that is encrypted
    results: list[tuple[Json, object]] = field(default_factory=list)  # each with its time

    def count(self, usage: Usage | None) -> None:
        """Give a reply its usage, or None if the session that it was copied from has that."""
        self.usage, self.counted, self.inherited = usage, True, usage is None


def _recognises(record: Json) -> bool:
    return record.get("type") in _KINDS and isinstance(record.get("payload"), dict)


def _prepared(record: Json) -> Json:
    """A line without the copies of messages that events and compactions hold."""
    kind, payload = record.get("type"), record.get("payload")
    if not _recognises(record) or (kind == "event_msg" and kind_of(payload) not in _EVENTS):
        return {"type": None, "payload": {}, "ordinal": record.get("ordinal")}
    if kind != "compacted":
        return record
    kept = as_list(record["payload"].get("replacement_history"))
    encrypted = (str(each.get("encrypted_content") or "") for each in kept if kind_of(each))
    hidden = sum(map(len, encrypted)) * 3 // 16  # base64 holds 3 bytes in 4, and a token is 4
    return record | {"payload": record["payload"] | {"replacement_history": None, "size": hidden}}


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    """One record a session, with the token counts that it only copied from its parent."""
    files: dict[str, list[Json]] = {}
    for record in records:
        files.setdefault(record.file, []).append(record.value)
    counts: set[str] = set()
    sessions: set[str] = set()
    files = dict(sorted(files.items(), key=lambda item: str(_meta(item[1]).get("timestamp"))))
    parents = {str(_meta(v).get("id") or k): _parent(_meta(v)) for k, v in files.items()}
    for file, (lines, retracted) in _histories(files, notes).items():
        meta = _meta(lines)
        has_parent = first_of(
            meta, "forked_from_id", "parent_thread_id", "history_base"
        ) or _is_sub_agent(meta)
        own = {_count_key(info) for line in lines if (info := _token_info(line))}
        copied = own & counts if has_parent or str(meta.get("id")) in sessions else set()
        counts |= own
        sessions.add(str(meta.get("id") or file))
        if own and copied == own:
            notes.leave_out("sessions that only repeat another")
        else:
            value: Json = {"title": _title(meta), "lines": lines, "copied": copied}
            session = branch(parents, str(meta.get("id") or file))[0]
            value |= {"retracted": retracted, "session": parents[session] or session or None}
            yield Record(value, file=file)


def _histories(
    files: dict[str, list[Json]], notes: Notes
) -> dict[str, tuple[list[Json], list[Json]]]:
    """For each file that no later one replaces: its whole history, and the lines taken back.

    After a fork or a revert, a new file names the start of an earlier one as its `history_base`.
    A revert keeps the session's id, and adds one of the file's own to its name.
    """
    whole: dict[str, list[Json]] = {}  # by the id of the file
    histories: dict[str, tuple[list[Json], list[Json]]] = {}
    newest: dict[object, str] = {}  # by the id of the session
    for file, lines in files.items():
        meta, retracted = _meta(lines), list[Json]()
        if isinstance(base := meta.get("history_base"), dict):
            if not (earlier := whole.get(str(base.get("thread_id")), [])):
                notes.warn("It goes on from a file that was not read. Load the whole folder.", file)
            end = count(base, "end_ordinal_exclusive")
            start = [line for n, line in enumerate(earlier) if (count(line, "ordinal") or n) < end]
            lines = [lines[0], *start, *lines[1:]]
            old, retracted = histories.pop(newest.get(meta.get("id"), file), ([], []))
            kept = set(map(id, start))
            retracted += (line for line in old if id(line) not in kept)
        own_id = re.search(r"_([0-9a-f-]{36})\.", file)
        whole[own_id[1] if own_id else str(meta.get("id"))] = lines
        histories[file], newest[meta.get("id")] = (lines, retracted), file
    return histories


def _parent(meta: Json) -> str | None:
    """The session that started this sub-agent."""
    match meta.get("source"):
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
    return first_of(meta, "parent_thread_id", "forked_from_id") if _is_sub_agent(meta) else None


def _meta(lines: list[Json]) -> Json:
    """The session's own description. Any after the first was copied from its parent."""
    return next((line["payload"] for line in lines if line["type"] == "session_meta"), {})


def _is_sub_agent(meta: Json) -> bool:
    return isinstance(source := meta.get("source"), dict) and "subagent" in source


def _title(meta: Json) -> str:
    # The start of its id is the time, so the end tells sessions apart.
    title = session_title(meta.get("cwd"), meta.get("timestamp"), str(meta.get("id") or "")[-8:])
    return f"{title} sub-agent" if _is_sub_agent(meta) else title


def _token_info(line: Json) -> Json | None:
    info = line["payload"].get("info") if kind_of(line["payload"]) == "token_count" else None
    return info if isinstance(info, dict) else None


def _count_key(info: Json) -> str:
    """What tells one request from another: the running totals, which a repeated event keeps."""
    totals = first_of(info, "total_token_usage", "last_token_usage")
    return str([count(totals, f"{name}_tokens") for name in ("input", "cached_input", "output")])


def _read(record: Json, draft: Draft) -> None:
    meta = _meta(record["lines"])
    instructions = first_of(meta, "base_instructions", "instructions")
    draft.system(text_of(instructions, draft.notes))
    draft.define_tools(meta.get("dynamic_tools"))
    session = _Session(draft, record["copied"], any(map(_token_info, record["lines"])))
    for line in record["lines"]:
        with guard.placed(f"the item of {line.get('timestamp')}"):
            session.take(line)
    session.end_turn()
    session.take_back(record["retracted"])
    last_copied = max((n for n, m in enumerate(session.messages) if m.inherited), default=-1)
    for number, message in enumerate(session.messages):
        draft.inheriting = number <= last_copied and not message.usage
        if message.role == "summary":
            text = text_of(message.blocks, draft.notes)
            draft.summary(text, message.model, message.usage, tokens=message.hidden_tokens)
            continue
        if message.blocks or message.usage:
            model, usage = message.model, message.usage
            add_message(
                draft, message.role, message.blocks, at=message.at, model=model, usage=usage
            )
        for result, at in message.results:
            add_message(draft, "tool", [result], at=at)
    draft.about.update(session_key=record["session"], sub_agent=_is_sub_agent(meta))


class _Session:
    """Sorts a file's items into messages, and gives each reply its token count.

    Versions differ in whether a count comes before its reply's items, after them or after the
    results of its calls. In all of them there is one new count between two replies.
    """

    def __init__(self, draft: Draft, copied: set[str], has_counts: bool) -> None:
        self.messages: list[_Message] = []
        self._draft = draft
        self._copied = copied
        self._has_counts = has_counts
        self._model: object = None
        self._totals: Json = {}
        self._last_key = ""
        self._reply: _Message | None = None  # the one that further items belong to
        self._early: list[Usage | None] = []  # a count that has come before its reply

    def take(self, line: Json) -> None:
        kind, payload, at = line["type"], line["payload"], line.get("timestamp")
        if kind == "response_item":
            self._item(payload, at)
        elif info := _token_info(line):
            self._count(info)
        elif kind == "compacted":
            self._compacted(str(payload.get("message") or ""), payload["size"])
        elif kind_of(payload) == "thread_rolled_back":
            self._roll_back(count(payload, "num_turns"))
        else:
            self._model = payload.get("model") or self._model
            self._draft.notes.leave_out(_OTHER_LINES)

    def end_turn(self) -> None:
        self._reply = None
        if self._early:
            self._draft.side_request(self._model, self._early.pop())

    def take_back(self, lines: list[Json]) -> None:
        """Record the requests among lines that a revert has removed."""
        counts = {_count_key(info): info for line in lines if (info := _token_info(line))}
        for info in counts.values():
            self._draft.side_request(self._model, usage_of(info.get("last_token_usage")))
        self._draft.notes.leave_out(_REWOUND, sum(n["type"] == "response_item" for n in lines))

    def _item(self, item: Json, at: object) -> None:
        kind, role = kind_of(item), item.get("role")
        if kind.endswith("_output"):
            if not self.messages:
                self.messages.append(_Message("assistant", [], at))
            output = first_of(item, "output", "tools")
            self.messages[-1].results.append((item | {"type": "call_output", "output": output}, at))
        elif role == "assistant" or kind == "reasoning" or is_call(item):
            blocks = item["content"] if role else [item]
            self._open_reply(is_call(item), at).blocks += as_list(blocks)
        elif role in ("developer", "system"):
            self._draft.say("system", text_of(item["content"], self._draft.notes))
        elif role == "user" or kind == "agent_message":
            self._user_message(item["content"], at)
        elif kind in _OTHER_ITEMS:
            self._draft.notes.leave_out(_OTHER_LINES)
        else:
            guard.unknown_part(item, self._draft.notes)

    def _open_reply(self, for_call: bool, at: object) -> _Message:
        reply = self._reply
        # Some versions write parallel calls in turn with their results.
        if reply is None or (reply.results and not (for_call and self._has_counts)):
            reply = self._reply = _Message("assistant", [], at, self._model)
            self.messages.append(reply)
            if self._early:
                reply.count(self._early.pop())
        return reply

    def _user_message(self, content: Any, at: object) -> None:
        typed = []
        for block in as_list(content):
            text = str(block.get("text") if isinstance(block, dict) else block)
            if _INSTRUCTIONS.match(text):
                self._draft.say("system", text)
            elif _INJECTED.match(text):
                self._draft.notes.leave_out(_OTHER_LINES)
            else:
                typed.append(block)
        if typed:
            self.end_turn()
            self.messages.append(_Message("user", typed, at))

    def _count(self, info: Json) -> None:
        key, totals = _count_key(info), info.get("total_token_usage") or {}
        added = {name: count(totals, name) - count(self._totals, name) for name in totals}
        usage = usage_of(info.get("last_token_usage") or added)
        if key == self._last_key or not usage:
            return
        self._last_key, self._totals = key, totals
        usage = None if key in self._copied else usage
        reply = self._reply
        self.end_turn()
        if reply and not reply.counted:
            reply.count(usage)
        else:
            self._early.append(usage)

    def _compacted(self, summary: str, hidden_tokens: int) -> None:
        """Note a compaction. If the last reply was the summary being written, it is no turn."""
        self.end_turn()
        written = _Message("summary", [summary], None, hidden_tokens=hidden_tokens)
        if self.messages and (last := self.messages[-1]).role == "assistant":
            text = text_of(last.blocks, Notes(strict=False)).strip()
            if text and not last.results and summary.rstrip().endswith(text):
                written.model, written.usage = last.model, self.messages.pop().usage
        self.messages.append(written)

    def _roll_back(self, user_turns: int) -> None:
        self.end_turn()
        while user_turns and self.messages:
            message = self.messages.pop()
            user_turns -= message.role == "user"
            self._draft.side_request(message.model, message.usage)
            self._draft.notes.leave_out(_REWOUND, 1 + len(message.results))


FORMAT = Format("Codex log", _recognises, _read, _gather, "session", "codex", prepare=_prepared)
