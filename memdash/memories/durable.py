"""The context graph on a SQLite file.

The file is an append-only log of turns. The graph is a function of its turns, so a handle that
replays what it has not yet seen holds the same graph as every other, and no crash or race can
leave a fact half superseded.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from memdash.core import Fact, ItemError, MemdashError, Snippet, Turn
from memdash.database import Database, Schema
from memdash.extract import RuleExtractor
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions

_SCHEMA = Schema(
    "graph memory",
    application_id=int.from_bytes(b"mdGR"),
    migrations=(
        (
            "CREATE TABLE turns ("
            "number INTEGER PRIMARY KEY, record TEXT NOT NULL, checksum INTEGER NOT NULL)",
        ),
    ),
)
_TEXT_FIELDS = ("speaker", "text", "session", "role", "thought", "action", "outcome", "feedback")
_FACT_FIELDS = ("subject", "predicate", "object", "negated", "sentence")


class DurableGraphMemory:
    """A `GraphMemory` that survives restarts. Each process or thread opens a handle of its own."""

    def __init__(self, path: str | Path, options: MemoryOptions | None = None) -> None:
        self._options = options or MemoryOptions()
        self._database = Database(path, _SCHEMA)
        self._start_afresh()

    def observe(self, turn: Turn) -> None:
        self.append(turn)

    def append(self, turn: Turn) -> int:
        """`observe`, returning the turn's number in the file. By then it is on disk.

        A turn keeps its own number if that is past the file's last, and otherwise takes the next.
        """
        _check(turn)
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

    def supersessions(self) -> list[tuple[Fact, Fact]]:
        return self._caught_up().supersessions()

    def relations(self) -> dict[str, bool]:
        return self._caught_up().relations()

    def turns(self, after: int = 0) -> list[Turn]:
        """Every writer's turns, under the numbers that snippets and facts cite."""
        return [turn for turn, _ in self._read(after)]

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_afresh(self) -> None:
        self._logged = _LoggedFacts()
        self._graph = GraphMemory(replace(self._options, extractor=self._logged))
        self._seen = 0

    def _caught_up(self) -> GraphMemory:
        entries = self._read(after=self._seen)
        try:
            for turn, self._logged.facts in entries:
                self._graph.observe(turn)
                self._seen = turn.number
        except BaseException:
            self._start_afresh()  # the graph may hold half of a turn
            raise
        return self._graph

    def _write(self, turn: Turn, facts: Sequence[Fact] | None) -> int:
        record = _encode(turn, facts)
        with self._database.transaction(write=True) as connection:
            (last,) = connection.execute("SELECT coalesce(max(number), 0) FROM turns").fetchone()
            number: int = max(turn.number, last + 1)
            connection.execute(
                "INSERT INTO turns VALUES (?, ?, ?)", (number, record, zlib.crc32(record.encode()))
            )
        return number

    def _read(self, after: int) -> list[tuple[Turn, list[Fact] | None]]:
        with self._database.transaction() as connection:
            rows = connection.execute(
                "SELECT number, CAST(record AS BLOB), checksum FROM turns WHERE number > ? "
                "ORDER BY number",
                (after,),
            ).fetchall()
        for number, record, checksum in rows:
            if zlib.crc32(record) != checksum:  # SQLite checks its structure, not its contents
                raise self._database.damaged(f"turn {number} is not as it was written")
        return [_decode(number, record) for number, record, _ in rows]


class _LoggedFacts:
    """The extractor during a replay: what was logged with the turn, or else the rules."""

    def __init__(self) -> None:
        self.facts: Sequence[Fact] | None = None
        self._rules = RuleExtractor()

    def extract(self, turn: Turn) -> Sequence[Fact]:
        return self._rules.extract(turn) if self.facts is None else self.facts


def _check(turn: Turn) -> None:
    """The log is for ever, so a turn that could not be replayed must not get in."""
    for name in _TEXT_FIELDS:
        value = getattr(turn, name)
        if not isinstance(value, str) and (value is not None or name in ("speaker", "text")):
            raise MemdashError(f"Turn {turn.number}: {name} is {value!r}. Make it a string.")
    if not isinstance(turn.at, datetime | None):
        raise MemdashError(f"Turn {turn.number}: at is {turn.at!r}. Make it a datetime.")


def _encode(turn: Turn, facts: Sequence[Fact] | None) -> str:
    record = {name: value for name in _TEXT_FIELDS if (value := getattr(turn, name)) is not None}
    if turn.at:
        at = turn.at.astimezone(UTC).replace(tzinfo=None) if turn.at.tzinfo else turn.at
        record["at"] = at.isoformat()
    if facts is not None:
        record["facts"] = [{name: getattr(fact, name) for name in _FACT_FIELDS} for fact in facts]
    return json.dumps(record)


def _decode(number: int, record: bytes) -> tuple[Turn, list[Fact] | None]:
    fields = json.loads(record)
    facts, at = fields.pop("facts", None), fields.pop("at", None)
    turn = Turn(number, at=datetime.fromisoformat(at) if at else None, **fields)
    return turn, None if facts is None else [Fact(turn=number, **fact) for fact in facts]
