"""Codex's rollout files: the items that the model saw, among events that repeat them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.importers.draft import Draft
from memdash.importers.formats import guard
from memdash.importers.formats.branches import branch
from memdash.importers.formats.content import is_call, kind_of, text_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, session_title
from memdash.importers.formats.messages import INHERITED, LEFT_OUT, PLACE, REWOUND, SIZES
from memdash.importers.formats.usage import count, usage_of
from memdash.importers.syntax.record import Record

_KINDS = ("session_meta", "response_item", "turn_context", "event_msg", "compacted")
_COPIED: Json = {}  # in place of a reply's usage, which the session that it came from has
_EVENTS = ("token_count", "thread_rolled_back")
_OTHER_LINES = "events, settings and injected context"
_OTHER_ITEMS = ("ghost_snapshot", "compaction", "compaction_summary", "context_compaction")
# Codex sends these with the role "user".
_INSTRUCTIONS = re.compile(r"\s*(?:# AGENTS\.md instructions|<user_instructions>)")
_INJECTED = re.compile(
    r"\s*<(?:environment_context|turn_aborted|skill|recommended_plugins|/?image)[\s>]"
)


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


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    meta = _meta(record["lines"])
    draft.system(text_of(first_of(meta, "base_instructions", "instructions"), draft.notes))
    draft.define_tools(meta.get("dynamic_tools"))
    draft.about.update(session_key=record["session"], sub_agent=_is_sub_agent(meta))
    session = _Session(draft, record["copied"], any(map(_token_info, record["lines"])))
    for line in record["lines"]:
        session.take(line)
    session.end_turn()
    session.take_back(record["retracted"])
    messages = session.messages
    last_copied = max((n for n, m in enumerate(messages) if m.get("usage") is _COPIED), default=-1)
    is_inherited = False
    for number, message in enumerate(messages):
        if message["role"] != "tool":  # a result goes with its call
            is_inherited = number <= last_copied and not message.get("usage")
        yield message | {INHERITED: is_inherited}


class _Session:
    """Sorts a file's items into messages, and gives each reply its token count.

    Versions differ in whether a count comes before its reply's items, after them or after the
    results of its calls. In all of them there is one new count between two replies.
    """

    def __init__(self, draft: Draft, copied: set[str], has_counts: bool) -> None:
        self.messages: list[Json] = []
        self._draft = draft
        self._copied = copied
        self._has_counts = has_counts
        self._model: object = None
        self._totals: Json = {}
        self._last_key = ""
        self._reply: Json | None = None  # the one that further items belong to
        self._early: list[Json] = []  # a count that has come before its reply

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
            self._draft.side_request(self._model, usage_of(self._early.pop()))

    def take_back(self, lines: list[Json]) -> None:
        """Record the requests among lines that a revert has removed."""
        counts = {_count_key(info): info for line in lines if (info := _token_info(line))}
        for info in counts.values():
            self._draft.side_request(self._model, usage_of(info.get("last_token_usage")))
        self._draft.notes.leave_out(REWOUND, sum(n["type"] == "response_item" for n in lines))

    def _item(self, item: Json, at: object) -> None:
        kind, role = kind_of(item), item.get("role")
        about: Json = {"at": at, PLACE: f"the item of {at}"}
        if kind.endswith("_output"):
            result = item | {"type": "call_output", "output": first_of(item, "output", "tools")}
            self.messages.append(about | {"role": "tool", "content": [result]})
        elif role == "assistant" or kind == "reasoning" or is_call(item):
            blocks = item["content"] if role else [item]
            self._open_reply(is_call(item), about)["content"] += as_list(blocks)
        elif role in ("developer", "system"):
            self._draft.say("system", text_of(item["content"], self._draft.notes))
        elif role == "user" or kind == "agent_message":
            self._user_message(item["content"], about)
        elif kind in _OTHER_ITEMS:
            self._draft.notes.leave_out(_OTHER_LINES)
        else:
            with guard.placed(about[PLACE]):
                guard.unknown_part(item, self._draft.notes)

    def _open_reply(self, for_call: bool, about: Json) -> Json:
        # Some versions write parallel calls in turn with their results.
        if self._reply and (self._reply is self.messages[-1] or (for_call and self._has_counts)):
            return self._reply
        self._reply = about | {"role": "assistant", "content": [], "model": self._model}
        self.messages.append(self._reply)
        if self._early:
            self._reply["usage"] = self._early.pop()
        return self._reply

    def _user_message(self, content: Any, about: Json) -> None:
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
            self.messages.append(about | {"role": "user", "content": typed})

    def _count(self, info: Json) -> None:
        key, totals = _count_key(info), info.get("total_token_usage") or {}
        added = {name: count(totals, name) - count(self._totals, name) for name in totals}
        counts = info.get("last_token_usage") or added
        if key == self._last_key or not usage_of(counts):
            return
        self._last_key, self._totals, reply = key, totals, self._reply
        counts = _COPIED if key in self._copied else counts
        self.end_turn()
        if reply and "usage" not in reply:
            reply["usage"] = counts
        else:
            self._early.append(counts)

    def _compacted(self, summary: str, hidden_tokens: int) -> None:
        """Note a compaction. If the last reply was the summary being written, it is no turn."""
        self.end_turn()
        written = {"role": "summary", "content": summary, SIZES: {"tokens": hidden_tokens}}
        if self.messages and self.messages[-1]["role"] == "assistant":
            text = text_of(self.messages[-1]["content"], Notes(strict=False)).strip()
            if text and summary.rstrip().endswith(text):
                written = self.messages.pop() | written
        self.messages.append(written)

    def _roll_back(self, user_turns: int) -> None:
        self.end_turn()
        for message in reversed(self.messages):
            if user_turns and LEFT_OUT not in message:
                user_turns -= message["role"] == "user"
                message[LEFT_OUT] = REWOUND


FORMAT = Format("Codex log", _recognises, _read, _gather, "session", "codex", prepare=_prepared)
