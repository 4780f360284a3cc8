"""Discord channels, as DiscordChatExporter writes them in JSON or as Discord's API lists them."""

import re
from datetime import datetime
from typing import Any

from memdash.conversation.receipt import MEDIA, NOTICES, Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, gather_messages, objects

# Discord's message types: a message, a reply, and a bot's answers to two kinds of command.
_SPOKEN = ("Default", "0", "Reply", "19", "ChatInputCommand", "20", "ContextMenuCommand", "23")
_MENTION = re.compile(r"<@!?(\d+)>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


def _is_export(record: Json) -> bool:
    return "guild" in record and isinstance(record.get("channel"), dict)


def _recognises(record: Json) -> bool:
    has_author = isinstance(author := record.get("author"), dict) and "username" in author
    return _is_export(record) or (has_author and "channel_id" in record)


def _as_the_api_lists(record: Json) -> Json | list[Json]:
    """Messages that each name their channel, since a long channel is exported in parts."""
    if not _is_export(record):
        return record
    channel = {"channel_id": record["channel"].get("id"), "channel": record["channel"].get("name")}
    return [message | channel for message in objects(record.get("messages"))]


def _read(record: Json, draft: Draft) -> None:
    messages = objects(record["messages"])
    draft.rename(messages[0].get("channel"))
    distinct = {message.get("id", id(message)): message for message in messages}
    draft.notes.leave_out("repeated messages", len(messages) - len(distinct))
    for message in sorted(
        distinct.values(), key=lambda m: draft.time(m["timestamp"]) or datetime.max
    ):
        if str(message.get("type", "Default")) not in _SPOKEN:
            draft.notes.leave_out(NOTICES)
            continue
        media = sum(len(message.get(key) or []) for key in ("attachments", "stickers"))
        draft.notes.leave_out(MEDIA, media)
        is_bot = bool(first_of(message["author"], "isBot", "bot"))
        if (text := _text(message, is_bot, draft.notes)) or not media:
            role = "assistant" if is_bot else "user"
            draft.say(role, text, _name(message["author"]), message["timestamp"])


def _name(user: Json) -> Any:
    """The account's name: unlike a nickname, no two people share it."""
    return first_of(user, "name", "username")


def _text(message: Json, is_bot: bool, notes: Notes) -> str:
    pieces, embeds = [message.get("content")], message.get("embeds") or []
    if is_bot:
        for embed in embeds:
            fields = (f"{field['name']}: {field['value']}" for field in embed.get("fields") or [])
            pieces += [embed.get("title"), embed.get("description"), *fields]
    else:
        notes.leave_out("link previews", len(embeds))
    snapshots = [each["message"] for each in message.get("message_snapshots") or []]
    for forwarded in filter(None, [message.get("forwardedMessage"), *snapshots]):
        pieces.append(forwarded.get("content") and f"[forwarded: {forwarded['content']}]")
    names = {user["id"]: _name(user) for user in message.get("mentions") or []}
    text = _MENTION.sub(lambda m: f"@{names.get(m[1], m[1])}", "\n".join(filter(None, pieces)))
    return _EMOJI.sub(r"\1", text)


FORMAT = Format(
    "Discord export",
    _recognises,
    _read,
    gather_messages("messages", thread_of=lambda message: message.get("channel_id")),
    pooled="all",
    prepare=_as_the_api_lists,
)
