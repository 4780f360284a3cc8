"""Telegram Desktop's JSON export, result.json: of one chat, or of a whole account."""

from typing import Any

from memdash.conversation.receipt import MEDIA, NOTICES
from memdash.importers.draft import Draft
from memdash.importers.formats.interface import Format, Json, first_of, objects

_CHAT_LISTS = ("chats", "left_chats")
_MEDIA_FIELDS = ("photo", "file", "media_type", "location_information", "contact_information")


def _chats_of(account: Json) -> list[Any]:
    lists = (account[key].get("list") for key in _CHAT_LISTS if isinstance(account.get(key), dict))
    return [chat for chats in lists if isinstance(chats, list) for chat in chats]


def _is_chat(record: Any) -> bool:
    messages = record.get("messages") if isinstance(record, dict) else None
    first = messages[0] if isinstance(messages, list) and messages else None
    return (
        isinstance(first, dict)
        and first.get("type") in ("message", "service")
        and bool(first.keys() & {"date_unixtime", "from_id", "actor_id", "text_entities"})
    )


def _read(record: Json, draft: Draft) -> None:
    bot = f"user{record.get('id')}" if record.get("type") == "bot_chat" else None
    for message in objects(record["messages"]):
        if message.get("type") != "message":
            draft.notes.leave_out(NOTICES)
            continue
        has_media = any(field in message for field in _MEDIA_FIELDS)
        draft.notes.leave_out(MEDIA, has_media)
        if (text := _text(message)) or not has_media:
            role = "assistant" if bot and message.get("from_id") == bot else "user"
            # "date" is in the zone of the computer that exported it; old exports have no other.
            at = first_of(message, "date_unixtime", "date")
            draft.say(role, text, first_of(message, "from", "from_id"), at)


def _text(message: Json) -> str:
    pieces = message.get("text") or ""
    text = "".join(map(_piece, pieces)) if isinstance(pieces, list) else str(pieces)
    if poll := message.get("poll"):
        answers = "; ".join(answer["text"] for answer in poll["answers"])
        text = f"{text} [poll: {poll['question']} {answers}]"
    if text and "forwarded_from" in message:
        return f"[forwarded from {message['forwarded_from'] or 'someone'}: {text}]"
    return text


def _piece(piece: str | Json) -> str:
    if isinstance(piece, str):
        return piece
    return f"{piece['text']} ({piece['href']})" if piece.get("href") else str(piece["text"])


FORMAT = Format(
    "Telegram export",
    lambda record: any(map(_is_chat, [record, *_chats_of(record)])),
    _read,
    prepare=lambda record: _chats_of(record) or record,
)
