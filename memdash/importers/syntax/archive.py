"""ZIP, gzip and Zstandard files. Members are read in memory and never written to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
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


def zip_of_files(data: bytes) -> zipfile.ZipFile | None:
    """The archive, if this is a ZIP file and not a workbook, which is one too."""
    if not is_zip(data):
        return None
    names = (archive := open_zip(data)).namelist()
    if "word/document.xml" in names or "META-INF/manifest.xml" in names:
        raise MemdashError("this is a Word or OpenDocument file. Save it as text, CSV or .xlsx.")
    return None if "xl/workbook.xml" in names else archive


def zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename.replace("\\", "/"))
        if not (entry.is_dir() or is_hidden(path.name) or "__MACOSX" in path.parts):
            yield Member(path, entry.file_size, partial(_read_member, archive, entry))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise MemdashError("it has a password. Unpack it first.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # the stated size, whatever the data holds
    except _DAMAGED:
        raise MemdashError("it is damaged. Download the ZIP file again.") from None


def unpacked(data: bytes) -> bytes:
    """The content of a gzip or Zstandard file; any other data as it is."""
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
