"""Finished passes on disk, so that a second run is quick and a stopped sweep resumes.

An entry is keyed by its conversation, its plan and memdash's own files. Nothing is kept for a
plug-in or a model, whose behaviour no key could name. The cache may be deleted at any time.
"""

from __future__ import annotations

import hashlib
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memdash.core import MemdashError
from memdash.paths import data_folder, private_cache

if TYPE_CHECKING:
    from diskcache import Cache

SIZE_VARIABLE = "MEMDASH_CACHE_MB"
_USUAL_MB = 500
_LIFETIME = timedelta(days=14)
_FOLDER = "cache/results"
# A full or read-only disk only makes memdash slower.
_DISK_TROUBLE = (OSError, sqlite3.Error)

_owner: ContextVar[str | None] = ContextVar("owner", default=None)


@contextmanager
def caching(owner: str = "") -> Iterator[None]:
    """Within this, results are kept, and those kept earlier are used. `owner` can `forget` them."""
    token = _owner.set(owner if _size_limit() else None)
    try:
        yield
    finally:
        _owner.reset(token)


def is_on() -> bool:
    return _owner.get() is not None


def recalled(*key: object) -> Any:
    """What was kept under this key, or None. Each part of a key must show all of it in its repr."""
    if not is_on():
        return None
    with suppress(Exception):  # a damaged entry can raise anything as it is unpickled
        return _opened(data_folder(), _size_limit()).get(_hashed(key))
    return None


def keep(value: object, *key: object) -> None:
    if (owner := _owner.get()) is not None:
        with suppress(*_DISK_TROUBLE):
            results = _opened(data_folder(), _size_limit())
            results.set(_hashed(key), value, _LIFETIME.total_seconds(), tag=owner, retry=True)


def forget(owner: str) -> None:
    """Removes all that was kept for one owner, and leaves no trace of it in the files."""
    if not (data_folder() / _FOLDER).exists():
        return
    with suppress(*_DISK_TROUBLE):
        results = _opened(data_folder(), _size_limit())
        results.evict(owner, retry=True)
        with sqlite3.connect(Path(results.directory) / "cache.db") as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()


@cache
def _opened(home: Path, size_limit: int) -> Cache:
    return private_cache(
        home / _FOLDER,
        size_limit=size_limit,
        cull_limit=100,
        tag_index=True,
        sqlite_secure_delete=1,
    )


def _size_limit() -> int:
    megabytes = os.environ.get(SIZE_VARIABLE) or str(_USUAL_MB)
    if not megabytes.isdecimal():
        raise MemdashError(
            f'{SIZE_VARIABLE} is "{megabytes}". Use a whole number; 0 keeps nothing.'
        )
    return int(megabytes) * 2**20


def _hashed(key: tuple[object, ...]) -> str:
    return hashlib.sha256(_code_digest() + repr(key).encode("utf-8", "surrogatepass")).hexdigest()


@cache
def _code_digest() -> bytes:
    digest = hashlib.sha256(sys.version.encode())
    package, kinds = Path(__file__).parents[1], ("py", "json", "txt")
    for file in sorted(each for kind in kinds for each in package.rglob(f"*.{kind}")):
        digest.update(file.read_bytes())
    return digest.digest()
