"""What `opencode export` writes: a session's messages, each with its parts."""

from collections.abc import Iterator

from memdash.conversation.receipt import Notes
from memdash.core import Usage
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, objects
from memdash.importers.formats.usage import count, with_cache_inside

_EVENTS = ("step-start", "snapshot", "patch", "agent", "retry", "compaction")


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    info = record.get("info") or {}
    draft.rename(info.get("title"))
    session = str(info.get("parentID") or info.get("id") or "") or None
    draft.about.update(session_key=session, sub_agent=bool(info.get("parentID")))
    return (each for whole in objects(record["messages"]) for each in _steps(whole, draft.notes))


def _steps(message: Json, notes: Notes) -> Iterator[Json]:
    """A message for each request: a reply may hold several, each closed by a "step-finish"."""
    info = message["info"]
    about = {
        "role": "summary" if info.get("summary") is True else info["role"],
        "at": (info.get("time") or {}).get("created"),
        "model": info.get("modelID"),
    }
    blocks: list[Json] = []
    usage = _usage(info.get("tokens"))  # repeats that of its last step
    for part in objects(message["parts"], "part"):
        if part["type"] == "step-finish":
            yield about | {"content": blocks, "usage": _usage(part.get("tokens"))}
            blocks, usage = [], None
        elif part["type"] in _EVENTS or part.get("ignored") or part.get("synthetic"):
            notes.leave_out("events, snapshots and injected text")
        else:
            blocks.append(_block(part))
    if blocks or usage:
        yield about | {"content": blocks, "usage": usage}


def _block(part: Json) -> Json:
    if part["type"] == "subtask":
        return {"type": "text", "text": part["prompt"]}
    if part["type"] != "tool":
        return part
    state = part["state"]
    call = {"type": "tool_use", "name": part["tool"], "id": part.get("callID")}
    return call | {"input": state.get("input"), "output": state.get("output", state.get("error"))}


def _usage(tokens: Json | None) -> Usage | None:
    """Cached tokens are beside the input. The total shows if reasoning is beside the output."""
    read, written = (count((tokens or {}).get("cache"), key) for key in ("read", "write"))
    prompt, output = count(tokens, "input") + read + written, count(tokens, "output")
    if count(tokens, "total") != prompt + output:
        output += count(tokens, "reasoning")
    return with_cache_inside(prompt, read, written, output)


FORMAT = Format(
    "OpenCode session",
    lambda m: {"info", "parts"} <= m.keys(),
    _read,
    writer="opencode",
    lists=("messages",),
)
