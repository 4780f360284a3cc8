import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from memdash import database
from memdash.core import MemdashError
from memdash.database import Database, Schema

FIRST = Schema("notes", 7, (("CREATE TABLE notes (text TEXT)",),))
SECOND = replace(FIRST, migrations=(*FIRST.migrations, ("ALTER TABLE notes ADD author TEXT",)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes.db"


def write_notes(path, schema=FIRST, count=1):
    with closing(Database(path, schema)) as file, file.transaction(write=True) as connection:
        connection.executemany("INSERT INTO notes (text) VALUES (?)", [("a note",)] * count)


def read_notes(path, schema):
    with closing(Database(path, schema)) as file, file.transaction() as connection:
        return connection.execute("SELECT * FROM notes").fetchall()


def assert_refused(path, schema, message):
    before = path.read_bytes()
    with pytest.raises(MemdashError, match=message) as raised:
        Database(path, schema)
    assert str(path) in str(raised.value)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_an_older_file_is_migrated(path):
    write_notes(path)
    assert read_notes(path, SECOND) == [("a note", None)]


def test_a_failed_migration_changes_nothing(path):
    write_notes(path)
    broken = replace(SECOND, migrations=(*SECOND.migrations, ("DROP TABLE absent",)))
    assert_refused(path, broken, "left untouched")


def test_a_newer_file_is_refused(path):
    write_notes(path, SECOND)
    assert_refused(path, FIRST, "newer memdash")


def test_a_file_migrated_while_open_is_refused(path):
    with closing(Database(path, FIRST)) as older:
        write_notes(path, SECOND)
        with pytest.raises(MemdashError, match="newer memdash"), older.transaction(write=True):
            pass


def test_another_kind_of_memdash_file_is_refused(path):
    write_notes(path, replace(FIRST, application_id=8))
    assert_refused(path, FIRST, "not a memdash file of notes")


def test_another_programs_database_is_refused(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE notes (text TEXT)")
    assert_refused(path, FIRST, "not a memdash file of notes")


@pytest.mark.parametrize("content", [b"x", b"{}", b"Planner: hello\n" * 500])
def test_a_file_that_is_no_database_is_refused(path, content):
    path.write_bytes(content)
    assert_refused(path, FIRST, "not a memdash file of notes")


@pytest.mark.parametrize("filler", [b"", b"\xff"], ids=["cut short", "overwritten"])
def test_a_damaged_file_is_refused(path, filler):
    write_notes(path, count=3000)
    content = path.read_bytes()
    path.write_bytes(content[:10_000] + filler * (len(content) - 10_000))
    assert_refused(path, FIRST, "is damaged")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(MemdashError, match="cannot be used"):
        Database(tmp_path, FIRST)


def test_a_failed_write_is_undone(path):
    with closing(Database(path, FIRST)) as file:
        with pytest.raises(KeyboardInterrupt), file.transaction(write=True) as connection:
            connection.execute("INSERT INTO notes VALUES ('half')")
            raise KeyboardInterrupt
        write_notes(path)
    assert read_notes(path, FIRST) == [("a note",)]


def test_a_lock_that_is_never_released_is_explained(path, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)
    with (
        closing(Database(path, FIRST)) as holder,
        holder.transaction(write=True),
        pytest.raises(MemdashError, match="locked"),
    ):
        write_notes(path)
