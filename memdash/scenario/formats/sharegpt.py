"""ShareGPT: lists of {"from", "value"}, some scraped with their HTML."""

import html
import re

from memdash.scenario.draft import Draft
from memdash.scenario.formats.content import TOOL_CALLS, text_of
from memdash.scenario.formats.interface import (
    Format,
    Json,
    first_of,
    gather_messages,
    holds,
    objects,
    title_of,
)
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes

_LIST_KEYS = ("conversations", "items", "conversation", "messages")
_WRAPPED = re.compile(r"\s*<(?:div|p)[ >]")
_BREAK = re.compile(r"<br ?/?>|</(?:p|div|li|pre|h[1-6]|tr)>")
# Only HTML's own tags: List<Order> is text.
_TAG = re.compile(
    r"</?(?:a|b|blockquote|button|code|div|em|h[1-6]|hr|i|img|li|ol|p|path|pre|rect|span|strong"
    r"|svg|table|tbody|td|th|thead|tr|ul)(?: [^<>]*)?>"
)


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(title_of(record) or name, notes)
    if system := record.get("system"):
        draft.say("system", text_of(system, notes))
    for message in objects(first_of(record, *_LIST_KEYS)):
        if message["from"] in ("function_call", "tool_call"):
            notes.leave_out(TOOL_CALLS)
        else:
            text = _without_html(text_of(message["value"], notes))
            draft.say(message["from"], text, message.get("name"))
    return draft.scenario()


def _without_html(text: str) -> str:
    if not (_WRAPPED.match(text) and text.rstrip().endswith(("</div>", "</p>"))):
        return text
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", text)))


FORMAT = Format(
    "ShareGPT",
    lambda record: holds(record, lambda each: "from" in each and "value" in each, *_LIST_KEYS),
    _read,
    gather_messages(*_LIST_KEYS),
)
