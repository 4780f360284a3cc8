"""The ways in which a line can start a turn. Each way is a shape, and a file keeps to one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.importers.syntax.transcript.names import is_name, role_in_chat
from memdash.importers.syntax.transcript.stamps import STAMP, parts_of

_COLON = r"(?:(?<!\d):|:(?!\d)|：)(?!//)"  # not that of a time or an address
_BOLD = r"(?:\*\*|__)"
_STAMP_FIRST = re.compile(
    rf"(?:[-*] )?{_BOLD}?(?P<open>[\[(])?(?P<stamp>{STAMP})(?: --> [\d:.,]+)?(?(open)[\])]){_BOLD}?"
    r"(?:(?P<mark> ?[-–—|:])?\s+|(?<=\])|$)"
)
_SENDER = re.compile(
    r"<[ @+%~&]?(?P<nick>[^\s<>]{1,40})>:?(?:\s|$)"
    r"|(?P<column>[^\s:][^\t:]{0,39})\t"
    r"|From\s++(?P<zoom>[^:]{1,60}?)(?:\s++[Tt]o\s[^:]{1,60})?\s?:"
    rf"|{_BOLD}?(?P<name>[^:：]{{1,80}}?){_BOLD}?\s?{_COLON}{_BOLD}?"
)
_LABEL = re.compile(
    rf"(?P<lead>[-*•>] |#{{1,6}} |\d{{1,6}}[.)] )?(?P<bold>{_BOLD})?"
    r"(?P<name>(?:\+\d[\d ()-]{5,20}|[^\s:：*(\[<>=;!?\"/|{}][^:：*()\[\]{}<>=;!?\"/|\t]{0,59}?))"
    r"(?<!\s)"
    rf"(?P<said> said)?(?(bold)(?P=bold)?)(?: ?[\[(](?P<note>[^()\[\]:]{{1,30}})[\])])??"
    rf"(?:(?: ?[\[(]| - | ++)(?P<stamp>{STAMP})[\])]?)?(?(bold)(?P=bold)?)"
    rf"\s?{_COLON}(?(bold)(?P=bold)?)"
)
_STAMP_LAST = re.compile(
    rf"(?P<lead>#{{1,6}} )?{_BOLD}?\[?(?P<name>[^\s:][^:]{{0,59}}?)(?<!\s)\]?{_BOLD}?"
    rf"(?P<mark>,? ?[\[(]|\s++[-–—·•]\s++|\s{{2,}}+[\[(]?|\t| )(?P<stamp>{STAMP})[\])]?{_BOLD}?$"
)
_BRACKETED = re.compile(
    r"(?:<[@+]?(?P<nick>[^\s<>/=]{1,40})>|\[(?P<name>[^\[\]]{1,40})\]):?(?: |$)"
)
_HEADING = re.compile(rf"(?:(?P<lead>#{{1,6}} ){_BOLD}?|{_BOLD})(?P<name>[^*:]{{1,60}}?){_BOLD}?$")
_STAMP_ALONE = re.compile(rf"\s*[\[(]?(?P<stamp>{STAMP})[\])]?")
_OPENS_CODE = re.compile(r"(?:^\s*|:\s*)```(?P<language>[\w+#-]*)$")
_LONGEST_OPENING = 200


class Shape(NamedTuple):
    kind: str  # "stamp first", "stamp last", "label", "brackets" or "heading"
    marks: str = ""  # the punctuation that tells shapes of a kind apart
    stamp: str = ""  # what its timestamp holds: "date", "time", "date time" or nothing


class Start(NamedTuple):
    """A line that may start a turn."""

    line: int  # from 0
    shape: Shape
    name: str  # empty where a stamp has no sender after it
    text: str = ""
    stamp: str | None = None
    note: str | None = None  # in brackets after the name
    lines: int = 1  # that it takes up
    weak: bool = False  # indented, or with no space after its colon


def possible_starts(lines: Sequence[str]) -> Iterator[Start]:
    for number, line in enumerate(lines):
        if line and (start := _start(number, line.lstrip(), lines)):
            yield start._replace(weak=True) if line[0].isspace() else start


def is_stamp(line: str) -> bool:
    return len(line) < _LONGEST_OPENING and bool(_STAMP_ALONE.fullmatch(line))


def code_lines(lines: Sequence[str]) -> set[int]:
    """The lines inside fenced code. Backticks in mid-sentence open nothing."""
    inside: set[int] = set()
    opened = None
    for number, line in enumerate(lines):
        if "```" not in line:
            continue
        opening = _OPENS_CODE.search(line[-_LONGEST_OPENING:])
        if opened is not None and line.endswith("```") and not line.endswith(": ```"):
            inside.update(range(opened + 1, number + 1))
            opened = None
        elif opening:
            opened = number
    return inside


def _start(number: int, line: str, lines: Sequence[str]) -> Start | None:
    head = line[:_LONGEST_OPENING]
    if match := _STAMP_FIRST.match(head):
        return _after_stamp(number, match, line[match.end() :])
    if (":" in head or "：" in head) and (match := _LABEL.match(head)):
        return _labelled(number, match, line[match.end() :])
    if match := _BRACKETED.match(head):
        name = match["nick"] or match["name"]
        if not is_stamp(rest := line[match.end() :]):
            return Start(number, Shape("brackets", line[0]), name.strip(), rest)
    if line != head:
        return None
    if ":" in line and (match := _STAMP_LAST.match(line)):
        mark = re.sub(r"\s\s+|\t", "  ", match["mark"])
        shape = Shape("stamp last", (match["lead"] or "") + mark, "time")
        return Start(number, shape, match["name"].strip(), "", match["stamp"])
    if match := _HEADING.match(line):
        return Start(number, Shape("heading", match["lead"] or "**"), match["name"].strip())
    below = lines[number + 1] if number + 1 < len(lines) else ""
    # Straight after a time stands a message, and below it the time of the next.
    is_message = ":" in below and number > 0 and is_stamp(lines[number - 1])
    if ":" in below and is_stamp(below) and is_name(line) and not is_message:
        shape = Shape("stamp last", "\n", "time")
        return Start(number, shape, line, "", below.strip(" \t[]()"), lines=2)
    return Start(number, Shape("heading"), line) if role_in_chat(line) else None


def _after_stamp(number: int, match: re.Match[str], rest: str) -> Start | None:
    if not rest:
        return None
    marks = (match["open"] or "") + re.sub("[–—]", "-", match["mark"] or "").strip()
    shape = Shape("stamp first", marks, _holds(match["stamp"]))
    if not (sender := _SENDER.match(rest[:_LONGEST_OPENING])):
        return Start(number, shape, "", rest, match["stamp"])
    name = (sender["nick"] or sender["column"] or sender["zoom"] or sender["name"]).strip()
    note = "query" if name.lower().endswith(" (query)") else None
    name = name[: -len(" (query)")] if note else name
    return Start(number, shape, name, rest[sender.end() :], match["stamp"], note)


def _labelled(number: int, match: re.Match[str], rest: str) -> Start:
    lead = re.sub(r"\d+[.)]", "1.", match["lead"] or "")
    marks = lead + ("**" if match["bold"] else "") + (match["said"] or "")
    shape = Shape("label", marks, "time" if match["stamp"] else "")
    weak = bool(rest[:1].strip()) and "：" not in match[0]
    return Start(number, shape, match["name"].strip(), rest, match["stamp"], match["note"], 1, weak)


def _holds(stamp: str) -> str:
    date, rest = parts_of(stamp)
    return " ".join(filter(None, (date and "date", rest.strip() and "time")))
