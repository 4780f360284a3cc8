"""From a transcript's text to its turns."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from memdash.conversation import limits
from memdash.conversation.receipt import NO_TEXT, NOTICES, Notes, quoted
from memdash.importers.draft import role_of
from memdash.importers.syntax.record import NoConversationError, Record
from memdash.importers.syntax.transcript import whatsapp
from memdash.importers.syntax.transcript.layout import Layout, is_question, settle
from memdash.importers.syntax.transcript.names import is_name, role_in_chat
from memdash.importers.syntax.transcript.stamps import moments
from memdash.importers.syntax.transcript.starts import (
    Start,
    code_lines,
    is_stamp,
    named_start,
    possible_starts,
)

# Terminal colours, and the marks that steer right-to-left text.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]{0,30}[A-Za-z]|[\x00\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_ODD_SPACE = re.compile(r"[\xa0\u2007\u2009\u202f]")
_RULE = re.compile(r"\n[-*_=]{3,}\Z")  # between the turns of an export
_ELAPSED = re.compile(r"0\d:\d[05]:00")  # Google Meet marks every five minutes
_JSON_LINE = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"', re.M)
_THREAD = re.compile(r"\d+ repl(?:y|ies)(?:\s*Last reply .*)?|Last reply .{1,40}|View thread")
_DISCORD_EXTRAS = re.compile(
    r"^\{(?:Attachments|Reactions|Stickers)\}(?:\n.+)*|^\{Embed\}\n|^=+\nExported .*\n=+", re.M
)


def visible(text: str) -> str:
    """Without invisible marks, and with plain spaces."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def opens_with_stamp(text: str) -> bool:
    """Whether the first line is a message with its time, whatever commas it holds."""
    return any(s.stamp for s in possible_starts(visible(text[:200]).split("\n")[:1]))


def transcript_records(
    text: str, notes: Notes, speakers: Collection[str] = ()
) -> tuple[str, list[Record]]:
    """What the receipt calls this kind of transcript, and its turns: none if it is not one.

    A line that opens with one of the `speakers` starts a turn, whatever the file's layout.
    """
    lines = [line.rstrip() for line in textwrap.dedent(visible(text)).split("\n")]
    starts = list(possible_starts(lines))
    layout = _with_speakers(settle(starts, lines), lines, speakers)
    if not (layout or notes.file) and (found := _JSON_LINE.search(text)):
        line = text.count("\n", 0, found.start()) + 1
        raise NoConversationError(f"line {line}: JSON starts here. Remove the text above it.")
    # Among other files, notes and READMEs are common, and have colons too.
    if not layout or (notes.file and not _is_convincing(layout, lines)):
        return "", []
    limits.check_turns(sum(bool(start.name) for start in layout.starts))
    notes.leave_out(
        "lines before the first speaker", sum(map(bool, lines[: layout.starts[0].line]))
    )
    exported = _is_whatsapp(layout, text)
    if not exported:
        _warn_of_doubts(layout, starts, notes)
    as_exported, with_a_model = text.split("\n"), layout.with_a_model
    ends = [*(start.line for start in layout.starts[1:]), len(lines)]
    spoken: list[tuple[Start, str]] = []
    for start, end in zip(layout.starts, ends, strict=True):
        said = _text(start, lines[start.line + start.lines : end])
        if not start.name:
            notes.leave_out(NOTICES)
        elif exported:
            spoken.append((start, whatsapp.spoken_text(said, as_exported[start.line], notes)))
        else:
            spoken.append((start, said))
            notes.leave_out(NO_TEXT, not said)
    spoken = [(start, said) for start, said in spoken if said]
    times = moments([start.stamp for start, _ in spoken], notes)
    records = [
        Record({**_speaker(start, with_a_model), "text": said, "at": at}, f"line {start.line + 1}")
        for (start, said), at in zip(spoken, times, strict=True)
    ]
    return "WhatsApp export" if exported else "Transcript", records


def _with_speakers(
    layout: Layout | None, lines: Sequence[str], speakers: Collection[str]
) -> Layout | None:
    if not speakers:
        return layout
    starts = layout.starts if layout else []
    taken = code_lines(lines).union(*(range(s.line, s.line + s.lines) for s in starts))
    named = (named_start(at, lines, speakers) for at in range(len(lines)) if at not in taken)
    starts = sorted([*starts, *filter(None, named)])
    return Layout((layout or starts[0]).shape, starts) if starts else None


def _is_convincing(layout: Layout, lines: Sequence[str]) -> bool:
    return layout.is_dialogue or len(layout.starts) == sum(map(bool, lines))


def _is_whatsapp(layout: Layout, text: str) -> bool:
    kind, marks, stamp = layout.shape
    first = layout.starts[0]
    if kind != "stamp first" or not first.text:
        return False
    is_iso = re.match(r"\d{4}-", first.stamp or "")
    if marks == "[":
        has_date = stamp == "date time" or "," in (first.stamp or "")  # a copy has no year
        return "\u200e" in text or (has_date and not is_iso)
    return stamp == "date time" and (marks == "-" or (marks == ":" and not is_iso))


def _text(start: Start, more: list[str]) -> str:
    if start.shape.kind == "stamp last":
        # A chat window shows only the time above each further message by the same person.
        ends = (0, len(more) - 1)
        more = [line for n, line in enumerate(more) if n in ends or not is_stamp(line)]
        more[1:] = [line for line in more[1:] if not _THREAD.fullmatch(line.strip())]
    elif start.text:
        more = [line for line in more if not _ELAPSED.fullmatch(line)]
    text = "\n".join([start.text, *more])
    if start.shape.kind == "stamp first" and not start.text:
        text = _DISCORD_EXTRAS.sub("", text)
    text = text.strip()
    return _RULE.sub("", text).rstrip()


def _speaker(start: Start, with_a_model: bool) -> dict[str, Any]:
    name = start.name.removeprefix("~").strip() or start.name  # WhatsApp's mark for a stranger
    if is_question(start):
        return {"speaker": name, "turn_type": "query"}
    role = role_in_chat(name) if with_a_model else role_of(name)
    return {
        "speaker": f"{name} ({start.note})" if start.note else name,
        "role": None if role == "system" else role,
    }


def _warn_of_doubts(layout: Layout, starts: Sequence[Start], notes: Notes) -> None:
    names, taken = layout.names, {start.line for start in layout.starts}
    passed_over = [
        start.name
        for start in starts
        if start.line not in taken and start.line > layout.starts[0].line and start.name
        if start.name in names
        or (start.shape == layout.shape and len(start.name.split()) <= 2)
        or (len(names) == 1 and is_name(start.name))
    ]
    if passed_over:
        notes.warn(
            f"Some lines that start with {_listed(passed_over)} were read as text, not as a new "
            "turn. To make one a turn, write it like the lines that start the others."
        )
    once = [name for name, count in names.items() if count == 1 and not role_in_chat(name)]
    if once and max(names.values()) > 1 and not layout.shape.stamp:
        notes.warn(f"Read as speakers with one turn: {_listed(once)}. Indent a line that is text.")


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(map(quoted, distinct[:5])) + (" and others" if len(distinct) > 5 else "")
