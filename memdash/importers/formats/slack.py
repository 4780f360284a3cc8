"""Slack's workspace export: users.json, and a folder of daily files for each channel."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from memdash.conversation.receipt import MEDIA, Notes
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of
from memdash.importers.syntax.record import Record

_SPOKEN = (None, "bot_message", "thread_broadcast", "me_message", "file_share", "file_comment")
_MARKUP = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


def _is_user(record: Json) -> bool:
    return isinstance(record.get("id"), str) and isinstance(record.get("profile"), dict)


def _recognises(record: Json) -> bool:
    return _is_user(record) or (record.get("type") == "message" and "ts" in record)


def _gather(records: Iterable[Record], notes: Notes) -> Iterator[Record]:
    users: dict[str, object] = {}
    channels: dict[PurePosixPath, list[Json]] = {}
    for record in records:
        if _is_user(value := record.value):
            users[value["id"]] = _name(value["profile"]) or value.get("name")
        else:
            channels.setdefault(PurePosixPath(record.file).parent, []).append(value)
    for channel, messages in channels.items():
        yield Record({"title": channel.name, "messages": messages, "users": users})


def _read(record: Json, draft: Draft) -> None:
    users = record["users"]
    for message in record["messages"]:
        if profile := message.get("user_profile"):
            users.setdefault(message.get("user"), _name(profile))
    for message in sorted(record["messages"], key=lambda message: float(message["ts"])):
        if message.get("subtype") not in _SPOKEN or message.get("hidden"):
            draft.notes.leave_out("channel notices and deleted messages")
            continue
        draft.notes.leave_out(MEDIA, len(message.get("files") or []))
        bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
        user = message.get("user") or (message.get("comment") or {}).get("user")
        speaker = users.get(user) or bot or user or message.get("bot_id")
        role = "assistant" if message.get("bot_id") else "user"
        draft.say(role, _plain(_text(message, draft.notes), users), speaker, message["ts"])


def _name(profile: Json) -> object:
    return first_of(profile, "display_name", "real_name")


def _text(message: Json, notes: Notes) -> str:
    text = message.get("text") or ""
    is_written = bool(text) and not message.get("bot_id")  # a bot may speak in attachments
    pieces = [text]
    for attached in message.get("attachments") or []:
        if first_of(attached, "is_share", "is_msg_unfurl") and attached.get("text"):
            author = first_of(attached, "author_name", "author_subname") or "someone"
            pieces.append(f"[forwarded from {author}: {attached['text']}]")
        elif is_written:
            notes.leave_out("link previews")
        else:
            pieces += [attached.get("pretext"), first_of(attached, "text", "fallback", "title")]
            pieces += [f"{f.get('title')}: {f.get('value')}" for f in attached.get("fields") or []]
    if not is_written:
        blocks = [b["text"] for b in message.get("blocks") or [] if isinstance(b.get("text"), dict)]
        pieces += [block.get("text") for block in blocks]
    return "\n".join(dict.fromkeys(filter(None, pieces)))


def _plain(text: str, users: Json) -> str:
    def shown(match: re.Match[str]) -> str:
        target, label = match.groups()
        if target[0] == "@":
            return f"@{users.get(target[1:]) or label or target[1:]}"
        if target[0] == "#":
            return f"#{label or target[1:]}"
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and label not in target else label or target

    return _MARKUP.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


FORMAT = Format("Slack export", _recognises, _read, _gather, pooled="all")
