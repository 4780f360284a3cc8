"""The file that --output names. It is written whole or not at all, and never over an input."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memdash.cli import output
from memdash.core import MemdashError


def check_destination(path: Path | None, inputs: Iterable[Path]) -> None:
    """Call this before the work, so that a wrong --output costs neither time nor an input."""
    from memdash.importers.syntax.folder import files_read

    if path is None:
        return
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise MemdashError(f"Cannot write {path}. Give --output a file in a folder that exists.")
    for given in inputs if os.path.isfile(path) else ():
        if any(os.path.exists(file) and path.samefile(file) for file in files_read(given)):
            where = f" in {given}" if given.is_dir() else ""
            raise MemdashError(f"{path} would overwrite an input{where}. Choose another --output.")


def write_file(path: Path, content: str | Iterable[str]) -> None:
    """Write the file whole, from its text or the pieces of it, or leave it as it was."""
    pieces = [content] if isinstance(content, str) else content
    data = (piece.encode("utf-8", "replace") for piece in pieces)
    try:
        if _is_stdout(path):
            output.print_file("".join(pieces))
            sys.stdout.flush()
            sys.stdout = sys.stderr  # whatever the command goes on to say is no part of the file
        elif path.exists() and (not path.is_file() or _names_a_stream(path)):
            with path.open("ab") as stream:
                stream.writelines(data)
        else:
            _replace(path.resolve(), data)  # resolved, so that a symbolic link stays one
    except OSError as error:
        raise MemdashError(
            f"Cannot write {path}: {error.strerror}. Choose another --output."
        ) from error
    output.note(f"Wrote {path}")


def _is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _names_a_stream(path: Path) -> bool:
    """Whether it is like /dev/fd/3, which is to be written to even when it leads to a file."""
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def _replace(path: Path, data: Iterable[bytes]) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    draft = path.with_name(f"{path.name[:50]}.{os.getpid()}.part")
    try:
        # Linux can write a file that has no name yet, so that a kill leaves nothing behind.
        descriptor, is_named = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), False
    except (AttributeError, OSError):
        flags = os.O_CREAT | os.O_EXCL | os.O_WRONLY
        descriptor, is_named = os.open(draft, flags, 0o666 if mode is None else mode), True
    try:
        with open(descriptor, "wb") as file:
            file.writelines(data)
            file.flush()
            os.fsync(descriptor)
            if not is_named:
                # Python follows the link only when given a descriptor, which this path ignores.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
