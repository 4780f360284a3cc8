"""ShareGPT: lists of {"from", "value"}, some scraped with their HTML."""

import html
import re

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.conversation.values import json_or_text
from memdash.core import Call
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats.content import call_of, result_text, text_of
from memdash.importers.formats.interface import (
    Format,
    Json,
    as_list,
    first_of,
    gather_messages,
    holds,
    objects,
    title_of,
)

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
    draft.define_tools(record.get("tools"))
    calls: list[Call] = []
    for message in objects(first_of(record, *_LIST_KEYS)):
        if message["from"] in ("function_call", "tool_call"):
            calls = _calls(draft, message["value"])
            draft.say("assistant", "", calls=calls)
        elif role_of(message["from"]) == "tool":
            tool = message.get("name") or (calls[0].name if len(calls) == 1 else None)
            draft.tool_result(
                result_text(message["value"], notes), tool, None, message.get("tool_call_id")
            )
        else:
            text = _without_html(text_of(message["value"], notes))
            draft.say(message["from"], text, message.get("name"))
    return draft.scenario()


def _calls(draft: Draft, value: object) -> list[Call]:
    """One call or a list of them, as JSON in a string. Any other text is kept as it is."""
    listed = as_list(json_or_text(value) if isinstance(value, str) else value)
    return [call_of(draft, c) if isinstance(c, dict) else draft.call(None, c) for c in listed]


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
