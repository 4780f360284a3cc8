"""From files and folders to scenarios and a receipt."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from memdash.conversation import limits
from memdash.conversation.model import Scenario
from memdash.conversation.names import with_distinct_names
from memdash.conversation.receipt import Imported, Notes, quoted
from memdash.conversation.selection import EVERYTHING, Selection, by_session
from memdash.conversation.values import encodable
from memdash.core import MemdashError, Progress, no_progress
from memdash.english.counts import counted
from memdash.importers.draft import Draft
from memdash.importers.formats import guard, refused, scenario_file
from memdash.importers.formats.detect import UnknownFormatError, detect
from memdash.importers.formats.interface import WRONG_SHAPE, Format, gather_messages, title_of
from memdash.importers.formats.messages import add_messages
from memdash.importers.outcomes import Grades
from memdash.importers.related import READ_AT_ONCE, related_groups
from memdash.importers.sifting import Found, Kind, sifted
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
    *paths: str | Path,
    progress: Progress = no_progress,
    encoding: str | None = None,
    selection: Selection = EVERYTHING,
) -> Imported:
    """The conversations in files, and in folders at any depth, with one receipt. `encoding`
    names the encoding of text files, in place of the one that is detected."""
    notes, first = Notes(), Path(paths[0])
    name = first.resolve().name if os.path.isdir(first) else first.name
    members = members_at(paths, notes)
    if len(paths) > 1:
        name = members[0].path.name if len(members) == 1 else counted(len(paths), "path")
    return _Import(encodable(name), progress, encoding, notes).of(members, selection)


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
    return _Import(encodable(name), progress, encoding, Notes()).of(members, EVERYTHING)


@dataclass
class _Import:
    """One reading of some files. Only the records of related files are in memory together."""

    name: str
    progress: Progress
    encoding: str | None
    notes: Notes
    grades: Grades = field(default_factory=Grades)
    found: list[Found] = field(default_factory=list)
    # The records of formats that span files, by format and label.
    pools: dict[tuple[Format, str], list[Record]] = field(default_factory=dict)
    failure: str | None = None  # the first
    is_recognised: bool = False  # whether any file was in a known format
    reported: float = 0.0

    def of(self, members: Sequence[Member], selection: Selection) -> Imported:
        self.progress(0.0, f"Reading {self.name}")
        try:
            check_encoding(self.encoding)
            if len(members) == 1 and members[0].is_named:
                self._read_file(members[0], "", 0.0, 1.0)
            else:
                self._read_files(members, 0.0, 1.0)
            self._read_pools("session", "all")
            if not self.found:
                problem = self.failure or (self.is_recognised and _NO_TEXT)
                raise MemdashError(problem) if problem else UnknownFormatError()
            scenarios = _selected(sifted(self.found, self.notes), selection, self.notes)
        except MemdashError as error:
            raise MemdashError(f"{self.name}: {error}") from None
        self.progress(1.0, f"Reading {self.name}")
        formats = " + ".join(dict.fromkeys(each.label for each in self.found))
        return Imported(scenarios, self.notes.receipt(self.name, formats, scenarios))

    def _read_files(self, members: Sequence[Member], start: float, share: float) -> None:
        """Read many files, which take this `share` of the progress bar from `start` on."""
        members = self.grades.take(members)
        per_byte = share / (sum(member.size for member in members) or 1)
        for group in related_groups(members):
            for member in group:
                file = self.notes.file = encodable(str(member.path))
                try:
                    self._read_file(member, file, start, member.size * per_byte)
                except MemdashError as error:
                    self._pass_over(member, file, error)
                start, self.notes.file = start + member.size * per_byte, ""
            self._read_pools("session")

    def _pass_over(self, member: Member, file: str, error: MemdashError) -> None:
        """Note what went wrong in one of many files, unless it must stop the import."""
        if member.is_zipped and isinstance(error, limits.LimitError):
            raise error
        if member.is_named and member.file:  # a path that the user typed
            raise MemdashError(f"{file}: {error}") from None
        if not isinstance(error, UnknownFormatError | NoConversationError):
            self._fail(quoted(file, 200), error)
            return
        self.notes.leave_out(NO_CONVERSATION)
        if member.is_named or _may_be_a_log(member):
            self.notes.warn("No conversation was found. Load it alone to see why.")

    def _read_file(self, member: Member, file: str, start: float, share: float) -> None:
        records: Iterable[Record]
        if member.file and member.size > READ_AT_ONCE and holds_json_lines(member.file):
            syntax, records = "JSON", streamed_records(member.file, self.notes, self.encoding)
        else:
            data = archive.content_of(member)
            refused.check_file(data, member.path.name)
            if not archive.is_zip(data):
                syntax, records = text_records(data, member.path.name, self.notes, self.encoding)
            elif (zipped := archive.files_in(data, file)) is not None and not member.is_zipped:
                self._read_files(worth_reading(zipped, self.notes), start, share)
                return
            else:
                syntax, records = "Excel", workbook_records(data, self.notes)
        found = scenario_file.FORMAT  # rows can be nothing else
        if syntax not in _TABLES:
            found, records = detect(records)
        label = found.name if syntax == "JSON" else syntax
        if syntax in (*_TABLES, "YAML"):
            label = f"{found.name} ({syntax})"
        records = self._reporting(records, file, start, share)
        if found.pooled != "file":
            self.pools.setdefault((found, label), []).extend(records)
            return
        kind: Kind = "own" if found is scenario_file.FORMAT else "export"
        if found is scenario_file.LOOSE or syntax not in ("JSON", "YAML"):
            kind = "export" if member.is_named else "loose"
        problem = self._read(found, label, records, file, kind)
        if problem and file and member.is_named and member.file:
            raise MemdashError(problem)

    def _read_pools(self, *pooled: str) -> None:
        for found, label in [key for key in self.pools if key[0].pooled in pooled]:
            self._read(found, label, self.pools.pop((found, label)), "", "export")

    def _read(
        self, found: Format, label: str, records: Iterable[Record], file: str, kind: Kind
    ) -> str | None:
        """Keep the conversations among the records. If there are none, return why."""
        name = _name_for(PurePosixPath(self.name, file))
        graded = self.grades.of(PurePosixPath(file))
        read, problem = [], _NO_TEXT
        for record in _gathered(found, records, self.notes):
            try:
                scenario = _scenario(found, record.value, Draft(name, self.notes), graded)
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
                read.append(Found(scenario, record.file or file, kind, label))
            else:
                self.notes.leave_out("conversations with no turns")
        self.found += read
        self.is_recognised = True
        return None if read else problem

    def _fail(self, place: str, error: MemdashError) -> None:
        sentence = f"{place}: {error}" if place else str(error)
        self.failure = self.failure or sentence
        self.notes.leave_out("broken conversations, lines or files")
        self.notes.warn(f"Left out {sentence}" if place else f"Left out a conversation: {error}")

    def _reporting(
        self, records: Iterable[Record], file: str, start: float, share: float
    ) -> Iterator[Record]:
        for record in records:
            if (done := start + share * record.done) >= self.reported + 0.01:
                self.reported = done
                self.progress(min(done, 1.0), f"Reading {self.name}")
            yield record._replace(file=file)


def _scenario(found: Format, value: object, draft: Draft, graded: bool | None) -> Scenario:
    if isinstance(value, MemdashError):
        raise value
    if not isinstance(value, dict):
        raise MemdashError(f"{quoted(value)} is not a conversation. Correct or remove it.")
    if found.read is not scenario_file.FORMAT.read:
        draft.rename(title_of(value))
    draft.about["written_by"] = found.writer
    draft.define_tools(value.get("tools") if found.lists else None)
    try:
        if isinstance(read := found.read(value, draft), Scenario):
            return read
        add_messages(draft, read or ())
    except WRONG_SHAPE as error:
        missing = isinstance(error, KeyError)
        problem = f"the field {quoted(error.args[0])} is missing" if missing else None
        raise MemdashError(
            f"{problem or 'a field holds the wrong kind of value'} for this format "
            f"({found.name}). Export it again, or correct it."
        ) from None
    if graded is not None:
        draft.about["succeeded"] = graded
    guard.check_pairs((scenario := draft.scenario()).turns, draft.notes)
    return scenario


def _selected(
    scenarios: list[Scenario], selection: Selection, notes: Notes
) -> tuple[Scenario, ...]:
    """The conversations that were asked for, each agent's beside those of its sub-agents."""
    kept, objections = list[Scenario](), Counter[str]()
    for session in by_session(scenarios):
        if objection := selection.objection(session):
            objections[objection] += len(session)
        else:
            kept += session
    for objection, count in objections.items():
        notes.leave_out(objection, count)
        notes.warn(f"Left out {objection}: {count:,}.")
    if not kept:
        raise MemdashError(f"it holds only {' and '.join(objections)}. Choose others, or all.")
    return with_distinct_names(kept)


def _gathered(found: Format, records: Iterable[Record], notes: Notes) -> Iterable[Record]:
    """A record for each conversation, and then those that are broken or are no objects."""
    if not (gather := gather_messages(*found.lists) if found.lists else found.gather):
        return records
    if found.read is scenario_file.FORMAT.read:  # which keeps them in place
        return gather(records, notes)
    broken: list[Record] = []

    def sound() -> Iterator[Record]:
        for record in records:
            if isinstance(record.value, dict):
                yield record
            else:
                broken.append(record)

    return chain(gather(sound(), notes), broken)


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
