"""Meeting captions, as WebVTT or SRT. A run of cues by one speaker is one turn."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.syntax.record import Record
from memdash.importers.syntax.transcript.names import is_name
from memdash.importers.syntax.transcript.read import visible

_TIMING = r"[\d:]{3,12}[.,]\d+ *--> *\d"
_CAPTIONS = re.compile(rf"\s*(?:WEBVTT|(?P<srt>\d+[ \t]*\n+)?{_TIMING})")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[vcibu]|ruby|rt|lang|font)(?:[. ][^<>]*)?>|<[\d:.]+>|\{\\an\d\}")
_PREFIX = re.compile(
    r"(?:>>|-)? *(?:\[(?P<square>[^\[\]]{1,60})\](?::|(?= \S))|\((?P<round>[^()]{1,60})\)$"
    r"|(?P<name>[^:：]{1,60}?)(?::(?: |$)|：))"
)
_IN_IDENTIFIER = re.compile(r'\d+ "([^"]+)"')  # where Webex puts the name
_UNNAMED = "Speaker"
_LONGEST_UNNAMED = 400  # characters; automatic captions may never end a sentence

_Piece = tuple[str | None, str]  # a name where a speaker is named, and some text


def is_captions(text: str) -> bool:
    return bool(_CAPTIONS.match(text))


def caption_records(text: str, notes: Notes) -> tuple[str, list[Record]]:
    """What the receipt calls the file, and its turns."""
    import webvtt

    text = "\n".join(map(str.rstrip, visible(text).strip().split("\n")))
    is_srt = bool((opening := _CAPTIONS.match(text)) and opening["srt"])
    whole = text if is_srt or text.startswith("WEBVTT") else f"WEBVTT\n\n{text}"
    try:
        cues = webvtt.from_buffer(io.StringIO(whole), format="srt" if is_srt else "vtt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError, ValueError):
        raise MemdashError("the captions are damaged. Download them again.") from None
    if (lost := len(re.findall(r"^[\d:.,]+ *-->", text, re.M)) - len(cues)) > 0:
        notes.warn(f"Captions with a broken time or no text were left out: {lost:,}.")
    pieces = list(_pieces(cues))
    if pieces and not any(name for name, _ in pieces):
        notes.warn(f'The captions name no speakers, so every turn is by "{_UNNAMED}".')
    turns = [Record({"speaker": name, "text": " ".join(said)}) for name, said in _turns(pieces)]
    return "SRT captions" if is_srt else "WebVTT captions", turns


def _pieces(cues: Sequence[Any]) -> Iterator[_Piece]:
    """Every cue is held to the file's one way of naming speakers."""
    if any(_VOICE.search(cue.raw_text) for cue in cues):
        for cue in cues:
            unnamed, *voiced = _VOICE.split(cue.raw_text)
            yield None, _plain(unnamed)
            yield from zip(map(_plain, voiced[::2]), map(_plain, voiced[1::2]), strict=True)
        return
    named = [_IN_IDENTIFIER.match(cue.identifier or "") for cue in cues]
    texts = [[_plain(line) for line in cue.lines] or [""] for cue in cues]
    first_lines = [lines[0] for lines in texts]
    name_above = all(len(lines) > 1 and is_name(lines[0]) for lines in texts)
    name_above = name_above and len(set(first_lines)) < len(texts)
    # Where nearly every cue has a name, that may be anything: "Karl's iPhone".
    always_named = sum(bool(_PREFIX.match(line)) for line in first_lines) > 0.8 * len(texts)
    for lines, found in zip(texts, named, strict=True):
        if found:
            yield found[1], " ".join(lines)
        elif name_above and not always_named:
            yield lines[0], " ".join(lines[1:])
        else:
            yield from (_prefixed(line, always_named, n == 0) for n, line in enumerate(lines))


def _prefixed(line: str, always_named: bool, is_first: bool) -> _Piece:
    if (match := _PREFIX.match(line)) and (is_first or line[0] in "->" or not always_named):
        name = (match["name"] or match["square"] or match["round"]).strip()
        if (always_named and is_first) or (not match["round"] and is_name(name)):
            return name, line[match.end() :].strip()
    return None, line


def _turns(pieces: Sequence[_Piece]) -> list[tuple[str, list[str]]]:
    turns: list[tuple[str, list[str]]] = []
    speaker, last = _UNNAMED, ""
    for name, text in pieces:
        speaker = name or speaker
        unnamed = speaker == _UNNAMED
        if not text or (unnamed and text == last):  # rolling captions show each line twice
            continue
        is_new = not turns or turns[-1][0] != speaker
        if unnamed and not is_new:
            is_new = last.endswith(tuple(".!?")) or sum(map(len, turns[-1][1])) > _LONGEST_UNNAMED
        if is_new:
            turns.append((speaker, []))
        turns[-1][1].append(last := text)
    return turns


def _plain(text: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", text)).split())
