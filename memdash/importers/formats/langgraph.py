"""LangGraph's state history: snapshots of a thread, each holding all its messages so far."""

from collections.abc import Iterator

from memdash.importers.draft import Draft
from memdash.importers.formats import langchain
from memdash.importers.formats.branches import branch
from memdash.importers.formats.interface import Format, Json, first_of, gather_messages, objects

_SNAPSHOT_FIELDS = ("values", "next", "config", "metadata", "created_at", "parent_config")


def snapshot_of(items: list[object]) -> Json | None:
    """A StateSnapshot is a named tuple, which `json.dump` writes as a list."""
    match items:
        case [dict(), list(), {"configurable": _}, *_]:
            return dict(zip(_SNAPSHOT_FIELDS, items, strict=False))
    return None


def _state(record: Json) -> Json:
    state = first_of(record, "values", "channel_values")
    return state if isinstance(state, dict) else {}


def _thread(snapshot: Json) -> object:
    return _address(snapshot).get("thread_id") or snapshot.get("thread_id")


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    snapshots = sorted(record["snapshots"], key=_age)
    by_id = {key: each for each in snapshots if (key := _address(each).get("checkpoint_id"))}
    parents = {key: _address(each, "parent_").get("checkpoint_id") for key, each in by_id.items()}
    # After time travel the history holds abandoned forks too: follow the newest one's parents.
    line = [by_id[key] for key in branch(parents, _address(snapshots[-1]).get("checkpoint_id"))]
    # Earlier snapshots hold the messages that the agent has since trimmed from its state.
    messages: dict[object, Json] = {}
    for snapshot in line if len(line) > 1 else snapshots:
        for position, message in enumerate(objects(_state(snapshot).get("messages"))):
            fields = first_of(message, "kwargs", "data") or message
            messages[fields.get("id") or position] = message
    total = sum(len(_state(snapshot).get("messages") or []) for snapshot in snapshots)
    draft.notes.leave_out("messages repeated in other snapshots or forks", total - len(messages))
    draft.about["trimmed"] = len(messages) > len(_state(snapshots[-1]).get("messages") or [])
    return map(langchain.as_message, messages.values())


def _age(snapshot: Json) -> tuple[str, int, int]:
    step = (snapshot.get("metadata") or {}).get("step") or 0
    return snapshot.get("created_at") or "", int(step), len(_state(snapshot).get("messages") or [])


def _address(snapshot: Json, whose: str = "") -> Json:
    """The library names a checkpoint in a "config", and its server's SDK in a "checkpoint"."""
    config = (snapshot.get(f"{whose}config") or {}).get("configurable")
    return config or snapshot.get(f"{whose}checkpoint") or {}


FORMAT = Format(
    "LangGraph state",
    lambda record: "messages" in _state(record),
    _read,
    gather_messages("snapshots", thread_of=_thread),
    writer="langchain",
)
