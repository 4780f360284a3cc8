"""Plain `Speaker: text` lines, as typed or as copied from a chat window."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from memdash.scenario import limits
from memdash.scenario.dates import day_comes_first
from memdash.scenario.draft import role_of
from memdash.scenario.receipt import Notes, quoted
from memdash.scenario.syntax.record import Record

_DATE = r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{2,4})"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:\s?[AaPp][Mm])?(?:Z|[+-]\d\d:?\d\d)?"
_WHEN = rf"(?:{_DATE}(?:(?:T|,? ){_CLOCK})?|{_CLOCK})"
_TURN = re.compile(
    rf"(?:[-*•>] |#{{1,4}} |\d{{1,6}}[.)] )?(?:[\[(]?(?P<before>{_WHEN})[\])]?(?: -)?\s{{1,4}})?"
    r"(?P<bold>\*\*|__)?(?P<name>@?[^\W\d_][^:：*()\[\]{}<>=,;!?\"/|\t]{0,39}?)(?: said)?"
    rf"(?: ?[\[(](?:(?P<after>{_WHEN})|(?P<note>[^()\[\]:]{{1,30}}))[\])])?"
    r"(?(bold)(?:(?P=bold)\s?:|:(?P=bold))|\s?[:：])(?!//)(?P<text>.*)",
    re.S,
)
_HEADINGS = re.compile(
    r"(?:notes?|nb|p\.?s|example|for example|warning|error|todo|tip|important|summary|output|input"
    r"|result|reason|source|link|url|title|subject|date|time|agenda|participants|attendees|pros"
    r"|cons|update|edit|status|transcript|exported|generated|created|step|option)(?: \d+)?"
    r"|(?:step|option) \w+",
    re.I,
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]|\x00")
_PARTICLES = frozenset("al bin da de del der di la le van von".split())
_FIRST_TURN_WITHIN = 30  # lines


class _Start(NamedTuple):
    """A line that may start a turn."""

    name: str
    text: str
    when: str | None
    note: str | None
    spaced: bool


def transcript_records(text: str, notes: Notes) -> list[Record]:
    """No records if the text is not a transcript."""
    plain = _TERMINAL_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    lines = [line.rstrip() for line in textwrap.dedent(plain).strip("\n").split("\n")]
    starts = dict(_possible_starts(lines))
    speakers = _speakers(list(starts.values()))
    numbers = [number for number, start in starts.items() if start.name in speakers]
    if not numbers or numbers[0] > _FIRST_TURN_WITHIN:
        return []
    notes.leave_out("lines before the first speaker", sum(map(bool, lines[: numbers[0]])))
    _warn_of_doubts(starts, speakers, notes)
    first_line = text[: len(text) - len(text.lstrip())].count("\n") + 1
    dated = _dates_are_usable([starts[number].when for number in numbers], notes)
    records = []
    for number, end in zip(numbers, [*numbers[1:], len(lines)], strict=True):
        turn = _turn(starts[number], lines[number + 1 : end], dated, notes)
        if turn["text"]:
            records.append(Record(turn, f"line {number + first_line}", end / len(lines)))
        else:
            notes.leave_out("messages with no text")
    return records


def _possible_starts(lines: list[str]) -> Iterator[tuple[int, _Start]]:
    fences = [number for number, line in enumerate(lines) if line.count("```") == 1]
    pairs = zip(fences[::2], fences[1::2], strict=False)
    code = {number for opening, closing in pairs for number in range(opening + 1, closing + 1)}
    certain = 0
    for number, line in enumerate(lines):
        if number not in code and (match := _TURN.match(line.lstrip(" \t\ufeff\u200e"))):
            rest = match["text"]
            spaced = not line[0].isspace() and (not rest[:1].strip() or "：" in line[:50])
            when = match["before"] or match["after"]
            certain += bool(spaced and rest) and _is_name(match["name"], 1)
            limits.check_turns(certain)
            yield number, _Start(match["name"].strip(), rest, when, match["note"], spaced)


def _speakers(starts: list[_Start]) -> set[str]:
    """An indented line, or one with no space after its colon, only follows a known speaker."""
    clear = [start for start in starts if start.spaced] or starts
    counts = Counter(start.name for start in clear)
    with_text = {start.name for start in clear if start.text.strip()}
    bare_names_only = len(with_text) * 2 < len(counts)
    return {
        name
        for name, count in counts.items()
        if _is_name(name, count) and (name in with_text or count > 1 or bare_names_only)
    }


def _is_name(name: str, count: int) -> bool:
    words = name.split()
    if len(words) > 4 or _HEADINGS.fullmatch(name):
        return False
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words[1:])
    return capitalised or (count > 1 and len(words) == 2)


def _warn_of_doubts(starts: dict[int, _Start], speakers: set[str], notes: Notes) -> None:
    counts = Counter(start.name for start in starts.values())
    as_text = [name for name in counts if name not in speakers and len(name.split()) <= 2]
    once = [name for name in counts if name in speakers and counts[name] == 1]
    if as_text:
        notes.warn(
            f"Lines that start with {_listed(as_text)} were read as text, not as a new speaker."
        )
    if once and max(counts.values()) > 1:
        notes.warn(f"Read as speakers with one turn: {_listed(once)}. Indent a line that is text.")


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:5])) + (" and others" if len(names) > 5 else "")


def _dates_are_usable(times: list[str | None], notes: Notes) -> bool:
    year_last = any(time and re.match(r"\d\d?[/-]", time) for time in times)
    if year_last and day_comes_first(times) is None:
        notes.warn(
            "The dates could start with the day or the month, so the turns were kept without "
            "them. Write dates year first, like 2026-03-02."
        )
        return False
    return True


def _turn(start: _Start, more: list[str], dated: bool, notes: Notes) -> dict[str, Any]:
    turn = {"speaker": start.name, "text": "\n".join([start.text, *more]).strip()}
    if start.note and start.note.lower() == "query":
        turn["turn_type"] = "query"
    elif start.note:
        turn["speaker"] += f" ({start.note})"
    if (role := role_of(start.name)) and role != "system":
        turn["role"] = role
    if start.when and not re.match(_DATE, start.when):
        notes.leave_out("times with no date (their turns are kept)")
    elif start.when and dated:
        turn["at"] = start.when
    return turn
