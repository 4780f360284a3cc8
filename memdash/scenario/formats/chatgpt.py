"""ChatGPT's data export: conversations.json."""

import re

from memdash.core import MemdashError
from memdash.scenario.draft import Draft
from memdash.scenario.formats.branches import branch, leaves
from memdash.scenario.formats.content import REASONING, TOOL_CALLS, text_of
from memdash.scenario.formats.interface import Format, Json, first_of
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes

_CITATION = re.compile(r" ?\ue200(?:cite|filecite|navlist)[^\ue200\ue201]*\ue201")


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    draft = Draft(record.get("title") or "Untitled", notes)
    nodes = record["mapping"]
    parents = {key: node.get("parent") for key, node in nodes.items()}
    messages = {key: node["message"] for key, node in nodes.items() if node.get("message")}
    leaf = record.get("current_node")
    if leaf not in nodes:
        newest_last = sorted(leaves(parents), key=lambda key: _created(messages.get(key, {})))
        leaf = newest_last[-1] if newest_last else None
        if len(newest_last) > 1:
            notes.warn(f"{draft.name}: no branch is marked as current, so the newest was read.")
    path = branch(parents, leaf)
    if path and parents[path[0]] and len(path) < len(nodes):
        notes.warn(f"{draft.name}: a message is missing, so those before it were left out.")
    kept = [messages[key] for key in path if key in messages]
    notes.leave_out("messages on edited or regenerated branches", len(messages) - len(kept))
    at = record.get("create_time")
    for message in kept:
        at = message.get("create_time") or at
        _add(draft, message, at)
    return draft.scenario()


def _created(message: Json) -> float:
    return float(message.get("create_time") or 0)


def _add(draft: Draft, message: Json, at: object) -> None:
    author, content = message["author"], message.get("content") or {}
    if not isinstance(content, dict):
        raise MemdashError('a message\'s "content" is not an object. Export it again.')
    kind = str(content.get("content_type"))
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    if hidden or kind.endswith("editable_context"):
        draft.notes.leave_out("hidden context messages")
    elif kind in ("thoughts", "reasoning_recap"):
        draft.notes.leave_out(REASONING)
    elif author["role"] == "assistant" and message.get("recipient") not in (None, "all"):
        draft.notes.leave_out(TOOL_CALLS)
    else:
        text = text_of(first_of(content, "parts", "text", "result"), draft.notes)
        draft.say(author["role"], _CITATION.sub("", text), author.get("name"), at)


FORMAT = Format("ChatGPT export", lambda record: isinstance(record.get("mapping"), dict), _read)
