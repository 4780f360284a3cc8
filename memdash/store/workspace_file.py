"""workspaces.sqlite: every browser's items, the turns that they cite, and what can be undone."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from pathlib import Path

from memdash.core import MemdashError
from memdash.database import Database, Schema
from memdash.paths import data_folder
from memdash.store.records import from_json, to_json

RETENTION_DAYS = 90
UNDO_STEPS = 10
MEGABYTE = 1_000_000

_DEFAULT_LIMIT_MB = 200
_FULL_WORKSPACES_IN_A_FILE = 10
_SCHEMA = Schema(
    "workspaces",
    int.from_bytes(b"MDws"),
    (
        (
            "CREATE TABLE workspaces (owner TEXT PRIMARY KEY, used_on TEXT NOT NULL, "
            "revision TEXT NOT NULL, expired INTEGER NOT NULL DEFAULT 0)",
            "CREATE TABLE items (owner TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, "
            "cites TEXT NOT NULL, PRIMARY KEY (owner, key))",
            "CREATE TABLE turns (owner TEXT NOT NULL, digest TEXT NOT NULL, data BLOB NOT NULL, "
            "PRIMARY KEY (owner, digest))",
            "CREATE TABLE steps (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, "
            "done TEXT NOT NULL, cites TEXT NOT NULL, changes TEXT NOT NULL)",
        ),
        (),  # the same tables, with fields in turns that an older memdash would drop
    ),
)
_CONTENTS = ("items", "turns", "steps")
_CITED_BY = "SELECT cited.value FROM {}, json_each(cites) AS cited WHERE owner = :owner"


@dataclass(frozen=True)
class Item:
    value: str  # JSON
    cites: tuple[str, ...] = ()  # the digests of the turns that it needs


@dataclass(frozen=True)
class Step:
    """An action that can be undone."""

    id: int
    done: str


Changes = dict[str, tuple[Item | None, Item | None]]  # by key: before and after


def workspaces_path() -> Path:
    return data_folder() / "workspaces.sqlite"


def size_limit() -> int:
    """The most bytes that one workspace may hold, with its turns compressed."""
    text = os.environ.get("MEMDASH_WORKSPACE_MB") or str(_DEFAULT_LIMIT_MB)
    if not (text.isdecimal() and int(text)):
        raise MemdashError(f'MEMDASH_WORKSPACE_MB is "{text}". Set it to a whole number above 0.')
    return int(text) * MEGABYTE


def open_workspaces(path: Path | None) -> Database:
    """The file that a server's visitors share or, with no path, one in memory for one visitor."""
    return _shared(path) if path else Database(None, _SCHEMA)


@cache
def _shared(path: Path) -> Database:
    return Database(path, _SCHEMA)


@contextmanager
def rows_of(database: Database, secret: str, *, write: bool = False) -> Iterator["Rows"]:
    """One transaction on the workspace that this secret opens."""
    with database.transaction(write=write) as connection:
        try:
            yield Rows(connection, hashlib.sha256(secret.encode()).hexdigest())
        except (ValueError, zlib.error) as error:
            raise database.damaged("a record cannot be read") from error


class Rows:
    """One owner's rows, inside a transaction."""

    def __init__(self, connection: sqlite3.Connection, owner: str) -> None:
        self._connection, self._owner = connection, owner

    def revision(self) -> str | None:
        """Differs after every write."""
        row = self._run("SELECT revision FROM workspaces WHERE owner = :owner").fetchone()
        return row[0] if row else None

    def items(self) -> dict[str, Item]:
        rows = self._run("SELECT key, value, cites FROM items WHERE owner = :owner")
        return {json.loads(key): Item(value, tuple(json.loads(c))) for key, value, c in rows}

    def turns(self, known: Container[str]) -> dict[str, bytes]:
        """The JSON of the turns that items cite, by digest, but for the `known` digests."""
        wanted = {digest for (digest,) in self._run(_CITED_BY.format("items"))}
        return {digest: self._turns(digest) for digest in wanted if digest not in known}

    def write(self, changes: Changes, turns_json: Callable[[str], bytes]) -> None:
        """Store each item's new state, and any turns that are new. Refuses to pass a limit."""
        size = self.size()
        stored = {row[0] for row in self._run("SELECT digest FROM turns WHERE owner = :owner")}
        for key, (_, item) in changes.items():
            name = json.dumps(key)  # SQLite takes no half emoji
            self._run("DELETE FROM items WHERE owner = :owner AND key = :key", key=name)
            if item:
                row = {"key": name, "value": item.value, "cites": json.dumps(item.cites)}
                self._run("INSERT INTO items VALUES (:owner, :key, :value, :cites)", **row)
        for digest in _cited(changes, side=1) - stored:
            data = zlib.compress(turns_json(digest), 1)
            self._run("INSERT INTO turns VALUES (:owner, :digest, :data)", digest=digest, data=data)
        self._run(
            "REPLACE INTO workspaces VALUES (:owner, :today, hex(randomblob(8)), 0)",
            today=_today().isoformat(),
        )
        self._check_limits(size)

    def add_step(self, done: str, changes: Changes) -> int:
        cursor = self._run(
            "INSERT INTO steps VALUES (NULL, :owner, :done, :cites, :changes)",
            done=json.dumps(done),
            cites=json.dumps(sorted(_cited(changes, side=0))),
            changes=to_json(Changes, changes),
        )
        for step in self.steps()[UNDO_STEPS:]:
            self.take_step(step.id)
        return int(cursor.lastrowid or 0)

    def steps(self) -> list[Step]:
        """Newest first."""
        rows = self._run("SELECT id, done FROM steps WHERE owner = :owner ORDER BY id DESC")
        return [Step(number, json.loads(done)) for number, done in rows]

    def take_step(self, number: int) -> Changes:
        """Remove a step, and return what it changed: nothing, if it was taken before."""
        where = "FROM steps WHERE owner = :owner AND id = :id"
        row = self._run(f"SELECT changes {where}", id=number).fetchone()
        self._run(f"DELETE {where}", id=number)
        changes: Changes = from_json(Changes, row[0]) if row else {}
        return changes

    def drop_uncited_turns(self) -> None:
        cited = f"{_CITED_BY.format('items')} UNION {_CITED_BY.format('steps')}"
        self._run(f"DELETE FROM turns WHERE owner = :owner AND digest NOT IN ({cited})")

    def size(self) -> int:
        """In bytes. What is kept only for Undo is left out, so that removing makes room."""
        (size,) = self._run(
            "SELECT (SELECT total(length(key) + length(value)) FROM items WHERE owner = :owner) + "
            "(SELECT total(length(data)) FROM turns WHERE owner = :owner "
            f"AND digest IN ({_CITED_BY.format('items')}))"
        ).fetchone()
        return int(size)

    def visit(self) -> date | None:
        """Empty all unused workspaces, and mark this one as used.

        If this one has been emptied since its last visit, returns the day of that visit.
        """
        oldest = (_today() - timedelta(days=RETENTION_DAYS)).isoformat()
        unused = "used_on < :oldest AND NOT expired"
        for table in _CONTENTS:
            owners = f"SELECT owner FROM workspaces WHERE {unused}"
            self._run(f"DELETE FROM {table} WHERE owner IN ({owners})", oldest=oldest)
        self._run(f"UPDATE workspaces SET expired = 1, revision = '' WHERE {unused}", oldest=oldest)
        lost = self._run("SELECT used_on FROM workspaces WHERE owner = :owner AND expired")
        row = lost.fetchone()
        self._run(
            "UPDATE workspaces SET used_on = :today, expired = 0 "
            "WHERE owner = :owner AND used_on != :today",
            today=_today().isoformat(),
        )
        return date.fromisoformat(row[0]) if row else None

    def delete(self) -> None:
        for table in (*_CONTENTS, "workspaces"):
            self._run(f"DELETE FROM {table} WHERE owner = :owner")

    def _turns(self, digest: str) -> bytes:
        query = "SELECT data FROM turns WHERE owner = :owner AND digest = :digest"
        row = self._run(query, digest=digest).fetchone()
        return zlib.decompress(row[0] if row else b"")

    def _check_limits(self, size_before: int) -> None:
        size, limit = self.size(), size_limit()
        if size <= size_before:
            return
        if size > limit:
            raise MemdashError(
                f"This would bring your workspace to {size / MEGABYTE:,.1f} MB, and its limit is "
                f"{limit // MEGABYTE:,} MB, so nothing was changed. Remove conversations under "
                "Your data, or start memdash with a larger MEMDASH_WORKSPACE_MB."
            )
        (in_use,) = self._run(
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()
        if in_use > (most := limit * _FULL_WORKSPACES_IN_A_FILE):
            raise MemdashError(
                f"This server's workspaces have reached their limit of {most // MEGABYTE:,} MB "
                "in all, so nothing was changed. Delete a workspace, or start memdash with a "
                "larger MEMDASH_WORKSPACE_MB."
            )

    def _run(self, statement: str, **values: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, {"owner": self._owner, **values})


def _cited(changes: Changes, side: int) -> set[str]:
    """The digests that the items cite before (side 0) or after (side 1) the changes."""
    return {digest for pair in changes.values() if (item := pair[side]) for digest in item.cites}


def _today() -> date:
    return datetime.now(UTC).date()
