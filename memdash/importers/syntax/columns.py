"""What tables and logs call the fields of a turn."""

from collections.abc import Collection

SYNONYMS = {
    "speaker": (
        *("author", "sender", "from", "user", "username", "agent", "who", "name", "role"),
        *("speaker_name", "author_name", "sender_name", "user_name", "display_name"),
    ),
    "text": ("content", "message", "utterance", "body", "msg"),
    "at": ("timestamp", "datetime", "date_time", "created_at", "date", "time"),
    "scenario": ("scenario_name", "conversation_id", "conversation", "thread_id", "chat_id"),
    "session": ("session_id",),
}


def stand_ins(names: Collection[str]) -> dict[str, str]:
    """For each field that is not among `names`, the name that stands in for it: name -> field."""
    found = {}
    for field, others in SYNONYMS.items():
        if field not in names and (other := next((o for o in others if o in names), None)):
            found[other] = field
    return found


def names_a_turn(names: Collection[str]) -> bool:
    return {"speaker", "text"} <= {*names, *stand_ins(names).values()}
