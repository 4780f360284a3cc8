"""Saved runs, in one SQLite file in the data folder. A run is one row, so it is whole or absent."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memdash.core import MemdashError
from memdash.database import Database, Schema
from memdash.english.counts import counted
from memdash.paths import data_folder
from memdash.scoring.run import Run
from memdash.store.run_format import NewerFormatError, decode, encode
from memdash.version import memdash_version

LONGEST_TITLE = 80
# Two of a run's terms are no choice of the visitor's: each memory's bill, and the list prices.
BILLS, PRICE_LIST = "bills", "price_list"

_SCHEMA = Schema(
    "saved runs",
    int.from_bytes(b"MDrn"),
    (
        (
            # AUTOINCREMENT: the number of a deleted run must never come to mean another.
            """CREATE TABLE runs (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                title TEXT NOT NULL,
                saved_at TEXT NOT NULL,
                memdash_version TEXT NOT NULL,
                listing TEXT NOT NULL,
                run BLOB NOT NULL
            )""",
        ),
        ("ALTER TABLE runs ADD COLUMN terms TEXT",),
    ),
)
_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class SavedRun:
    """What a list shows of a run, without reading it."""

    id: int
    title: str
    saved_at: datetime
    memdash_version: str
    memories: list[str]
    protocol: str
    budget: int
    conversations: int
    questions: int
    # The dashboard's prices, volume and constraints, each as JSON text. None: none were saved.
    terms: Mapping[str, str] | None

    @property
    def name(self) -> str:
        return f"#{self.id} · {self.title}"

    @property
    def row(self) -> dict[str, int | str]:
        return {
            "Run": self.id,
            "Title": self.title,
            "Saved (UTC)": f"{self.saved_at:%Y-%m-%d %H:%M}",
            "Memories": ", ".join(self.memories),
            "Budget": "article" if self.protocol == "article" else f"{self.budget:,}",
            "Conversations": self.conversations,
            "Questions": self.questions,
        }


def runs_path() -> Path:
    return data_folder() / "runs.sqlite"


def save_run(
    run: Run, title: str = "", terms: Mapping[str, str] | None = None, *, again: bool = True
) -> int:
    """Returns the run's number, once it is on disk.

    Without `again`, the same run with the same title and terms keeps the number that it has.
    """
    listing = {
        "memories": run.spec.memories,
        "protocol": run.spec.protocol,
        "budget": run.spec.budget,
        "conversations": len(run.scenarios),
        "questions": sum(len(scenario.queries) for scenario in run.scenarios),
    }
    content = (
        _one_line(title) or default_title(run),
        json.dumps(listing),
        None if terms is None else json.dumps(terms, sort_keys=True),
        encode(run),
    )
    with _open() as database, database.transaction(write=True) as connection:
        same = "SELECT id FROM runs WHERE title = ? AND listing = ? AND terms IS ? AND run = ?"
        if not again and (row := connection.execute(same, content).fetchone()):
            return int(row[0])
        cursor = connection.execute(
            "INSERT INTO runs (title, listing, terms, run, saved_at, memdash_version) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (*content, datetime.now(UTC).isoformat(timespec="seconds"), memdash_version()),
        )
        return int(cursor.lastrowid or 0)


def list_runs() -> list[SavedRun]:
    """Newest first. Creates no file."""
    if not runs_path().exists():
        return []
    with _open() as database, database.transaction() as connection:
        rows = connection.execute(
            "SELECT id, title, saved_at, memdash_version, listing, terms FROM runs ORDER BY id DESC"
        )
        try:
            return [
                SavedRun(
                    number,
                    title,
                    datetime.fromisoformat(at),
                    made_by,
                    **json.loads(listing),
                    terms=terms and json.loads(terms),
                )
                for number, title, at, made_by, listing, terms in rows
            ]
        except (ValueError, TypeError) as error:
            raise database.damaged("the list of runs cannot be read") from error


def is_saved(number: int) -> bool:
    """Whether the run is still there. Quick enough to ask on every page."""
    if not (0 < number <= _LARGEST_ID and runs_path().exists()):
        return False
    with _open(check=False) as database, database.transaction() as connection:
        return bool(connection.execute("SELECT 1 FROM runs WHERE id = ?", (number,)).fetchone())


def load_run(number: int) -> Run:
    """The run as it was saved. Its memories and its model are only names: nothing is started."""
    with _open_for([number]) as database, database.transaction() as connection:
        row = connection.execute("SELECT run FROM runs WHERE id = ?", (number,)).fetchone()
    if row is None:
        raise _missing(number)
    try:
        return decode(row[0])
    except NewerFormatError:
        raise
    except (ValueError, MemdashError) as error:
        raise database.damaged(f"run {number} cannot be read") from error


def delete_runs(numbers: Sequence[int]) -> None:
    """All of them, or none if one is missing."""
    with _open_for(numbers) as database, database.transaction(write=True) as connection:
        for number in numbers:
            if not connection.execute("DELETE FROM runs WHERE id = ?", (number,)).rowcount:
                raise _missing(number)


def default_title(run: Run) -> str:
    names = [scenario.name for scenario in run.scenarios]
    subject = names[0] if len(names) == 1 else counted(len(names), "conversation")
    rules = "article protocol" if run.spec.protocol == "article" else f"budget {run.spec.budget:,}"
    return _one_line(f"{subject[: LONGEST_TITLE // 2]}, {rules}")


def _one_line(title: str) -> str:
    return "".join(filter(str.isprintable, " ".join(title.split())))[:LONGEST_TITLE]


def _open(*, check: bool = True) -> closing[Database]:
    return closing(Database(runs_path(), _SCHEMA, check=check))


def _open_for(numbers: Sequence[int]) -> closing[Database]:
    for number in numbers:
        if not (0 < number <= _LARGEST_ID and runs_path().exists()):
            raise _missing(number)
    return _open()


def _missing(number: int) -> MemdashError:
    return MemdashError(
        f'There is no saved run {number}. It may have been deleted; "memdash runs" lists the rest.'
    )
