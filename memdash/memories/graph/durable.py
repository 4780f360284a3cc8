"""The context graph on a SQLite file.

The file is an append-only log of turns. The graph is a function of its turns, so a handle that
replays what it has not yet seen holds the same graph as every other, and no crash or race can
leave a fact half superseded.

Beside each turn lie the facts that the rules found in it. They only save time: those of other
rules, and damaged ones, are found again.
"""

import gc
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Self

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.database import Database, Schema
from memdash.extract import RuleExtractor
from memdash.memories.graph import GraphMemory, log_records
from memdash.memories.options import MemoryOptions

_SCHEMA = Schema(
    "graph memory",
    application_id=int.from_bytes(b"mdGR"),
    migrations=(
        (
            "CREATE TABLE turns ("
            "number INTEGER PRIMARY KEY, record TEXT NOT NULL, checksum INTEGER NOT NULL)",
        ),
        # From format 2, a turn's record may also hold tool calls.
        (
            "CREATE TABLE extracted ("
            "number INTEGER PRIMARY KEY, facts TEXT NOT NULL, checksum INTEGER NOT NULL)",
        ),
        # From format 3, a call may have its id, and a result the id of its call.
        (),
    ),
)
_TURNS = "SELECT number, CAST(record AS BLOB), checksum FROM turns"
_RULES_SOURCE = ("extract/**/*", "english/**/*", "text.py", "core.py")
_LOOK_BACK = 200  # turns; far more than a pronoun, a reply or a tool's result reaches back

_Row = tuple[int, bytes, int]
_Entry = tuple[Turn, list[Fact] | None]


class DurableGraphMemory:
    """A `GraphMemory` that survives restarts. Each process or thread opens a handle of its own.

    `on_turn` is given each turn, any writer's, as the graph takes it in.
    """

    def __init__(
        self,
        path: str | Path,
        options: MemoryOptions | None = None,
        on_turn: Callable[[Turn], object] = lambda _: None,
    ) -> None:
        self._options, self._on_turn = options or MemoryOptions(), on_turn
        self._checked = 0  # the turns up to this one were as they were written
        self._rules, self._rules_reached = RuleExtractor(), 0
        self._database = Database(path, _SCHEMA)
        self._start_afresh()

    def observe(self, turn: Turn) -> None:
        self.append(turn)

    def append(self, turn: Turn) -> int:
        """`observe`, returning the turn's number in the file. By then it is on disk.

        A turn keeps its own number if that is past the file's last, and otherwise takes the next.
        """
        log_records.check(turn)
        facts = None
        if extractor := self._options.extractor:
            # Logged, since a model is slow and need not say the same thing twice.
            try:
                facts = extractor.extract(turn)
            except ItemError:
                self._write(turn, None)  # kept by the rules, as in memory
                raise
        return self._write(turn, facts)

    def recall(self, question: str) -> Iterable[Snippet]:
        return self._caught_up().recall(question)

    def contents(self) -> Iterable[Snippet]:
        return self._caught_up().contents()

    def facts(self) -> list[Fact]:
        return self._caught_up().facts()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_afresh(self) -> None:
        self._graph = GraphMemory(self._options)
        self._seen = 0

    def _caught_up(self) -> GraphMemory:
        try:
            with _collector_paused(self._seen == 0):
                unseen = list(self._unseen())
                self._graph.take_in(unseen)
                for turn, _ in unseen:
                    self._seen = turn.number
                    self._on_turn(turn)
        except BaseException:
            self._start_afresh()  # the graph may hold half of a turn
            raise
        return self._graph

    def _unseen(self) -> Iterator[tuple[Turn, Sequence[Fact]]]:
        """Each turn that the graph has yet to take in, with its facts."""
        with self._database.transaction() as connection:
            rows = connection.execute(f"{_TURNS} WHERE number > ? ORDER BY number", (self._seen,))
            entries = list(map(self._decode, rows))
            query = "SELECT number, CAST(facts AS BLOB), checksum FROM extracted WHERE number > ?"
            extracted = {
                number: text.decode()
                for number, text, checksum in connection.execute(query, (self._seen,))
                if zlib.crc32(text, _rules_version()) == checksum
            }
        found: dict[int, Sequence[Fact]] = {}
        previous = self._seen
        for turn, logged in entries:
            if logged is not None:
                yield turn, logged
            elif turn.number in extracted:
                yield turn, log_records.decode_facts(turn.number, extracted[turn.number])
            else:
                if self._rules_reached != previous:
                    with self._database.transaction() as connection:
                        self._bring_rules_to(previous, connection)
                found[turn.number] = self._extract(turn)
                yield turn, found[turn.number]
            previous = turn.number
        if found:
            # A file that cannot be written to can still be read, only more slowly.
            with suppress(MemdashError), self._database.transaction(write=True) as connection:
                _keep_extracted(connection, found)

    def _write(self, turn: Turn, facts: Sequence[Fact] | None) -> int:
        record = log_records.encode_turn(turn, facts)
        with self._database.transaction(write=True) as connection:
            for row in connection.execute(f"{_TURNS} WHERE number > ?", (self._checked,)):
                self._check(row)
                self._checked = row[0]
            (last,) = connection.execute("SELECT coalesce(max(number), 0) FROM turns").fetchone()
            number: int = max(turn.number, last + 1)
            connection.execute(
                "INSERT INTO turns VALUES (?, ?, ?)", (number, record, zlib.crc32(record.encode()))
            )
            if facts is None:
                self._bring_rules_to(last, connection)
                as_logged, _ = log_records.decode_turn(number, record)
                _keep_extracted(connection, {number: self._extract(as_logged)})
        return number

    def _bring_rules_to(self, last: int, connection: sqlite3.Connection) -> None:
        """Show the rules the turns up to number `last`, which the next turn may refer to."""
        if self._rules_reached > last:
            self._rules, self._rules_reached = RuleExtractor(), 0
        query = f"{_TURNS} WHERE number > ? AND number <= ? ORDER BY number DESC LIMIT ?"
        rows = connection.execute(query, (self._rules_reached, last, _LOOK_BACK)).fetchall()
        for turn, logged in map(self._decode, reversed(rows)):
            if logged is None:
                self._extract(turn)
        self._rules_reached = last

    def _extract(self, turn: Turn) -> Sequence[Fact]:
        self._rules_reached = turn.number
        return self._rules.extract(turn)

    def _decode(self, row: _Row) -> _Entry:
        self._check(row)
        try:
            return log_records.decode_turn(row[0], row[1].decode())
        except (ValueError, TypeError, AttributeError) as error:
            raise self._database.damaged(f"turn {row[0]} cannot be read") from error

    def _check(self, row: _Row) -> None:
        number, record, checksum = row
        if zlib.crc32(record) != checksum:  # SQLite checks its structure, not its contents
            raise self._database.damaged(f"turn {number} is not as it was written")


def _keep_extracted(connection: sqlite3.Connection, found: dict[int, Sequence[Fact]]) -> None:
    texts = ((number, log_records.encode_facts(facts)) for number, facts in found.items())
    rows = ((number, text, zlib.crc32(text.encode(), _rules_version())) for number, text in texts)
    connection.executemany("REPLACE INTO extracted VALUES (?, ?, ?)", rows)


@cache
def _rules_version() -> int:
    """Changes with the rules' source. Checksums start from it, so other rules' facts fail them."""
    package = Path(__file__).parents[2]
    files = sorted(file for pattern in _RULES_SOURCE for file in package.glob(pattern))
    sources = (file.read_bytes() for file in files if file.is_file() and file.suffix != ".pyc")
    return zlib.crc32(b"".join(sources))


@contextmanager
def _collector_paused(is_long: bool) -> Iterator[None]:
    """A replay makes many objects and frees few, so collecting would only walk them over again."""
    pause = is_long and gc.isenabled()
    if pause:
        gc.disable()
    try:
        yield
    finally:
        if pause:
            gc.enable()
