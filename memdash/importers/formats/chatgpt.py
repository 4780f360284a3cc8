"""ChatGPT's data export: conversations.json."""

import json
import re
from contextlib import suppress
from itertools import pairwise

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.draft import Draft
from memdash.importers.formats.branches import branch, newest_leaf
from memdash.importers.formats.content import REASONING, text_of
from memdash.importers.formats.interface import Format, Json, first_of

# The app draws these: a kind and its values, between characters of Unicode's private-use area.
_WIDGET = re.compile(r"( ?)\ue200([^\ue200\ue201]*)\ue201")
_STRAY_MARKUP = re.compile(r"[\ue200-\ue206]| ?【[\d:]+†[^【】]*】")


def _read(record: Json, draft: Draft) -> None:
    draft.rename(record.get("title") or "Untitled")
    nodes = record["mapping"]
    parents = {key: node.get("parent") for key, node in nodes.items()}
    messages = {key: node["message"] for key, node in nodes.items() if node.get("message")}
    leaf = record.get("current_node")
    if leaf not in nodes:
        leaf = newest_leaf(
            parents, lambda key: float(messages.get(key, {}).get("create_time") or 0)
        )
        if len(branch(parents, leaf)) < len(nodes):
            draft.notes.warn(
                f"{draft.name}: no branch is marked as current, so the newest was read."
            )
    path = branch(parents, leaf)
    if path and parents[path[0]] and len(path) < len(nodes):
        draft.notes.warn(f"{draft.name}: a message is missing, so those before it were left out.")
    kept = [messages[key] for key in path if key in messages]
    draft.notes.leave_out("messages on edited or regenerated branches", len(messages) - len(kept))
    _add_all(draft, kept, record)


def _add_all(draft: Draft, messages: list[Json], conversation: Json) -> None:
    at, said, after_call = conversation.get("create_time"), "", False
    for message, following in pairwise([*messages, {}]):
        at = message.get("create_time") or at
        author, metadata = message["author"], message.get("metadata") or {}
        # The app hides a tool's result from the user, but the model read it.
        text = _text(message, draft.notes, even_hidden=after_call and author["role"] == "tool")
        after_call = _is_call(message)
        model = metadata.get("model_slug") or conversation.get("default_model_slug")
        if after_call:
            call = draft.call(message["recipient"], text or "")
            draft.say("assistant", said, at=at, calls=[call], model=model)
            said = ""
        elif text is None:
            continue
        elif author["role"] == "tool":
            draft.tool_result(text, author.get("name"), at)
        elif author["role"] == "assistant" and _is_call(following) and not message.get("end_turn"):
            said = text  # one reply, which the export splits in two
        else:
            draft.say(author["role"], text, author.get("name"), at, model=model)


def _is_call(message: Json) -> bool:
    addressed = message.get("recipient") not in (None, "all")
    return addressed and message["author"]["role"] == "assistant"


def _text(message: Json, notes: Notes, even_hidden: bool) -> str | None:
    """None for a message that is no part of the conversation."""
    content = message.get("content") or {}
    if not isinstance(content, dict):
        raise MemdashError('a message\'s "content" is not an object. Export it again.')
    kind = str(content.get("content_type"))
    hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    if (hidden and not (even_hidden or _is_call(message))) or kind.endswith("editable_context"):
        notes.leave_out("hidden context messages")
    elif kind in ("thoughts", "reasoning_recap"):
        notes.leave_out(REASONING)
    else:
        text = text_of(first_of(content, "parts", "text", "result"), notes)
        return _STRAY_MARKUP.sub("", _WIDGET.sub(_as_shown, text))
    return None


def _as_shown(widget: re.Match[str]) -> str:
    """The words of an entity or a link. Citations and picture rows have none."""
    kind, *values = widget[2].split("\ue202")
    if values and kind.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return f"{widget[1]}{json.loads(values[0])[1]}"
    return widget[1] + values[0] if values and kind in ("url", "video", "link_title") else ""


FORMAT = Format("ChatGPT export", lambda record: isinstance(record.get("mapping"), dict), _read)
