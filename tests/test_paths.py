"""Every file that memdash keeps for itself is private, also one that an earlier release left."""

import os

import pytest

from memdash.database import Database, Schema
from memdash.paths import private_cache

SCHEMA = Schema("notes", 7, (("CREATE TABLE notes (text)",),))


@pytest.fixture(autouse=True)
def _open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(folder):
    return [path.name for path in folder.rglob("*") if path.stat().st_mode & 0o077]


def test_new_files_are_private(memdash_home):
    cache = private_cache("replies")
    cache["long"] = bytes(1_000_000)
    Database(memdash_home / "graphs" / "agent.sqlite", SCHEMA).close()
    assert open_to_others(memdash_home) == []


def test_a_database_that_was_open_to_others_is_closed(tmp_path):
    Database(path := tmp_path / "agent.sqlite", SCHEMA).close()
    path.chmod(0o644)
    Database(path, SCHEMA).close()
    assert open_to_others(tmp_path) == []


def test_any_command_closes_what_a_release_stored_and_nothing_else(memdash, memdash_home):
    (memdash_home / "replies" / "a1").mkdir(parents=True)
    for name in ("runs.sqlite", "replies/cache.db", "replies/a1/long.val", "mine.txt"):
        (memdash_home / name).touch()
    memdash("--version")
    assert open_to_others(memdash_home) == ["mine.txt"]
