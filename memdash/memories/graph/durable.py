"""The context graph on a SQLite file.

The file is an append-only log of turns. The graph is a function of its turns, so a handle that
replays what it has not yet seen holds the same graph as every other, and no crash or race can
leave a fact half superseded.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from memdash.core import Fact, ItemError, Snippet, Turn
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
        # From format 3, a call may have its id, and a result the id of its call. The rules' facts
        # were kept only to save time.
        ("DROP TABLE extracted",),
    ),
)
_TURNS = "SELECT number, CAST(record AS BLOB), checksum FROM turns"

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
        self._graph, self._rules = GraphMemory(self._options), RuleExtractor()
        self._seen = 0

    def _caught_up(self) -> GraphMemory:
        try:
            for turn, facts in self._unseen():
                self._graph.take_in(turn, facts)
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
        for turn, logged in entries:
            yield turn, self._rules.extract(turn) if logged is None else logged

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
        return number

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
