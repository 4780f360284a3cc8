"""From files and folders to scenarios and a receipt."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memdash.conversation import limits
from memdash.conversation.model import Scenario
from memdash.conversation.names import with_distinct_names
from memdash.conversation.parse import parse_scenario
from memdash.conversation.receipt import Imported, Notes, quoted
from memdash.conversation.values import encodable
from memdash.core import MemdashError, Progress, no_progress
from memdash.english.counts import counted
from memdash.importers.formats import scenario_file
from memdash.importers.formats.detect import UnknownFormatError, detect
from memdash.importers.formats.interface import WRONG_SHAPE, Format, title_of
from memdash.importers.syntax import archive
from memdash.importers.syntax.detect import text_records
from memdash.importers.syntax.encoding import check_encoding
from memdash.importers.syntax.folder import folder_members, read_file
from memdash.importers.syntax.members import NO_CONVERSATION, Member, worth_reading
from memdash.importers.syntax.record import NoConversationError, Record
from memdash.importers.syntax.workbook import workbook_records

_TABLES = ("Excel", "CSV", "TSV")


def load_path(
    path: str | Path, progress: Progress = no_progress, *, encoding: str | None = None
) -> Imported:
    """The conversations in a file, or in a folder at any depth, with one receipt. `encoding`
    names the encoding of text files, in place of the one that is detected."""
    file = Path(path)
    if os.path.isdir(file):
        with _named(str(path)):
            job = _Import(file.resolve().name, progress, encoding)
            return job.of_many(worth_reading(folder_members(file, job.notes), job.notes))
    with _named(str(path)):
        data = read_file(file)
    return load_bytes(data, file.name, progress, encoding=encoding)


def load_bytes(
    data: bytes, name: str, progress: Progress = no_progress, *, encoding: str | None = None
) -> Imported:
    """The conversations in a file's bytes, at least one. An error's message starts with `name`."""
    with _named(name):
        return _Import(name, progress, encoding).of_one(data)


def load_files(
    files: Sequence[tuple[str, bytes]],
    progress: Progress = no_progress,
    *,
    encoding: str | None = None,
) -> Imported:
    """Files given by name and content, read together with one receipt."""
    if len(files) == 1:
        return load_bytes(files[0][1], files[0][0], progress, encoding=encoding)
    name = counted(len(files), "file")
    members = [Member(PurePosixPath(n), len(data), partial(bytes, data), True) for n, data in files]
    with _named(name):
        return _Import(name, progress, encoding).of_many(members)


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except MemdashError as error:
        raise MemdashError(f"{encodable(name)}: {error}") from None


class _Import:
    def __init__(self, name: str, progress: Progress, encoding: str | None) -> None:
        check_encoding(encoding)
        self.notes = Notes()
        self._name = encodable(name)
        self._progress = progress
        self._encoding = encoding
        self._reported = 0.0
        self._scenarios: list[Scenario] = []
        self._formats: dict[str, None] = {}  # an ordered set
        self._pooled: dict[tuple[Format, str], list[Record]] = {}  # of formats that span files
        self._recognised = False
        self._first_failure: str | None = None
        progress(0.0, f"Reading {self._name}")

    def of_one(self, data: bytes) -> Imported:
        limits.check_file_size(len(data))
        data = archive.gunzipped(data)
        if (zipped := archive.zip_of_files(data)) is not None:
            self._read_zip(zipped, PurePosixPath(), _Share(0.0, 1.0))
        else:
            self._read(*self._open(data, self._name), self._name)
        return self._imported()

    def of_many(self, members: Sequence[Member]) -> Imported:
        limits.check_folder_size(sum(member.size for member in members))
        for member, share in _Share(0.0, 1.0).among(members):
            # One file that is over a limit leaves the others worth having.
            with self._reading(member, fatal=()) as file:
                data = archive.gunzipped(member.read())
                if (zipped := archive.zip_of_files(data)) is not None:
                    self._read_zip(zipped, member.path, share)
                else:
                    self._read_member(data, file, share)
        return self._imported()

    def _imported(self) -> Imported:
        for (found, label), records in self._pooled.items():
            self._read(found, label, records, self._name)
        if not self._scenarios:
            if not (self._recognised or self._first_failure):
                raise UnknownFormatError
            raise MemdashError(
                self._first_failure
                or "it holds no message with text. Add some, or export it again."
            )
        self._progress(1.0, f"Reading {self._name}")
        scenarios = with_distinct_names(self._scenarios)
        receipt = self.notes.receipt(self._name, " + ".join(self._formats), scenarios)
        return Imported(scenarios, receipt)

    def _open(self, data: bytes, name: str) -> tuple[Format, str, Iterable[Record]]:
        """A file's format, what the receipt calls it, and its records."""
        records: Iterable[Record]
        if archive.is_zip(data):
            syntax, records = "Excel", workbook_records(data, self.notes)
        else:
            syntax, records = text_records(data, name, self.notes, self._encoding)
        found = scenario_file.FORMAT  # rows can be nothing else
        if syntax not in _TABLES:
            found, records = detect(records)
        self._recognised = True
        if syntax in (*_TABLES, "YAML"):
            return found, f"{found.name} ({syntax})", records
        return found, found.name if syntax == "JSON" else syntax, records

    def _read_zip(self, zipped: zipfile.ZipFile, within: PurePosixPath, whole: "_Share") -> None:
        members = (each._replace(path=within / each.path) for each in archive.zip_members(zipped))
        for member, share in whole.among(worth_reading(members, self.notes)):
            with self._reading(member, fatal=(limits.LimitError,)) as file:
                # Unpacking these too would get round the limit on the unpacked size.
                if member.path.suffix.lower() in (".zip", ".gz"):
                    raise MemdashError("it is an archive inside a ZIP file. Load it on its own.")
                if archive.is_zip(data := member.read()):
                    archive.open_zip(data)  # checks a workbook's limits
                self._read_member(data, file, share)

    @contextmanager
    def _reading(self, member: Member, fatal: tuple[type[Exception], ...]) -> Iterator[str]:
        """Note what goes wrong in one of many files, and go on unless it is `fatal`."""
        file = self.notes.file = encodable(str(member.path))
        try:
            yield file
        except fatal:
            raise
        except (UnknownFormatError, NoConversationError):
            self.notes.leave_out(NO_CONVERSATION)
            if member.is_named:
                self.notes.warn("No conversation was found. Load it alone to see why.")
        except MemdashError as error:
            self._fail(quoted(file), error)
        finally:
            self.notes.file = ""

    def _read_member(self, data: bytes, file: str, share: "_Share") -> None:
        found, label, records = self._open(data, file)
        placed = (r._replace(file=file, done=share.start + share.size * r.done) for r in records)
        if found.spans_files:
            self._pooled.setdefault((found, label), []).extend(self._reporting(placed))
        else:
            self._read(found, label, placed, file)

    def _read(self, found: Format, label: str, records: Iterable[Record], file: str) -> None:
        stem = _name_for(PurePosixPath(self._name, file))
        for record in found.gather(self._reporting(records), self.notes):
            try:
                scenario = self._scenario(found, record.value, stem)
            except limits.LimitError:
                raise
            except MemdashError as error:
                self._fail(_place(record, file if file != self._name else ""), error)
                continue
            if scenario.turns or (scenario.entries and found.read is parse_scenario):
                self._scenarios.append(scenario)
                self._formats[label] = None
            else:
                self.notes.leave_out("conversations with no turns")

    def _scenario(self, found: Format, value: object, name: str) -> Scenario:
        if isinstance(value, MemdashError):
            raise value
        if not isinstance(value, dict):
            raise MemdashError(f"{quoted(value)} is not a conversation. Correct or remove it.")
        try:
            return found.read(value, name, self.notes)
        except WRONG_SHAPE as error:
            missing = isinstance(error, KeyError)
            problem = f"the field {quoted(error.args[0])} is missing" if missing else None
            raise MemdashError(
                f"{problem or 'a field holds the wrong kind of value'} for this format "
                f"({found.name}). Export it again, or correct it."
            ) from None

    def _fail(self, place: str, error: MemdashError) -> None:
        sentence = f"{place}: {error}" if place else str(error)
        self._first_failure = self._first_failure or sentence
        self.notes.leave_out("broken conversations, lines or files")
        self.notes.warn(f"Left out {sentence}" if place else f"Left out a conversation: {error}")

    def _reporting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.done >= self._reported + 0.01:
                self._reported = record.done
                self._progress(min(record.done, 1.0), f"Reading {self._name}")
            yield record


class _Share(NamedTuple):
    """A stretch of the progress bar."""

    start: float
    size: float

    def among(self, members: Sequence[Member]) -> Iterator[tuple[Member, "_Share"]]:
        per_byte, start = self.size / (sum(member.size for member in members) or 1), self.start
        for member in members:
            yield member, _Share(start, member.size * per_byte)
            start += member.size * per_byte


def _name_for(path: PurePosixPath) -> str:
    """For a conversation that has no name of its own."""
    if path.name == "_chat.txt":  # every export from WhatsApp on iOS is called so
        path = path.parent
    return PurePosixPath(path.name.removesuffix(".gz")).stem.strip() or "conversation"


def _place(record: Record, file: str) -> str:
    title = title_of(record.value) if isinstance(record.value, dict) else None
    file = record.file or file
    parts = (file and quoted(file), record.place, title and f"conversation {quoted(title)}")
    return ", ".join(filter(None, parts))
