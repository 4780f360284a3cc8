"""ZIP and gzip files. Members are read in memory and never written to disk."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from memdash.core import MemdashError
from memdash.scenario import limits
from memdash.scenario.receipt import Notes, quoted

_READABLE = {".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".csv", ".tsv", ".txt", ".md", ".xlsx"}
_EXPORT = re.compile(r"conversations(-\d+)?\.json")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGED:
        raise MemdashError("the ZIP file is damaged or cut short. Download it again.") from None
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    # Python cannot bound what the other methods unpack to.
    if any(member.compress_type not in (0, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise MemdashError("the ZIP file uses an unusual compression method. Unpack it first.")
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    if "word/document.xml" in names or "META-INF/manifest.xml" in names:
        raise MemdashError("this is a Word or OpenDocument file. Save it as text, CSV or .xlsx.")
    return "xl/workbook.xml" in names


def members_to_read(archive: zipfile.ZipFile, notes: Notes) -> list[zipfile.ZipInfo]:
    files = [
        (member, path)
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not (path := path_of(member)).name.startswith(".")
        and not (member.filename.endswith("/") or "__MACOSX" in path.parts)
    ]
    # Beside a chat export's conversations lie its attachments, which may look like transcripts.
    chosen = [member for member, path in files if _EXPORT.fullmatch(path.name)]
    chosen = chosen or [member for member, path in files if path.suffix.lower() in _READABLE]
    for _, path in files:
        if path.suffix.lower() == ".zip":
            notes.warn(f"{quoted(path)} is a ZIP file inside the ZIP file. Load it on its own.")
    notes.leave_out("files that hold no conversation", len(files) - len(chosen))
    return chosen


def path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise MemdashError("it has a password. Unpack it first.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # the stated size, whatever the data holds
    except _DAMAGED:
        raise MemdashError("it is damaged. Download the ZIP file again.") from None


def gunzipped(data: bytes) -> bytes:
    """The content of a gzip file; any other data as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            # gzip states no reliable size, so measure it before holding any of it.
            while stream.read(limits.MEGABYTE):
                limits.check_unpacked_size(stream.tell())
            stream.seek(0)
            return stream.read()
    except _DAMAGED:
        raise MemdashError("the gzip file is damaged or cut short. Download it again.") from None
