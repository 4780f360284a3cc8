"""Splits a long turn into passages, the same way for every memory that retrieves."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from memdash.core import Snippet, Turn
from memdash.text import SENTENCE_END

Span = tuple[int, int]  # start and end, in characters
_Cut = tuple[int, int]  # where a passage could start, and how good a place that is

LONGEST_WHOLE = 600  # characters; a turn up to this long is never split
_USUAL = 320  # a passage runs past this only to finish a sentence
_SHORTEST = 40

_BLOCK, _JSON_MEMBER, _CODE_BLOCK, _LIST_ITEM, _LINE, _SENTENCE, _LEAD_IN = 30, 25, 5, 4, 3, 2, 1
_DEEPEST_JSON = _JSON_MEMBER - _CODE_BLOCK - 1

_LINES = re.compile(r"[^\n]+")
_ITEM = re.compile(r"(?:[-*+•]|\d+[.)])\s")
_CALL = re.compile(r"\[(?:call|thought|action|outcome|feedback): ")
_ESCAPED_NEWLINE = re.compile(r"(?<!\\)(?:\\n)++")
_JSON_START = re.compile(r"""[{\[]\s*+["'{\[]""")
_JSON_TOKEN = re.compile(r""""(?:[^"\\\n]++|\\.)*+"?|[][{}]|,\s*+(?=["'{\[])""")
_LAST_RESORTS = tuple(re.compile(rf"(?s:.*){end}") for end in (r"[,;:]\s", r"\s", r"[^\w./-]"))
_VISIBLE = re.compile(r"\S")


def passages(turn: Turn) -> list[Snippet]:
    """A turn as lines of context: itself if it is short, or else one for each passage."""
    body = turn.body
    spans = split(body)
    if len(spans) == 1 and spans[0] == (0, len(body)):
        return [Snippet(f"{turn.speaker}: {body}", (turn.number,))]
    return [excerpt(turn, body, span) for span in spans]


def excerpt(turn: Turn, body: str, span: Span) -> Snippet:
    """The line that sends one span of a turn's body."""
    return Snippet(f"{turn.speaker}: {body[span[0] : span[1]]}", (turn.number,), span=span)


def said(snippet: Snippet, turn: Turn) -> str:
    """What one of a turn's `passages` says, without the speaker's name."""
    return snippet.text[len(turn.speaker) + 2 :]


def split(text: str) -> list[Span]:
    """The spans of a text's passages, in order. Only white space lies between them.

    Each passage ends at the best place within reach: between paragraphs or code blocks, or else
    between JSON members (the outermost first), list items, lines, sentences or words.
    """
    if len(text) <= LONGEST_WHOLE:
        return [(0, len(text))]
    quality = dict(sorted((*_line_cuts(text), *_inline_cuts(text), *_json_cuts(text))))
    places = list(quality)
    spans, end, last = [], 0, len(text.rstrip())
    while visible := _VISIBLE.search(text, end):
        start = visible.start()
        first = bisect_right(places, start + _SHORTEST)
        within_reach = places[first : bisect_right(places, start + _USUAL)]
        if last - start <= _USUAL + _SHORTEST:
            end = last
        elif within_reach:
            end = max(reversed(within_reach), key=quality.__getitem__)
        elif (following := min(places[first : first + 1], default=last)) <= start + LONGEST_WHOLE:
            end = following
        else:
            end = _within_a_sentence(text, start)
        spans.append((start, start + len(text[start:end].rstrip())))
    return spans or [(0, 0)]


def _line_cuts(text: str) -> Iterator[_Cut]:
    in_code = after_code = leads_in = False
    previous_end = 0
    for found in _LINES.finditer(text):
        if not (line := found[0].strip()):
            continue
        is_fence = line.startswith(("```", "~~~"))
        after_blank = text.count("\n", previous_end, found.start()) > 1
        if leads_in or (is_fence and in_code):
            quality = _LEAD_IN  # a heading stays with what it heads
        elif in_code:
            quality = _CODE_BLOCK if after_blank else _LINE
        elif after_blank or after_code or is_fence or line.startswith("#"):
            quality = _BLOCK
        else:
            quality = _LIST_ITEM if _ITEM.match(found[0]) else _LINE
        yield found.start(), quality
        after_code, in_code = in_code and is_fence, in_code != is_fence
        leads_in = line.startswith("#") or line.endswith((":", ":**")) or (is_fence and in_code)
        previous_end = found.end()


def _inline_cuts(text: str) -> Iterator[_Cut]:
    for found in SENTENCE_END.finditer(text):
        after_item_number = text[max(found.start() - 2, 0) : found.start() - 1].isdigit()
        if "\n" not in found[0]:
            yield found.end(), _LEAD_IN if after_item_number else _SENTENCE
    yield from ((found.start(), _BLOCK) for found in _CALL.finditer(text))
    yield from ((found.end(), _LINE) for found in _ESCAPED_NEWLINE.finditer(text))


def _json_cuts(text: str) -> Iterator[_Cut]:
    """After the commas between members, so that a value keeps its key. Broken JSON will do."""
    position = 0
    while opening := _JSON_START.search(text, position):
        depth = 0
        for token in _JSON_TOKEN.finditer(text, opening.start()):
            position, mark = token.end(), text[token.start()]
            depth += (mark in "[{") - (mark in "]}")
            if not depth:
                break
            if mark == ",":
                yield position, _JSON_MEMBER - min(depth, _DEEPEST_JSON)


def _within_a_sentence(text: str, start: int) -> int:
    for pattern in _LAST_RESORTS:
        if found := pattern.match(text, start + _USUAL // 2, start + _USUAL):
            return found.end()
    return start + _USUAL
