"""A growing list of messages as turns, read by the importers' code and checked for changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from itertools import takewhile
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError, Turn
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats.content import is_call, is_result, kind_of
from memdash.importers.formats.messages import add_messages
from memdash.library.live.forms import MARKS, Form, Json, api_of, blocks_of, has_thinking


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """What is sent or left out as one: a message, or the items of one Responses reply."""

    items: list[Any]  # the caller's own
    role: str | None
    turns: Sequence[Turn]  # none for a system message, or an image alone
    digest: int  # of all that it says, cache breakpoints aside
    chain: int  # the same, with every entry before it
    has_thinking: bool
    marks: list[Json]  # the caller's own cache breakpoints
    before: tuple[int, int, int]  # how many items, turns and containers the earlier entries have


class History:
    def __init__(self, form: Form) -> None:
        self.entries: list[Entry] = []
        self.entry_of: list[int] = []  # for each turn
        self.api = form.api
        self.settled = 0  # how many entries still stand as they did when its reader set this
        self._form, self._draft = form, Draft("agent", Notes(strict=False))
        self.turns = self._draft.entries
        self._items: list[Any] = []
        # Every list and dict within the items, and a shallow copy of each. One comparison of the
        # two finds a change in place, with no Python code run for a message that is as it was.
        self._containers: list[Any] = []
        self._copies: list[Any] = []

    @property
    def system(self) -> str | None:
        return self._draft.scenario().system

    def read(self, items: list[Any]) -> None:
        """Takes the whole history, and reads what is new or changed."""
        goes_on = _equal(items[: len(self._items)], self._items)
        if not (goes_on and _equal(self._containers, self._copies)):
            self._keep(self._unchanged(items))
        if len(items) > len(self._items) and self.entries and self.entries[-1].role == "assistant":
            self._keep(len(self.entries) - 1)  # the new items may belong to that reply
        known = len(self._items)
        messages = [self._plain(item, at) for at, item in enumerate(items[known:], known + 1)]
        for start, end in _groups(messages):
            self._add(items[known + start : known + end], messages[start:end])

    def _plain(self, item: Any, number: int) -> Json:
        message = self._form.plain(item)
        if not (isinstance(message, dict) and (message.get("role") or "type" in message)):
            raise MemdashError(
                f'Message {number} of the history has no "role" or "type". Pass the list that you '
                "would send to OpenAI or Anthropic."
            )
        return message

    def _add(self, items: list[Any], messages: list[Json]) -> None:
        before = len(self._items), len(self.turns), len(self._containers)
        try:
            add_messages(self._draft, messages)
        except MemdashError as error:
            del self.turns[before[1] :]
            problem = str(error).removeprefix("message 1: ")
            raise MemdashError(f"Message {before[0] + 1} of the history: {problem}") from None
        turns, digest = self.turns[before[1] :], hash(_frozen(messages))
        chain = hash((self.entries[-1].chain if self.entries else 0, digest))
        marks = [
            b[name] for m in messages for b in (m, *blocks_of(m)) for name in MARKS if b.get(name)
        ]
        thinks = any(map(has_thinking, messages))
        self.entry_of += [len(self.entries)] * len(turns)
        self.entries.append(
            Entry(items, _role(messages[0]), turns, digest, chain, thinks, marks, before)
        )
        self.api = self.api or api_of(messages[0])
        self._items += items
        for container in _containers(items):
            if container is not items:
                self._containers.append(container)
                self._copies.append(container.copy())

    def _unchanged(self, items: list[Any]) -> int:
        def stands(bounds: tuple[Sequence[int], Sequence[int]]) -> bool:
            (item, _, container), (item_end, _, container_end) = bounds
            return _equal(items[item:item_end], self._items[item:item_end]) and _equal(
                self._containers[container:container_end], self._copies[container:container_end]
            )

        starts = [entry.before for entry in self.entries]
        ends = [*starts[1:], (len(self._items), 0, len(self._containers))]
        return len(list(takewhile(stands, zip(starts, ends, strict=False))))

    def _keep(self, entries: int) -> None:
        if entries < len(self.entries):
            items, turns, containers = self.entries[entries].before
            self.settled = min(self.settled, entries)
            del self.entries[entries:], self._items[items:]
            del self.turns[turns:], self.entry_of[turns:]
            del self._containers[containers:], self._copies[containers:]
            self.api = self.api if entries else self._form.api


def _role(message: Json) -> str | None:
    if is_result(message):
        return "tool"
    is_reply = is_call(message) or kind_of(message) == "reasoning"
    return role_of(message.get("role")) or ("assistant" if is_reply else None)


def _groups(messages: Sequence[Json]) -> Iterator[tuple[int, int]]:
    """Where each entry starts and ends. A reasoning item and those after it need each other."""
    start = 0
    for end in range(1, len(messages) + 1):
        group, following = messages[start:end], messages[end : end + 1]
        is_reply = following and _role(group[0]) == _role(following[0]) == "assistant"
        if not is_reply or all("role" in each for each in (*group, *following)):
            yield start, end
            start = end


def _containers(value: Any) -> Iterator[Any]:
    if hasattr(value, "model_dump") or is_dataclass(value):
        value = getattr(value, "__dict__", None)
    if isinstance(value, dict | list):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            if not isinstance(each, str | None):
                yield from _containers(each)


def _frozen(value: Any) -> Any:
    """The value in a form that can be hashed. A text equals a list of that one text block."""
    if isinstance(value, dict):
        fields = {key: each for key, each in value.items() if key not in MARKS}
        if fields.keys() == {"type", "text"}:
            return _frozen(fields["text"])
        return frozenset((key, _frozen(each)) for key, each in fields.items())
    if isinstance(value, list):
        return _frozen(value[0]) if len(value) == 1 else tuple(map(_frozen, value))
    return value if isinstance(value, str | bytes) else repr(value)


def _equal(first: list[Any], second: list[Any]) -> bool:
    try:
        return first == second
    except ValueError:  # a tool's artifact may be an array, which has no one truth value
        return False
