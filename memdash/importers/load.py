"""From files and folders to scenarios and a receipt."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memdash.conversation import limits
from memdash.conversation.model import Scenario
from memdash.conversation.names import Names
from memdash.conversation.receipt import Imported, Notes, Receipt, quoted
from memdash.conversation.selection import EVERYTHING, Selection, Session, by_session
from memdash.conversation.values import encodable
from memdash.core import MemdashError, Progress, no_progress
from memdash.english.counts import counted
from memdash.importers.draft import Draft
from memdash.importers.formats import guard, refused, scenario_file
from memdash.importers.formats.detect import UnknownFormatError, detect
from memdash.importers.formats.interface import WRONG_SHAPE, Format, title_of
from memdash.importers.outcomes import Grades
from memdash.importers.related import READ_AT_ONCE, related_groups
from memdash.importers.sifting import Found, Kind, Sieve
from memdash.importers.syntax import archive
from memdash.importers.syntax.detect import text_records
from memdash.importers.syntax.encoding import check_encoding
from memdash.importers.syntax.folder import members_at
from memdash.importers.syntax.json_text import holds_json_lines, streamed_records
from memdash.importers.syntax.members import NO_CONVERSATION, Member, worth_reading
from memdash.importers.syntax.record import NoConversationError, Record
from memdash.importers.syntax.workbook import workbook_records

_NO_TEXT = "it holds no message with text. Add some, or export it again."
_TABLES = ("Excel", "CSV", "TSV")
# Every export from WhatsApp on iOS, and every task of Cline, has the same name.
_COMMON_NAMES = ("_chat.txt", "api_conversation_history.json")
_LIKE_A_LOG = re.compile(rb'(?i)"(?:role|tool_?calls?|tool_use|usage|\w*put_?tokens)" ?:')


def load_path(
    path: str | Path,
    progress: Progress = no_progress,
    *,
    encoding: str | None = None,
    selection: Selection = EVERYTHING,
) -> Imported:
    """The conversations in a file, or in a folder at any depth, with one receipt. `encoding`
    names the encoding of text files, in place of the one that is detected."""
    return sessions([path], progress, encoding=encoding, selection=selection).all()


def sessions(
    paths: Sequence[str | Path],
    progress: Progress = no_progress,
    *,
    encoding: str | None = None,
    selection: Selection = EVERYTHING,
) -> "Import":
    """The sessions in files and folders, each read only when its turn comes.

    for session in sessions([Path.home() / ".codex/sessions"]):
        print(session[0].name, len(session) - 1, "sub-agents")
    """
    notes, first = Notes(), Path(paths[0])
    name = first.resolve().name if os.path.isdir(first) else first.name
    members = members_at(paths, notes)
    if len(paths) > 1:
        name = members[0].path.name if len(members) == 1 else counted(len(paths), "path")
    return Import(name, members, progress, encoding, selection, notes)


def load_bytes(
    data: bytes, name: str, progress: Progress = no_progress, *, encoding: str | None = None
) -> Imported:
    """The conversations in a file's bytes, at least one. An error's message starts with `name`."""
    return load_files([(name, data)], progress, encoding=encoding)


def load_files(
    files: Sequence[tuple[str, bytes]],
    progress: Progress = no_progress,
    *,
    encoding: str | None = None,
) -> Imported:
    """Files given by name and content, read together with one receipt."""
    name = files[0][0] if len(files) == 1 else counted(len(files), "file")
    members = [Member(PurePosixPath(n), len(data), partial(bytes, data), True) for n, data in files]
    return Import(name, members, progress, encoding, EVERYTHING, Notes()).all()


class Import:
    """One reading of some files. Iterate over it once, for their sessions; then its `receipt` is
    complete. Related files are read together, and nothing of them is kept afterwards."""

    def __init__(
        self,
        name: str,
        members: Sequence[Member],
        progress: Progress,
        encoding: str | None,
        selection: Selection,
        notes: Notes,
    ) -> None:
        self.notes = notes
        self._name = encodable(name)
        self._members = members
        self._is_one_file = len(members) == 1 and members[0].is_named
        self._progress = progress
        self._encoding = encoding
        self._selection = selection
        self._reported = 0.0
        self._grades = Grades()
        self._found: list[Found] = []
        self._formats: dict[str, None] = {}  # an ordered set
        self._pooled: dict[tuple[Format, str], list[Record]] = {}  # of formats that span files
        self._recognised = False
        self._first_failure: str | None = None

    @property
    def receipt(self) -> Receipt:
        return self.notes.receipt(self._name, " + ".join(self._formats))

    def all(self) -> Imported:
        return Imported(tuple(each for session in self for each in session), self.receipt)

    def __iter__(self) -> Iterator[Session]:
        self._progress(0.0, f"Reading {self._name}")
        try:
            check_encoding(self._encoding)
            yield from self._sessions()
        except MemdashError as error:
            raise MemdashError(f"{self._name}: {error}") from None
        self._progress(1.0, f"Reading {self._name}")

    def _sessions(self) -> Iterator[Session]:
        sieve, names, objections = Sieve(self.notes), Names(), Counter[str]()
        members = self._members if self._is_one_file else self._grades.take(self._members)
        for is_last in self._read_groups(members, _Share(0.0, 1.0), in_zip=False):
            if is_last:
                self._read_pooled("all")
            batch, self._found = self._found, []
            for session in by_session(sieve.sift(batch, is_last)):
                if objection := self._selection.objection(session):
                    objections[objection] += len(session)
                else:
                    self.notes.keep(session)
                    yield tuple(map(names.distinct, session))
        for objection, count in objections.items():
            self.notes.leave_out(objection, count)
            self.notes.warn(f"Left out {objection}: {count:,}.")
        if self.notes.kept:
            return
        if objections:
            raise MemdashError(f"it holds only {' and '.join(objections)}. Choose others, or all.")
        if self._recognised or self._first_failure:
            raise MemdashError(self._first_failure or _NO_TEXT)
        raise UnknownFormatError

    def _read_groups(
        self, members: Sequence[Member], whole: "_Share", in_zip: bool
    ) -> Iterator[bool]:
        """Read each group of related files, and tell after each whether it was the last."""
        groups = related_groups(members)
        shares = whole.among([member for group in groups for member in group])
        for group in groups:
            for member, share in zip(group, shares, strict=False):
                with self._reading(member, in_zip) as file:
                    self._read_file(member, file, share, in_zip)
            self._read_pooled("session")
            yield group is groups[-1]

    @contextmanager
    def _reading(self, member: Member, in_zip: bool) -> Iterator[str]:
        """Note what goes wrong in one of many files, and go on to the next."""
        if self._is_one_file and not in_zip:
            yield ""
            return
        file = self.notes.file = encodable(str(member.path))
        try:
            yield file
        except MemdashError as error:
            if in_zip and isinstance(error, limits.LimitError):
                raise
            if member.is_named and member.file:  # a path that the user typed
                raise MemdashError(f"{file}: {error}") from None
            if not isinstance(error, UnknownFormatError | NoConversationError):
                self._fail(quoted(file, 200), error)
                return
            self.notes.leave_out(NO_CONVERSATION)
            if member.is_named or _may_be_a_log(member):
                self.notes.warn("No conversation was found. Load it alone to see why.")
        finally:
            self.notes.file = ""

    def _read_file(self, member: Member, file: str, share: "_Share", in_zip: bool) -> None:
        records: Iterable[Record]
        if member.file and member.size > READ_AT_ONCE and holds_json_lines(member.file):
            syntax, records = "JSON", streamed_records(member.file, self.notes, self._encoding)
        else:
            # Unpacking these too would get round the limit on the unpacked size.
            if in_zip and member.path.suffix.lower() in (".zip", ".gz", ".zst"):
                raise MemdashError("it is an archive inside a ZIP file. Load it on its own.")
            data = member.read()
            if not in_zip:
                limits.check_file_size(len(data))
                data = archive.unpacked(data)
            refused.check_file(data, member.path.name)
            if not archive.is_zip(data):
                syntax, records = text_records(data, member.path.name, self.notes, self._encoding)
            elif (zipped := archive.zip_of_files(data)) is not None and not in_zip:
                self._read_zip(zipped, PurePosixPath(file), share)
                return
            else:
                syntax, records = "Excel", workbook_records(data, self.notes)
        found = scenario_file.FORMAT  # rows can be nothing else
        if syntax not in _TABLES:
            found, records = detect(records)
        self._recognised = True
        label = found.name if syntax == "JSON" else syntax
        if syntax in (*_TABLES, "YAML"):
            label = f"{found.name} ({syntax})"
        placed = (r._replace(file=file, done=share.start + share.size * r.done) for r in records)
        if found.pooled != "file":
            self._pooled.setdefault((found, label), []).extend(self._reporting(placed))
            return
        kind: Kind = "own" if found.read is scenario_file.FORMAT.read else "export"
        if found is scenario_file.LOOSE or syntax not in ("JSON", "YAML"):
            kind = "export" if member.is_named else "loose"
        problem = self._read(found, label, placed, file, kind)
        if problem and file and member.is_named and member.file:
            raise MemdashError(problem)

    def _read_zip(self, zipped: zipfile.ZipFile, within: PurePosixPath, whole: "_Share") -> None:
        members = (each._replace(path=within / each.path) for each in archive.zip_members(zipped))
        readable = self._grades.take(worth_reading(members, self.notes))
        list(self._read_groups(readable, whole, in_zip=True))

    def _read_pooled(self, pooled: str) -> None:
        for found, label in [key for key in self._pooled if key[0].pooled == pooled]:
            self._read(found, label, self._pooled.pop((found, label)), "", "export")

    def _read(
        self, found: Format, label: str, records: Iterable[Record], file: str, kind: Kind
    ) -> str | None:
        """Keep the conversations among the records. If there are none, return why."""
        name, graded = (
            _name_for(PurePosixPath(self._name, file)),
            self._grades.of(PurePosixPath(file)),
        )
        read, problem = [], _NO_TEXT
        for record in _gathered(found, self._reporting(records), self.notes):
            try:
                scenario = self._scenario(found, record.value, name, graded)
            except limits.LimitError:
                raise
            except MemdashError as error:
                place = _place(record._replace(file=""), "")
                problem = f"{place}: {error}" if place else str(error)
                if isinstance(error, guard.NotUnderstoodError) and (file or not record.file):
                    raise MemdashError(problem) from None
                self._fail(_place(record, file), error)
                continue
            if scenario.turns or (scenario.entries and found.read is scenario_file.FORMAT.read):
                read.append(Found(scenario, record.file or file, kind))
            else:
                self.notes.leave_out("conversations with no turns")
        if not read:
            return problem
        self._found += read
        self._formats[label] = None
        return None

    def _scenario(self, found: Format, value: object, name: str, graded: bool | None) -> Scenario:
        if isinstance(value, MemdashError):
            raise value
        if not isinstance(value, dict):
            raise MemdashError(f"{quoted(value)} is not a conversation. Correct or remove it.")
        draft = Draft(name, self.notes)
        if found.read is not scenario_file.FORMAT.read:
            draft.rename(title_of(value))
        draft.about["written_by"] = found.writer
        try:
            if written := found.read(value, draft):
                return written
        except WRONG_SHAPE as error:
            missing = isinstance(error, KeyError)
            problem = f"the field {quoted(error.args[0])} is missing" if missing else None
            raise MemdashError(
                f"{problem or 'a field holds the wrong kind of value'} for this format "
                f"({found.name}). Export it again, or correct it."
            ) from None
        if graded is not None:
            draft.about["succeeded"] = graded
        guard.check_pairs((scenario := draft.scenario()).turns, self.notes)
        return scenario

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

    def among(self, members: Sequence[Member]) -> Iterator["_Share"]:
        per_byte, start = self.size / (sum(member.size for member in members) or 1), self.start
        for member in members:
            yield _Share(start, member.size * per_byte)
            start += member.size * per_byte


def _gathered(found: Format, records: Iterable[Record], notes: Notes) -> Iterable[Record]:
    """A record for each conversation, and then those that are broken or are no objects."""
    if not found.gather or found.read is scenario_file.FORMAT.read:  # which keeps them in place
        return found.gather(records, notes) if found.gather else records
    broken: list[Record] = []

    def sound() -> Iterator[Record]:
        for record in records:
            if isinstance(record.value, dict):
                yield record
            else:
                broken.append(record)

    return chain(found.gather(sound(), notes), broken)


def _may_be_a_log(member: Member) -> bool:
    """Whether a file in which nothing was found is worth a warning."""
    if ".jsonl" in member.path.suffixes or ".ndjson" in member.path.suffixes:
        return member.size > 0
    return member.path.suffix == ".json" and bool(_LIKE_A_LOG.search(member.read()))


def _name_for(path: PurePosixPath) -> str:
    """For a conversation that has no name of its own."""
    if path.name in _COMMON_NAMES and path.parent.name:
        path = path.parent
    return PurePosixPath(re.sub(r"\.(?:gz|zst)$", "", path.name)).stem.strip() or "conversation"


def _place(record: Record, file: str) -> str:
    title = title_of(record.value) if isinstance(record.value, dict) else None
    file = record.file or file
    parts = (file and quoted(file, 200), record.place, title and f"conversation {quoted(title)}")
    return ", ".join(filter(None, parts))
