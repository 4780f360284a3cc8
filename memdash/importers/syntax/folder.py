"""Files and folders on disk."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from memdash.conversation import limits
from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError
from memdash.importers.syntax.members import Member, is_hidden, worth_reading


def read_file(file: Path) -> bytes:
    try:
        limits.check_file_size(size := file.stat().st_size)
        with file.open("rb") as stream:
            # A pipe has no size to check.
            return stream.read() if size else stream.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise MemdashError(f"{error.strerror}. Check the path.") from None


def files_read(path: Path) -> list[Path]:
    """The files that an import of `path` opens, in order: itself, or those in the folder."""
    return [member.file for member in members_at([path], Notes()) if member.file]


def members_at(paths: Sequence[str | Path], notes: Notes) -> list[Member]:
    """The files that are named, and those worth reading in the folders that are."""
    members: list[Member] = []
    for path in map(Path, paths):
        if os.path.isdir(path):
            found = worth_reading(folder_members(path, notes), notes)
            if not found and len(paths) > 1:
                notes.warn(f"{quoted(path, 200)} holds no file that could be a conversation.")
            within = PurePosixPath(path.as_posix() if len(paths) > 1 else "")
            members += (each._replace(path=within / each.path) for each in found)
        else:
            size = os.path.getsize(path) if os.path.isfile(path) else 0
            members.append(Member(PurePosixPath(path), size, partial(read_file, path), True, path))
    return members


def folder_members(top: Path, notes: Notes) -> Iterator[Member]:
    """Every ordinary file under `top`, at any depth. Hidden files are passed over. No link is
    followed: what it leads to is either read anyway, or outside the folder that was named."""

    def report(error: OSError) -> None:
        notes.warn(f"Left out the folder {quoted(Path(error.filename).name)}: {error.strerror}.")

    seen = 0
    for folder, inner, names in os.walk(top, onerror=report):
        inner[:] = sorted(name for name in inner if not is_hidden(name))
        for file in (Path(folder, name) for name in sorted(inner + names) if not is_hidden(name)):
            limits.check_file_count(seen := seen + 1)
            path = PurePosixPath(*file.relative_to(top).parts)
            if os.path.islink(file):
                notes.leave_out("links")
                if not Path(os.path.realpath(file)).is_relative_to(top.resolve()):
                    notes.warn(f"{quoted(path)} links out of the folder. Name it, to read it.")
            elif os.path.isfile(file):
                yield Member(path, file.stat().st_size, partial(read_file, file), file=file)
