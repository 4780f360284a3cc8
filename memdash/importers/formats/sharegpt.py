"""ShareGPT: lists of {"from", "value"}, some scraped with their HTML."""

import html
import re
from collections.abc import Iterator

from memdash.conversation.values import json_or_text
from memdash.importers.draft import Draft, role_of
from memdash.importers.formats.content import text_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, objects
from memdash.importers.outcomes import outcome_of

_LIST_KEYS = ("conversations", "items", "conversation", "messages")
_WRAPPED = re.compile(r"\s*<(?:div|p)[ >]")
_BREAK = re.compile(r"<br ?/?>|</(?:p|div|li|pre|h[1-6]|tr)>")
# Only HTML's own tags: List<Order> is text.
_TAG = re.compile(
    r"</?(?:a|b|blockquote|button|code|div|em|h[1-6]|hr|i|img|li|ol|p|path|pre|rect|span|strong"
    r"|svg|table|tbody|td|th|thead|tr|ul)(?: [^<>]*)?>"
)


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    if system := record.get("system"):
        draft.say("system", text_of(system, draft.notes))
    draft.about.update(succeeded=outcome_of(record))
    calls: list[Json] = []
    for message in objects(first_of(record, *_LIST_KEYS)):
        role, value = message["from"], message["value"]
        if role in ("function_call", "tool_call"):  # one call or a list, as JSON in a string
            listed = as_list(json_or_text(value) if isinstance(value, str) else value)
            calls = [c if isinstance(c, dict) else {"name": "tool", "input": c} for c in listed]
            yield {"role": "assistant", "tool_calls": calls}
        elif role_of(role) == "tool":
            tool = message.get("name") or (calls[0].get("name") if len(calls) == 1 else None)
            yield message | {"role": role, "name": tool, "content": value, "value": None}
        else:
            text = _without_html(text_of(value, draft.notes))
            yield message | {"role": role, "content": text, "text": None, "value": None}


def _without_html(text: str) -> str:
    if not (_WRAPPED.match(text) and text.rstrip().endswith(("</div>", "</p>"))):
        return text
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", text)))


FORMAT = Format("ShareGPT", lambda each: {"from", "value"} <= each.keys(), _read, lists=_LIST_KEYS)
