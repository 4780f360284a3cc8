"""ZIP, gzip and Zstandard files. Members are read in memory and never written to disk."""

import gzip
import io
import zipfile
import zlib
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import zstandard

from memdash.conversation import limits
from memdash.core import MemdashError
from memdash.importers.syntax.members import Member, is_hidden

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def files_in(data: bytes, within: str) -> list[Member] | None:
    """The files in a ZIP file, with paths below `within`; None for a workbook, which is one too."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGED:
        raise MemdashError("the ZIP file is damaged or cut short. Download it again.") from None
    limits.check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
    # Python cannot bound what the other methods unpack to.
    if any(entry.compress_type not in (0, zipfile.ZIP_DEFLATED) for entry in archive.infolist()):
        raise MemdashError("the ZIP file uses an unusual compression method. Unpack it first.")
    names = archive.namelist()
    if "word/document.xml" in names or "META-INF/manifest.xml" in names:
        raise MemdashError("this is a Word or OpenDocument file. Save it as text, CSV or .xlsx.")
    members = []
    for entry in archive.infolist():
        path = within / PurePosixPath(entry.filename.replace("\\", "/"))
        if not (entry.is_dir() or is_hidden(path.name) or "__MACOSX" in path.parts):
            read = partial(_read_member, archive, entry)
            members.append(Member(path, entry.file_size, read, is_zipped=True))
    return None if "xl/workbook.xml" in names else members


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise MemdashError("it has a password. Unpack it first.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # the stated size, whatever the data holds
    except _DAMAGED:
        raise MemdashError("it is damaged. Download the ZIP file again.") from None


def content_of(member: Member) -> bytes:
    """A file's bytes, unpacked if it is a gzip or Zstandard file."""
    if member.is_zipped:  # to unpack it again would get round the limit on the unpacked size
        if member.path.suffix.lower() in (".zip", ".gz", ".zst"):
            raise MemdashError("it is an archive inside a ZIP file. Load it on its own.")
        return member.read()
    limits.check_file_size(len(data := member.read()))
    content = io.BytesIO()
    if data.startswith(b"\x1f\x8b"):
        stream: Any = gzip.GzipFile(fileobj=io.BytesIO(data))
    elif data.startswith(zstandard.FRAME_HEADER):
        stream = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
    else:
        return data
    try:
        while piece := stream.read(limits.MEGABYTE):  # neither kind states a reliable size
            limits.check_unpacked_size(content.tell() + len(piece))
            content.write(piece)
    except (*_DAMAGED, zstandard.ZstdError):
        raise MemdashError("the packed file is damaged or cut short. Download it again.") from None
    return content.getvalue()
