"""Vectors kept on disk by the hash of their text. The text itself is not stored."""

import atexit
import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

_WRITE_BATCH = 128


class VectorCache:
    """A cache that cannot be read or written costs time and nothing else."""

    def __init__(self, path: Path) -> None:
        self._unwritten: dict[bytes, bytes] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = _open(str(path))
        except (OSError, sqlite3.Error):
            self._database = _open(":memory:")
        atexit.register(self._write)

    def get(self, text: str, compute: Callable[[str], np.ndarray]) -> np.ndarray:
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        stored = self._unwritten.get(key) or self._read(key)
        if stored is None:
            stored = self._unwritten[key] = compute(text).tobytes()
            if len(self._unwritten) >= _WRITE_BATCH:
                self._write()
        return np.frombuffer(stored, np.float32)

    def _read(self, key: bytes) -> bytes | None:
        with suppress(sqlite3.Error):
            for (vector,) in self._database.execute("SELECT v FROM vectors WHERE k = ?", (key,)):
                return bytes(vector)
        return None

    def _write(self) -> None:
        rows, self._unwritten = list(self._unwritten.items()), {}
        with suppress(sqlite3.Error), self._database:
            self._database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def _open(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, check_same_thread=False)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (k BLOB PRIMARY KEY, v BLOB NOT NULL)")
    return database
