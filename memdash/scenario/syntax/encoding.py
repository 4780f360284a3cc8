"""Bytes to text, whichever encoding they were saved in."""

import codecs
import re

from memdash.core import MemdashError
from memdash.scenario.receipt import Notes

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_OTHER_FILES = {
    b"%PDF-": "a PDF file. Copy its text and paste that",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain .xlsx or CSV",
    b"{\\rtf": "an RTF file. Save it as plain text",
    b"PAR1": "a Parquet file. Save it as JSON Lines or CSV",
}
_LATIN = ["cp1252", "cp1250", "cp1254"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_SAMPLE = 64 * 1024


def decode(data: bytes, notes: Notes) -> str:
    for start, what in _OTHER_FILES.items():
        if data.startswith(start):
            raise MemdashError(f"this is {what}.")
    encoding = _unicode_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        text = _decode_damaged(data, encoding, error.start, notes)
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if len(_CONTROL.findall(text, 0, _SAMPLE)) * 50 > min(len(text), _SAMPLE) + 50:
        raise MemdashError("this is not a text file, a ZIP file or an .xlsx workbook.")
    return text


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: every other byte of Latin text is zero.
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > min(len(data), 400) / 8 > min(even, odd) * 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_damaged(data: bytes, encoding: str | None, first_bad: int, notes: Notes) -> str:
    text = data.decode(encoding or "utf-8", "replace")
    lost = text.count("\ufffd")
    intact = len(text) - len(text.encode("ascii", "ignore")) - lost
    if encoding or intact > lost:
        line = data.count(b"\n", 0, first_bad) + 1
        notes.warn(f"Damaged characters ({lost:,}, the first on line {line}) now read as \ufffd.")
        return text
    guess = _legacy_encoding(data[max(0, first_bad - 200) :][:_SAMPLE])
    notes.warn(
        f"The file is not UTF-8, and was read as {guess}. If letters look wrong, save it as UTF-8."
    )
    return data.decode(guess, "replace")


def _legacy_encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    lines = sample.splitlines()
    telling = b"\n".join(line for line in lines if not line.isascii())
    runs = _HIGH_RUN.findall(telling)
    high = sum(map(len, runs))
    is_latin = high < 1.6 * len(runs) and high < len(telling) / 4  # accents among plain letters
    guesses = from_bytes(telling, cp_isolation=_LATIN if is_latin else _LATIN + _OTHER_SCRIPTS)
    best = guesses.best()
    # A few accents fit many encodings equally well, and Western European is by far the commonest.
    western = (guess for guess in guesses if "cp1252" in guess.could_be_from_charset)
    if best is None or (is_latin and any(guess.chaos <= best.chaos + 0.02 for guess in western)):
        return "cp1252"
    return best.encoding
