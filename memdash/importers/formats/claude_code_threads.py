"""Which lines of Claude Code's logs make one conversation, and which of them were taken back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.formats.branches import branch
from memdash.importers.formats.content import kind_of
from memdash.importers.formats.interface import Json, as_list, first_of, session_title
from memdash.importers.formats.messages import PLACE
from memdash.importers.syntax.members import NO_CONVERSATION
from memdash.importers.syntax.record import Record

RELAYED = "@relayed"  # on a sub-agent's line in its parent's file: the sub-agent's prompt

_REPEATS = "lines that repeat earlier ones, as in a resumed session"
_LOCAL = re.compile(r"<(?:command-name|bash-input)>")


@dataclass(eq=False)
class _Thread:
    file: str
    agent: str  # a sub-agent's id; empty for the main agent
    lines: list[Json] = field(default_factory=list)
    copied: set[str] = field(default_factory=set)  # replies that another thread has recorded
    sessions: dict[str, None] = field(default_factory=dict)  # the ids on its lines, oldest first


def blocks_of(line: Json) -> list[Any]:
    return as_list(line["message"].get("content"))


def has_results(line: Json) -> bool:
    return any(kind_of(block) == "tool_result" for block in blocks_of(line))


def starts_with(line: Json, pattern: re.Pattern[str]) -> bool:
    match "message" in line and blocks_of(line):
        case [str(text)] | [{"text": str(text)}]:
            return bool(pattern.match(text))
    return False


def reply_id(line: Json) -> str | None:
    """What the lines of one reply share; None for any other line."""
    if line.get("type") != "assistant" or "message" not in line:
        return None
    found = line["message"].get("id") or first_of(line, "requestId", "uuid")
    return f"{found} {line.get('requestId')}" if found else None


def gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    """One record for each session and each sub-agent, from the lines of any number of files."""
    threads: dict[tuple[str, str], _Thread] = {}
    agents: dict[tuple[str, str], str] = {}  # by file and line
    files = set()
    for record in records:
        line = record.value
        files.add(record.file)
        uuid = str(line.get("uuid") or "")
        if (record.file, uuid) in agents:
            notes.leave_out(_REPEATS)
        elif uuid or "message" in line:
            agent = str(first_of(line, "agentId", "parent_tool_use_id") or "")
            if line.get("isSidechain") and not agent:
                # Early versions wrote sub-agents into the main file, each as a chain of its own.
                agent = agents.get((record.file, str(line.get("parentUuid")))) or uuid
            if uuid:
                agents[record.file, uuid] = agent
            thread = threads.setdefault((record.file, agent), _Thread(record.file, agent))
            thread.lines.append(line | {PLACE: record.place})
            thread.sessions[str(first_of(line, "sessionId", "session_id") or record.file)] = None
    spoken = [each for each in threads.values() if any("message" in line for line in each.lines)]
    if files == {""} and not spoken:
        yield Record(MemdashError("this log holds only summaries and notices. Load its folder."))
    else:
        notes.leave_out(NO_CONVERSATION, len(files - {thread.file for thread in spoken}))
    kept = _without_repeats(_without_relayed(spoken, notes), notes)
    # A resumed session has several ids, and its sub-agents may name any. A fork keeps its own.
    mains = [[*each.sessions] for each in kept if not each.agent]
    keys = {each: ids[-1] for ids in mains for each in ids} | {ids[-1]: ids[-1] for ids in mains}
    for thread in kept:
        *_, session = thread.sessions
        value: Json = {"title": _title(thread), "lines": thread.lines, "copied": thread.copied}
        value |= {"session": keys.get(session, session) or None, "sub_agent": bool(thread.agent)}
        yield Record(value, file=thread.file)


def _without_relayed(threads: list[_Thread], notes: Notes) -> list[_Thread]:
    """A parent's file relays part of what each sub-agent does. Its own file, if read, has all."""
    in_full = {each.agent for each in threads if RELAYED not in each.lines[0]}
    repeats = [each for each in threads if RELAYED in each.lines[0] and each.agent in in_full]
    notes.leave_out(_REPEATS, sum(len(each.lines) for each in repeats))
    return [each for each in threads if each not in repeats]


def _without_repeats(threads: list[_Thread], notes: Notes) -> list[_Thread]:
    """A resumed session starts with a copy of the earlier one: join the two. Where both went on
    after the copy, each is a conversation, and the first keeps the usage of what they share."""
    owners: dict[str, _Thread] = {}
    joined = set()
    for thread in sorted(threads, key=_age):
        replies = [reply for line in thread.lines if (reply := reply_id(line))]
        thread.copied = {reply for reply in replies if reply in owners}
        if shared := [reply for reply in replies if reply in thread.copied]:
            earlier = owners[shared[-1]]
            is_all_known = len(shared) == len(replies)
            if earlier.agent == thread.agent and _last_reply(earlier) == shared[-1]:
                _continue(earlier, thread, notes)
                joined.add(thread)
                thread = earlier
            elif is_all_known:
                notes.leave_out(_REPEATS, len(thread.lines))
                joined.add(thread)
        for reply in replies:
            owners.setdefault(reply, thread)
    return [thread for thread in threads if thread not in joined]


def _age(thread: _Thread) -> tuple[bool, str]:
    replies = (line for line in thread.lines if reply_id(line))
    return bool(thread.agent), max((str(line.get("timestamp")) for line in replies), default="")


def _last_reply(thread: _Thread) -> str | None:
    replies = (line for line in reversed(thread.lines) if reply_id(line))
    real = (line for line in replies if line["message"].get("model") != "<synthetic>")
    return next(map(reply_id, real), None)


def _continue(earlier: _Thread, later: _Thread, notes: Notes) -> None:
    """Replace what follows the last reply that two threads share with the later one's lines."""
    last = _last_reply(earlier)
    end, start = (
        max(n for n, line in enumerate(each.lines, 1) if reply_id(line) == last)
        for each in (earlier, later)
    )
    notes.leave_out(_REPEATS, start)
    earlier.sessions |= later.sessions
    if later.lines[start:]:
        earlier.lines[end:] = later.lines[start:]
    earlier.copied |= later.copied.difference(map(reply_id, earlier.lines[:end]))


def _title(thread: _Thread) -> str:
    line = next(line for line in thread.lines if "message" in line)
    session = first_of(line, "sessionId", "session_id")
    title = session_title(line.get("cwd"), line.get("timestamp"), session)
    return f"{title} sub-agent {thread.agent[-8:]}" if thread.agent else title


def rewound(lines: list[Json]) -> set[str]:
    """The uuids of the lines that a rewind took back: each prompt that is not on the path of
    parents from the last message, and all that follows from it.

    Other lines off that path stay: the results of parallel calls hang off it, and the links of
    real logs are often broken.
    """
    parents: dict[str, str | None] = {}
    previous = last_message = None
    linked = [line for line in lines if isinstance(line.get("uuid"), str)]
    notices = {line["uuid"] for line in linked if line.get("isMeta")}
    for line in linked:
        parent = str(first_of(line, "parentUuid", "logicalParentUuid"))
        # Only an earlier line counts as a parent, so the links can form no loop. Some versions
        # hang every local command off the session's first notice, and that is no rewind.
        is_sound = parent in parents and not (parent in notices and starts_with(line, _LOCAL))
        parents.setdefault(line["uuid"], parent if is_sound else previous)
        previous = line["uuid"]
        last_message = previous if "message" in line else last_message
    on_path = set(branch(parents, last_message))
    abandoned: set[str] = set()
    for line in linked:
        is_typed = line.get("type") == "user" and "message" in line and not line.get("isMeta")
        is_taken_back = parents[line["uuid"]] in abandoned or (is_typed and not has_results(line))
        if is_taken_back and line["uuid"] not in on_path:
            abandoned.add(line["uuid"])
    return abandoned
