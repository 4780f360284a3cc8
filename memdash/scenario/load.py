"""From a file's bytes to scenarios and a receipt."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from memdash.core import MemdashError, Progress, no_progress
from memdash.scenario import limits
from memdash.scenario.formats import scenario_file
from memdash.scenario.formats.detect import UnknownFormatError, detect
from memdash.scenario.formats.interface import Format, title_of
from memdash.scenario.model import Scenario
from memdash.scenario.names import with_distinct_names
from memdash.scenario.parse import parse_scenario
from memdash.scenario.receipt import Imported, Notes, quoted
from memdash.scenario.records import encodable
from memdash.scenario.syntax import archive
from memdash.scenario.syntax.detect import TRANSCRIPT, text_records
from memdash.scenario.syntax.record import Record
from memdash.scenario.syntax.workbook import workbook_records

__all__ = ["Imported", "load_bytes", "load_path", "parse_scenario", "with_distinct_names"]

# What a format's reader raises where an export is not in the shape that it should be.
_WRONG_SHAPE = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)


def load_path(path: str | Path, progress: Progress = no_progress) -> Imported:
    file = Path(path)
    try:
        limits.check_file_size(file.stat().st_size)
        with file.open("rb") as stream:
            data = stream.read(limits.MAX_FILE_BYTES + 1)  # a pipe has no size to check
    except IsADirectoryError:
        raise MemdashError(f"{path}: this is a folder. Name its files, or ZIP it.") from None
    except OSError as error:
        raise MemdashError(f"{path}: {error.strerror}. Check the path.") from None
    except limits.LimitError as error:
        raise MemdashError(f"{path}: {error}") from None
    return load_bytes(data, file.name, progress)


def load_bytes(data: bytes, name: str, progress: Progress = no_progress) -> Imported:
    """Any bytes give at least one scenario, or a MemdashError that starts with `name`."""
    name = encodable(name)
    try:
        limits.check_file_size(len(data))
        return _Import(name, progress).of(archive.gunzipped(data))
    except MemdashError as error:
        raise MemdashError(f"{name}: {error}") from None


class _Import:
    def __init__(self, name: str, progress: Progress) -> None:
        self._name = name
        self._progress = progress
        self._reported = 0.0
        self._notes = Notes()
        self._scenarios: list[Scenario] = []
        self._formats: dict[str, None] = {}  # an ordered set
        self._first_failure: str | None = None

    def of(self, data: bytes) -> Imported:
        self._progress(0.0, f"Reading {self._name}")
        if archive.is_zip(data) and not archive.is_workbook(zipped := archive.open_zip(data)):
            self._read_zip(zipped)
        else:
            self._read(*self._open(data, self._name), self._name)
        if not self._scenarios:
            if not (self._formats or self._first_failure):
                raise UnknownFormatError
            raise MemdashError(
                self._first_failure
                or "it holds no message with text. Add some, or export it again."
            )
        self._progress(1.0, f"Reading {self._name}")
        scenarios = with_distinct_names(self._scenarios)
        receipt = self._notes.receipt(self._name, " + ".join(self._formats), scenarios)
        return Imported(scenarios, receipt)

    def _open(self, data: bytes, name: str) -> tuple[Format, Iterable[Record]]:
        records: Iterable[Record]
        if archive.is_zip(data):
            archive.open_zip(data)  # checks the limits
            syntax, records = "Excel", workbook_records(data, self._notes)
        else:
            syntax, records = text_records(data, name, self._notes)
        found = scenario_file.FORMAT  # rows can be nothing else
        if syntax not in ("Excel", "CSV", "TSV"):
            found, records = detect(records)
        label = found.name if syntax == "JSON" else f"{found.name} ({syntax})"
        self._formats[syntax if syntax == TRANSCRIPT else label] = None
        return found, records

    def _read_zip(self, zipped: zipfile.ZipFile) -> None:
        members = archive.members_to_read(zipped, self._notes)
        total, before = sum(member.file_size for member in members) or 1, 0
        pooled: dict[Format, list[Record]] = {}
        for member in members:
            file = encodable(str(archive.path_of(member)))
            try:
                found, records = self._open(archive.read_member(zipped, member), file)
                placed = _within(records, file, before / total, member.file_size / total)
                if found.spans_files:
                    pooled.setdefault(found, []).extend(self._reporting(placed))
                else:
                    self._read(found, placed, file)
            except limits.LimitError:
                raise
            except UnknownFormatError:
                self._notes.leave_out("files that hold no conversation")
            except MemdashError as error:
                self._fail(quoted(file), error)
            before += member.file_size
        for found, together in pooled.items():
            self._read(found, together, self._name)

    def _read(self, found: Format, records: Iterable[Record], file: str) -> None:
        stem = PurePosixPath(file.removesuffix(".gz")).stem.strip() or "conversation"
        for record in found.gather(self._reporting(records), self._notes):
            try:
                scenario = self._scenario(found, record.value, stem)
            except limits.LimitError:
                raise
            except MemdashError as error:
                self._fail(_place(record, file if file != self._name else ""), error)
                continue
            if scenario.turns or (scenario.entries and found.read is parse_scenario):
                self._scenarios.append(scenario)
            else:
                self._notes.leave_out("conversations with no turns")

    def _scenario(self, found: Format, value: object, name: str) -> Scenario:
        if isinstance(value, MemdashError):
            raise value
        if not isinstance(value, dict):
            raise MemdashError(f"{quoted(value)} is not a conversation. Correct or remove it.")
        try:
            return found.read(value, name, self._notes)
        except _WRONG_SHAPE as error:
            missing = isinstance(error, KeyError)
            problem = f"the field {quoted(error.args[0])} is missing" if missing else None
            raise MemdashError(
                f"{problem or 'a field holds the wrong kind of value'} for this format "
                f"({found.name}). Export it again, or correct it."
            ) from None

    def _fail(self, place: str, error: MemdashError) -> None:
        sentence = f"{place}: {error}" if place else str(error)
        self._first_failure = self._first_failure or sentence
        self._notes.leave_out("broken conversations, lines or files")
        self._notes.warn(f"Left out {sentence}" if place else f"Left out a conversation: {error}")

    def _reporting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.done >= self._reported + 0.01:
                self._reported = record.done
                self._progress(min(record.done, 1.0), f"Reading {self._name}")
            yield record


def _within(records: Iterable[Record], file: str, start: float, share: float) -> Iterator[Record]:
    return (record._replace(file=file, done=start + share * record.done) for record in records)


def _place(record: Record, file: str) -> str:
    title = title_of(record.value) if isinstance(record.value, dict) else None
    file = record.file or file
    parts = (file and quoted(file), record.place, title and f"conversation {quoted(title)}")
    return ", ".join(filter(None, parts))
