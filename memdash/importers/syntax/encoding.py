"""Bytes to text, whichever encoding they were saved in."""

import re

from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError
from memdash.importers.syntax.record import NoConversationError

# Each further single-byte encoding would be mistaken for Western European in some short files.
_DETECTED = (
    *("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "big5", "cp949"),
)
_OTHER_FILES = {
    b"%PDF-": "a PDF file. Copy its text and paste that",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain .xlsx or CSV",
    b"{\\rtf": "an RTF file. Save it as plain text",
    b"PAR1": "a Parquet file. Save it as JSON Lines or CSV",
}
_LINE_END = re.compile(r"\r\r\n|\r\n?")
_NOT_ASCII = re.compile(r"[^\x00-\x7f].*")


def decode(data: bytes, notes: Notes, encoding: str | None = None) -> str:
    """The text of a file, in `encoding` or else in the one that chardet detects. Each of its
    lines ends in a line feed alone."""
    import chardet

    for opening, what in _OTHER_FILES.items():
        if data.startswith(opening):
            raise NoConversationError(f"this is {what}.")
    encoding = (
        encoding
        or chardet.detect(
            data, include_encodings=_DETECTED, max_bytes=len(data) or 1, compat_names=False
        )["encoding"]
    )
    # chardet names none for a log with terminal colours, or a speaker called "BM".
    text = data.decode(encoding or "utf-8", "replace").lstrip("\ufeff").rstrip("\x00\x1a")
    text = _LINE_END.sub("\n", text) if "\r" in text else text
    if lost := text.count("\ufffd"):
        if not encoding and lost * 10 > len(text):
            raise NoConversationError("this is not a text file, a ZIP file or an .xlsx workbook.")
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        notes.warn(f"Damaged characters ({lost:,}, the first on line {line}) read as \ufffd.")
    if encoding and "utf" not in encoding.lower() and (found := _NOT_ASCII.search(text)):
        start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 30)
        notes.encoding = encoding
        notes.warn(
            f"Read as {encoding}, not Unicode: {quoted(text[start : found.end()], 80)}. If its "
            "letters are wrong, choose another encoding (--encoding on the command line)."
        )
    return text


def check_encoding(name: str | None) -> None:
    try:
        b"text".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise MemdashError(
            f"there is no encoding {quoted(name)}. Name one such as utf-8, cp1250 or shift_jis."
        ) from None
