"""SQLite files that say what they hold, and in which format.

A file that is foreign, newer or damaged is refused before anything is written to it.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from memdash.core import MemdashError
from memdash.paths import create_private, make_private

_LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Schema:
    contents: str  # completes "a memdash file of ...", such as "saved runs"
    application_id: int  # four bytes in SQLite's header that tell one kind of file from another
    migrations: tuple[tuple[str, ...], ...]  # append only: entry n leads to format n + 1


class Database:
    """One file, created or migrated on opening. Threads and processes may share it.

    With no path, it is in memory. The file is made readable by its owner alone. Opening reads
    the whole file for damage, which a caller that only looks can skip with `check`.
    """

    def __init__(self, path: str | Path | None, schema: Schema, *, check: bool = True) -> None:
        self.path = None if path is None else Path(path).expanduser()
        self._schema = schema
        self._lock, self._is_closed = threading.Lock(), False
        with self._explained():
            if self.path:
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                create_private(self.path)
            # Absolute, or a file that is named ":memory:" would keep nothing.
            self._connection = _connect(self.path.absolute() if self.path else ":memory:")
        try:
            self._prepare(check)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. Writers take turns."""
        with self._lock, self._explained():
            if self._is_closed:
                raise MemdashError(f"{self.path} was closed. Open it again to go on.")
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._format()  # a newer memdash may have migrated the file since it was opened
                yield self._connection

    def damaged(self, detail: str) -> MemdashError:
        """The error for a file, or a record in it, that cannot be read."""
        return MemdashError(
            f"{self.path} is damaged ({detail}) and was left untouched. "
            "Restore it from a backup, or move it away to start a new one."
        )

    def compact(self) -> None:
        """Rewrite the file with only the rows that it still holds."""
        with self._lock, self._explained():
            self._connection.execute("VACUUM")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._connection.close()

    def _prepare(self, check: bool) -> None:
        with self.transaction() as connection:
            if check and connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise self.damaged("SQLite's integrity check failed")
            found = self._format()
            if self.path and self.path.stat().st_size == 1:  # SQLite takes one byte for none
                raise self._foreign()
        if self.path:
            make_private(self.path)  # only now, as a file that is refused stays untouched
        # Also syncs the journal's removal, without which a power cut could undo a commit.
        self._connection.execute("PRAGMA synchronous = EXTRA")
        self._connection.execute("PRAGMA secure_delete = ON")  # or deleted text stays in free pages
        if found == len(self._schema.migrations):
            return
        if found and self.path and not os.access(self.path, os.W_OK):
            self._migrate_a_copy()
        else:
            self._migrate()

    def _migrate_a_copy(self) -> None:
        """So that an older file that is read-only, such as a backup, can still be read."""
        with closing(self._connection) as file:
            self._connection = _connect(":memory:")
            file.backup(self._connection)
        self._migrate()
        self._connection.execute("PRAGMA query_only = ON")

    def _migrate(self) -> None:
        with self.transaction(write=True) as connection:
            # Read again under the lock: another process may have got here first.
            for migration in self._schema.migrations[self._format() :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {self._schema.application_id}")
            connection.execute(f"PRAGMA user_version = {len(self._schema.migrations)}")

    def _format(self) -> int:
        """The file's format version, which is 0 for an empty file."""
        kind, version, objects = self._connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if kind != self._schema.application_id and (kind or version or objects):
            raise self._foreign()
        if version > len(self._schema.migrations):
            raise MemdashError(
                f"{self.path} was written by a newer memdash (format {version}; this one reads up "
                f"to {len(self._schema.migrations)}) and was left untouched. Upgrade memdash."
            )
        return int(version)

    def _foreign(self) -> MemdashError:
        return MemdashError(
            f"{self.path} is not a memdash file of {self._schema.contents}, or is damaged beyond "
            "recognition. It was left untouched. Choose another path, or move it away."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # the caller's doing, not the file's
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise self.damaged(str(error)) from error
            if code == sqlite3.SQLITE_BUSY:
                raise MemdashError(
                    f"Another program has kept {self.path} locked for {_LOCK_WAIT_SECONDS} "
                    "seconds. Close it and try again."
                ) from error
            raise MemdashError(
                f"{self.path} cannot be used ({error}). Check that it is a file that you may "
                "write to, on a disk with free space."
            ) from error


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
