"""The ways in which a line can start a turn. Each way is a shape, and a file keeps to one."""

import re
from collections.abc import Collection, Iterator, Sequence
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
# Under or beside a name in a chat window: a status or a badge, then a time or an age.
_AGE = r"(?i:just now|(?:\d{1,3}|an?) (?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year)s? ago)"
_BADGE = r"(?::[\w+'-]{1,60}:|[\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d]|APP|BOT)"
_BADGES, _SENT = rf"\s*(?:{_BADGE}\s*){{0,8}}+", rf"(?P<stamp>{STAMP}|{_AGE})"
_SENT_BELOW = re.compile(rf"{_BADGES}[\[(]?{_SENT}[\])]?")
_SENT_BESIDE = re.compile(rf"(?P<name>[^\s:][^:]{{0,59}}?)(?:\s\s|\t|\s(?=:\w)){_BADGES}{_SENT}")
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


def named_start(number: int, lines: Sequence[str], names: Collection[str]) -> Start | None:
    """The turn that this line starts, in any shape, if it opens with one of these speakers."""
    line = lines[number].strip()
    start = _start(number, line, lines) if line else None
    for name in names:
        if start and start.name.casefold() == name.casefold():
            return start
        if found := re.match(rf"(?i)({re.escape(name)})(?:$|\s*[:：>|–—-]+(?:\s+|$))", line):
            sent = not line[found.end() :] and "".join(lines[number + 1 : number + 2])
            size = 2 if sent and _sent(sent) else 1
            return Start(number, Shape("label"), found[1], line[found.end() :], lines=size)
    return None


def _sent(line: str) -> str | None:
    """The time or the age that a line holds, if it holds no words beside."""
    could_be = len(line) < _LONGEST_OPENING and (":" in line or line.endswith(("ago", "now")))
    return match["stamp"] if could_be and (match := _SENT_BELOW.fullmatch(line)) else None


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
    is_short = line == head and (":" in line or line.endswith(("ago", "now")))
    if is_short and (match := _SENT_BESIDE.fullmatch(line)) and _is_plain_name(match["name"]):
        return Start(number, Shape("stamp last", "  ", "time"), match["name"], "", match["stamp"])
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
    if (sent := _sent(below)) and is_name(line) and not (number and _sent(lines[number - 1])):
        return Start(number, Shape("stamp last", "\n", "time"), line, "", sent, lines=2)
    return Start(number, Shape("heading"), line) if role_in_chat(line) else None


def _is_plain_name(words: str) -> bool:
    return words[0].isalpha() and is_name(words)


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
