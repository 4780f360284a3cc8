"""One browser's work, as one of its tabs sees it.

A tab reads from its own copy until it calls `refresh`, so a click acts on what was on the screen.
A write goes to disk at once, merged with whatever other tabs have written meanwhile.
"""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from hashlib import sha256
from pathlib import Path

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import quoted
from memdash.core import MemdashError, Turn
from memdash.store.outline import Outline, assembled, merged, merged_members, outline_of
from memdash.store.records import from_json, to_json
from memdash.store.workspace_file import Changes, Item, Rows, Step, open_workspaces, rows_of

SHARED = "shared/"  # leads the names of values that are lists to which every tab may add

_CONVERSATION, _SHELF, _VALUE = "conversation/", "shelf/", "value/"
_SHARED = _VALUE + SHARED
_UNKNOWN = "?"  # the revision of a copy that may lack other tabs' changes
_Turns = tuple[Turn, ...]
_Outlines = tuple[Outline, ...]


@dataclass
class Transaction:
    changes: Changes
    step: int | None = None  # afterwards: what `undo` takes, if anything was changed


class _Open(threading.local):
    """Streamlit starts a tab's next run before the last has stopped, each in its own thread."""

    transaction: Transaction | None = None


class Workspace:
    """The work that `secret` opens in the file at `path`. With no path, it is kept in memory."""

    def __init__(self, path: Path | None, secret: str) -> None:
        self.path = path
        self.writes = 0  # by this tab
        self._database, self._secret = open_workspaces(path), secret
        self._lock, self._open = threading.RLock(), _Open()
        self._revision: str | None = _UNKNOWN
        self._items: dict[str, Item] = {}
        self._turns: dict[str, _Turns] = {}
        self._read: dict[Item, tuple[tuple[Outline, Scenario], ...]] = {}
        with rows_of(self._database, secret, write=True) as rows:
            self.expired_after: date | None = rows.visit()
        self.refresh()

    @property
    def owner(self) -> str:
        """Stands for this workspace in other stores, and does not open it."""
        return sha256(f"owner {self._secret}".encode()).hexdigest()

    def refresh(self) -> bool:
        """Take in what other tabs have written. Returns whether their conversations differ."""
        with self._lock, rows_of(self._database, self._secret) as rows:
            if (revision := rows.revision()) == self._revision:
                return False
            before, items = self._items, rows.items()
            for digest, text in rows.turns(known=self._turns).items():
                self._turns[digest] = from_json(_Turns, text)
            cited = {digest for item in items.values() for digest in item.cites}
            self._turns = {digest: self._turns[digest] for digest in cited}
            self._read = {item: self._contents(item) for item in items.values() if item.cites}
            self._items, self._revision = items, revision
            return _common(items) != _common(before)

    def conversations(self) -> dict[str, Scenario]:
        """By name, oldest first."""
        return {scenario.name: scenario for _, scenario in self._conversations()}

    def origins(self) -> dict[str, Scenario]:
        """The conversations as they are now, by the digest that each was brought in with."""
        return {outline.origin: scenario for outline, scenario in self._conversations()}

    def add(self, scenario: Scenario, origin: str) -> None:
        """Keep a conversation under a name that is free."""
        outline = replace(self._outline(scenario), origin=origin, position=time.time_ns())
        self._change(_CONVERSATION + scenario.name, _item(outline))

    def edit(self, base: Scenario, scenario: Scenario, current: Scenario) -> bool:
        """Applies to `current` the changes that lead from `base` to `scenario`, and stores it.

        Returns false, and stores nothing, unless all three have the same turns.
        """
        key = _CONVERSATION + current.name
        if held := self._item(key):
            outline = self._contents(held)[0][0]
        else:
            outline = replace(
                self._outline(current), origin=current.digest, position=time.time_ns()
            )
        old, new = outline if base is current else self._outline(base), self._outline(scenario)
        if is_same := old.turns == new.turns == outline.turns:
            self._change(key, _item(merged(old, new, outline)), _item(outline))
        return is_same

    def holds(self, name: str) -> bool:
        return self._item(_CONVERSATION + name) is not None

    def remove(self, name: str) -> None:
        self._change(_CONVERSATION + name, None)

    def shelf(self, name: str) -> tuple[Scenario, ...]:
        item = self._item(_SHELF + name)
        return tuple(scenario for _, scenario in self._contents(item)) if item else ()

    def shelve(self, name: str, scenarios: Sequence[Scenario]) -> None:
        if tuple(scenarios) != self.shelf(name):
            self._change(
                _SHELF + name, _item(*map(self._outline, scenarios)) if scenarios else None
            )

    def value(self, name: str) -> str | None:
        item = self._item(_VALUE + name)
        return item.value if item else None

    def values(self, prefix: str) -> dict[str, str]:
        """The values whose names start with `prefix`, by the rest of the name."""
        start, items = _VALUE + prefix, self._current().items()
        return {key[len(start) :]: item.value for key, item in items if key.startswith(start)}

    def set_value(self, name: str, text: str | None) -> None:
        """Keep JSON text under a name, or with None forget it."""
        self._change(_VALUE + name, None if text is None else Item(text))

    @contextmanager
    def transaction(self, done: str | None = None) -> Iterator[Transaction]:
        """Write the block's changes together or not at all. With `done`, they can be undone."""
        if outer := self._open.transaction:
            yield outer
            return
        self._open.transaction = transaction = Transaction({})
        try:
            with self._lock:
                yield transaction
                if transaction.changes:
                    transaction.step = self._commit(transaction.changes, done)
        finally:
            self._open.transaction = None

    def wait(self) -> None:
        """Return once any write that another thread has begun is over."""
        with self._lock:
            pass

    def steps(self) -> list[Step]:
        """What can be undone, newest first."""
        with rows_of(self._database, self._secret) as rows:
            return rows.steps()

    def undo(self, step: int) -> None:
        """Take back one action, and keep whatever was done since."""
        with self._lock, rows_of(self._database, self._secret, write=True) as rows:
            self.writes += 1
            items = rows.items()
            reverse = {
                key: (after, before)
                for key, (before, after) in rows.take_step(step).items()
                if key.startswith((_CONVERSATION, _SHARED)) or items.get(key) == after
            }
            self._write(rows, reverse)
        self.refresh()

    def size(self) -> int:
        with rows_of(self._database, self._secret) as rows:
            return rows.size()

    def delete(self) -> None:
        """Remove all of it from the file, with no trace."""
        with rows_of(self._database, self._secret, write=True) as rows:
            rows.delete()
        self._database.compact()
        self.refresh()

    def _change(self, key: str, item: Item | None, base: Item | None = None) -> None:
        if item != (held := self._item(key)):
            with self.transaction() as transaction:
                before, _ = transaction.changes.get(key, (held or base, None))
                transaction.changes[key] = before, item

    def _commit(self, changes: Changes, done: str | None) -> int | None:
        self.writes += 1
        with rows_of(self._database, self._secret, write=True) as rows:
            step = self._write(rows, changes, done)
            items = rows.items()
        kept = {key: item for key, item in self._items.items() if key not in changes}
        self._items = kept | {key: items[key] for key in changes if key in items}
        self._revision = _UNKNOWN
        return step

    def _write(self, rows: Rows, changes: Changes, done: str | None = None) -> int | None:
        """Merges the changes with any of other tabs. Returns their step, if they can be undone."""
        items, made = rows.items(), {}
        for key, (base, mine) in changes.items():
            theirs = items.get(key)
            if key.startswith(_CONVERSATION) and theirs not in (None, base, mine):
                mine = _merged_item(base, mine, theirs)
            elif key.startswith(_SHARED) and theirs != base:
                mine = _merged_list(base, mine, theirs)
            if mine != theirs:
                made[key] = theirs, mine
        rows.write(made, lambda digest: _turns_json(self._turns[digest]))
        step = rows.add_step(done, made) if done and made else None
        rows.drop_uncited_turns()
        return step

    def _item(self, key: str) -> Item | None:
        waiting = self._open.transaction
        return (
            waiting.changes[key][1] if waiting and key in waiting.changes else self._items.get(key)
        )

    def _current(self) -> dict[str, Item]:
        waiting = self._open.transaction
        keys = (*self._items, *(waiting.changes if waiting else ()))
        return {key: item for key in keys if (item := self._item(key))}

    def _conversations(self) -> list[tuple[Outline, Scenario]]:
        items = (item for key, item in self._current().items() if key.startswith(_CONVERSATION))
        pairs = (self._contents(item)[0] for item in items)
        return sorted(pairs, key=lambda pair: pair[0].position)

    def _contents(self, item: Item) -> tuple[tuple[Outline, Scenario], ...]:
        if item not in self._read:
            outlines = from_json(_Outlines, item.value)
            self._read[item] = tuple((o, assembled(o, self._turns[o.turns])) for o in outlines)
        return self._read[item]

    def _outline(self, scenario: Scenario) -> Outline:
        digest = sha256(_turns_json(scenario.turns)).hexdigest()
        self._turns[digest] = scenario.turns
        return outline_of(scenario, digest)


def _common(items: dict[str, Item]) -> dict[str, Item]:
    """The items that every tab shows. Other values are only where a new tab starts from."""
    return {k: v for k, v in items.items() if k.startswith((_CONVERSATION, _SHELF, _SHARED))}


def _item(*outlines: Outline) -> Item:
    return Item(to_json(_Outlines, outlines), tuple(outline.turns for outline in outlines))


def _turns_json(turns: _Turns) -> bytes:
    """The same for the same turns, wherever questions stand between them."""
    unnumbered = tuple(replace(turn, number=0) for turn in turns)
    return to_json(_Turns, unnumbered, exclude_defaults=True).encode()


def _merged_list(*versions: Item | None) -> Item:
    lists = (json.loads(item.value if item else "[]") for item in versions)
    members = merged_members(*([to_json(object, each) for each in one] for one in lists))
    return Item(f"[{','.join(members)}]")


def _merged_item(base: Item | None, mine: Item | None, theirs: Item) -> Item:
    (current,) = from_json(_Outlines, theirs.value)
    if mine is None or mine.cites != theirs.cites:
        raise MemdashError(
            f"{quoted(current.head.name)} has changed since, perhaps in another tab, and this "
            "would lose that work. Nothing was changed. Look at it again under Your data."
        )
    (new,) = from_json(_Outlines, mine.value)
    (old,) = from_json(_Outlines, base.value) if base else (new,)
    return _item(merged(old, new, current))
