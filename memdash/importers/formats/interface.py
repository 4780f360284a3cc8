"""What a format provides, and the usual ways to sort records into conversations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, Literal

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft
from memdash.importers.syntax.record import Record

Json = dict[str, Any]
Gather = Callable[[Iterable[Record], Notes], Iterable[Record]]

THREAD_KEYS = ("conversation_id", "thread_id", "chat_id", "session_id")
# What a format's reader raises where an export is not in the shape that it should be.
WRONG_SHAPE = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Json], bool]  # asked of a file's first records
    # Gives a conversation's messages (see messages.py), or else a whole Scenario. It may also fill
    # the draft, which is named after the record's title or else its file. It may trust the shape:
    # where that is wrong, the loader reports this conversation and goes on to the next.
    read: Callable[[Json, Draft], Iterable[Json] | Scenario | None]
    gather: Gather | None = None  # from a file's objects to one record a conversation
    # Which files are gathered together: each alone, those that share a session's id, or all.
    pooled: Literal["file", "session", "all"] = "file"
    writer: str | None = None  # the `written_by` of its conversations
    # Applied to each record as it is read: to unwrap it, to split it into several, or to drop
    # what need not be held in memory. It must accept a record of any shape.
    prepare: Callable[[Json], Json | list[Any]] | None = None
    # For a format of plain lists of messages: the fields that may hold a conversation's list.
    # `recognises` is then asked of each message too, and loose ones are gathered under the first.
    lists: tuple[str, ...] = ()

    def claims(self, record: Json) -> bool:
        return self.recognises(record) or bool(
            self.lists and holds(record, self.recognises, *self.lists)
        )


def first_of(record: Json, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key)), None)


def as_list(value: Any) -> list[Any]:
    """The value if it is a list, and else a list of that one value."""
    return value if isinstance(value, list) else [value]


def title_of(record: Json) -> Any:
    return first_of(record, "title", "name", *THREAD_KEYS, "id")


def session_title(folder: object, time: object, session: object) -> str:
    """A coding session's name, such as "billing 2026-03-02 5f2a91c0": its project, day and id."""
    project = PureWindowsPath(str(folder or "")).name  # knows both kinds of slash
    return " ".join(filter(None, (project, str(time or "")[:10], str(session or "")[:8])))


def holds(record: Json, is_message: Callable[[Json], bool], *keys: str) -> bool:
    """Whether a record is a message, or has a list of them under one of the keys."""
    messages = first_of(record, *keys)
    candidates = messages if isinstance(messages, list) else [record]
    return any(isinstance(each, dict) and is_message(each) for each in candidates)


def thread_of(record: Json) -> object:
    return first_of(record, *THREAD_KEYS)


def gather_messages(*keys: str, thread_of: Callable[[Json], object] = thread_of) -> Gather:
    """For files whose records are whole conversations, with a list under one of the keys, or
    loose messages, which make one conversation for each thread id."""

    def gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
        threads: dict[str, list[Json]] = {}
        for record in records:
            value = record.value
            if not any(key in value for key in keys):
                thread = str(thread_of(value) or "")
                threads.setdefault(thread, []).append(value)
            else:
                yield record
        for thread, messages in threads.items():
            yield Record({"title": thread, keys[0]: messages})

    return gather


def objects(items: Any, what: str = "message") -> list[Json]:
    """A list of messages, or an error that says which one is not."""
    if not isinstance(items, list | None):
        raise MemdashError(f"its {what}s are not a list. Export it again.")
    for number, item in enumerate(items or [], 1):
        if not isinstance(item, dict):
            raise MemdashError(f"{what} {number} is not an object. Correct or remove it.")
    return items or []
