"""The parts of a turn that are someone's sentences, and not code, headings, tables or output."""

import re
from collections.abc import Iterator

from memdash.text import SENTENCE_END

Span = tuple[int, int]

_LONGEST_SENTENCE = 500  # characters; anything longer is data or code, not a statement
_NOT_PROSE = re.compile(
    r"""(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))
    |^(?s:<([a-z][\w-]{1,40})>.*?(?:</\1>|\Z))      # what a program wrapped in tags
    |\[\w+:[ ][^\]]{0,500}\]                          # [photo: ...]
    |^(?:[ ]{0,8}(?:\#{1,6}[ ]|[|>]|\$[ ]|//|/\*|@@|\+[ ]{2})  # heading, table, quotation, shell
        |[ ]{0,8}\d+(?:→|\t|[ ]?[|│]|:(?!\d\d\b)|[ ]{2})      # a line with its number
        |[\w./-]{1,200}\.\w{1,8}:\d+[:-]                      # a line with its file
        |(?:[ ]{4}|\t)(?![ \t]*(?:[-*+•]|\d+[.)])[ ])         # indented code
        |\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d|\[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b  # a log
        ).*
    |^\*\*[^*\n]{1,200}[^*\n.!]\*\*:?$                # a line in bold is a heading
    |^.{1,200}\n(?:={3,}|-{3,})$""",
    re.MULTILINE | re.VERBOSE,
)
_MARKUP = re.compile(r"[\n`~<[:]")
# A semicolon parts two statements, of which just one may be outdated. "Inc. is" parts none.
_CLAUSE_END = re.compile(
    rf"(?=[\s。！？])(?!(?<=[A-Z]\w\w\.) [a-z])(?:{SENTENCE_END.pattern}|(?<=\w;) )|(?<=[。！？])"
)
_MAY_END = re.compile(r"[.!?;*]\s|[\n。！？]")  # far quicker to search for
_CODE_SIGN = re.compile(r"[{}=(</\"]")
_CODE = re.compile(r"[{}]|[=!]=|=>|\w\(\)|\s=\s|\w\([\w\"']+[,=)]|</|^[\"']\w+[\"']:")
_QUOTED_CODE = re.compile(r"`[^`\n]*`")
_MARKER = re.compile(r"\s*(?:(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[[ x]\] )?)?")


def prose_spans(text: str) -> Iterator[Span]:
    """The start and end of each sentence of prose, less the marker of a list's item."""
    start = 0
    is_plain = text[:1].isalpha() and not _MARKUP.search(text)  # most turns, and quick to tell
    for skipped in () if is_plain else _NOT_PROSE.finditer(text):
        yield from _sentences(text, start, skipped.start())
        start = skipped.end()
    yield from _sentences(text, start, len(text))


def prose_of(text: str) -> str:
    """The text with a line break in place of all that is not prose."""
    return _NOT_PROSE.sub("\n", text)


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    is_one = not _MAY_END.search(text, max(start - 3, 0), end)
    breaks = () if is_one else [found.span() for found in _CLAUSE_END.finditer(text, start, end)]
    for stop, following in (*breaks, (end, end)):
        if 0 < stop - start <= _LONGEST_SENTENCE:
            if not text[start].isalpha() and (marker := _MARKER.match(text, start, stop)):
                start = marker.end()
            sentence = text[start:stop].rstrip()
            if sentence and not (_CODE_SIGN.search(sentence) and _is_code(sentence)):
                yield start, start + len(sentence)
        start = following


def _is_code(sentence: str) -> bool:
    return _CODE.search(_QUOTED_CODE.sub("", sentence)) is not None
