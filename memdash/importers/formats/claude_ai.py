"""Claude.ai's data export: conversations.json."""

from collections.abc import Iterator
from typing import Any

from memdash.conversation.receipt import MEDIA
from memdash.importers.draft import Draft
from memdash.importers.formats.branches import branch, newest_leaf
from memdash.importers.formats.content import kind_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, objects


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    draft.rename(record.get("name") or "Untitled")
    messages = objects(record["chat_messages"])
    kept = _active_branch(messages, record.get("current_leaf_message_uuid"))
    draft.notes.leave_out("messages on edited or regenerated branches", len(messages) - len(kept))
    for message in kept:
        # "text" also holds the reasoning, so it serves only where there are no blocks.
        blocks = message.get("content") or message.get("text") or ""
        attached = [
            f"[attachment {each.get('file_name') or 'text'}: {each['extracted_content']}]"
            for each in message.get("attachments") or []
            if each.get("extracted_content")
        ]
        draft.notes.leave_out(MEDIA, len(message.get("files") or []))
        content = [each for block in as_list(blocks) for each in _readable(block)] + attached
        about = {"at": message.get("created_at"), "model": record.get("model")}
        yield about | {"role": message["sender"], "content": content}


def _readable(block: Any) -> list[Any]:
    if kind_of(block) == "tool_result":  # after which the model was asked again
        return [block, {"type": "step-start"}]
    if kind_of(block) == "voice_note":
        return [{"type": "text", "text": first_of(block, "text", "transcript")}]
    return [block]


def _active_branch(messages: list[Json], leaf: str | None) -> list[Json]:
    """The export seldom marks a branch, so take the one with the newest last message."""
    by_id = {message.get("uuid", ""): message for message in messages}
    parents = {key: message.get("parent_message_uuid") for key, message in by_id.items()}
    if not any(parent in by_id for parent in parents.values()):
        return messages  # older exports are flat
    if leaf not in by_id:
        leaf = newest_leaf(parents, lambda key: by_id[key].get("created_at") or "")
    return [by_id[key] for key in branch(parents, leaf)]


FORMAT = Format("Claude.ai export", lambda record: "chat_messages" in record, _read)
