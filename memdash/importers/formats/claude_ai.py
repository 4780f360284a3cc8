"""Claude.ai's data export: conversations.json."""

from collections.abc import Iterable
from typing import Any

from memdash.conversation.receipt import MEDIA
from memdash.importers.draft import Draft
from memdash.importers.formats.branches import branch, leaves
from memdash.importers.formats.content import add_message, kind_of
from memdash.importers.formats.interface import Format, Json, as_list, first_of, objects


def _read(record: Json, draft: Draft) -> None:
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
        content = [*as_list(blocks), *attached]
        at, model = message.get("created_at"), record.get("model")
        for request in _by_request(map(_readable, content)):
            add_message(draft, message["sender"], request, at=at, model=model)


def _readable(block: Any) -> Any:
    if kind_of(block) == "voice_note":
        return {"type": "text", "text": first_of(block, "text", "transcript")}
    return block


def _by_request(blocks: Iterable[Any]) -> list[list[Any]]:
    """A message's blocks, split after each run of results, where the model was asked again."""
    requests: list[list[Any]] = [[]]
    for block in blocks:
        if kind_of(block) == "token_budget":
            continue
        after_result = requests[-1] and kind_of(requests[-1][-1]) == "tool_result"
        if after_result and kind_of(block) != "tool_result":
            requests.append([])
        requests[-1].append(block)
    return requests


def _active_branch(messages: list[Json], leaf: str | None) -> list[Json]:
    """The export seldom marks a branch, so take the one with the newest last message."""
    by_id = {message.get("uuid", ""): message for message in messages}
    parents = {key: message.get("parent_message_uuid") for key, message in by_id.items()}
    if not any(parent in by_id for parent in parents.values()):
        return messages  # older exports are flat
    if leaf not in by_id:
        leaf = sorted(leaves(parents), key=lambda key: by_id[key].get("created_at") or "")[-1]
    return [by_id[key] for key in branch(parents, leaf)]


FORMAT = Format("Claude.ai export", lambda record: "chat_messages" in record, _read)
