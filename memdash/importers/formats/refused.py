"""Logs that memdash knows and does not read. Each is refused by name, with the way in."""

import re

from memdash.importers.formats.guard import WAY_IN, NotUnderstoodError
from memdash.importers.formats.interface import Json

_AIDER = re.compile(rb"^(?:\xef\xbb\xbf)?# aider chat started at ", re.MULTILINE)
_COPILOT_EVENT = re.compile(r"session\.start|(?:user|assistant)\.message|tool\.execution_\w+")


def check_file(data: bytes, name: str) -> None:
    """Refuse the logs that are not JSON."""
    if _AIDER.search(data, 0, 200):
        raise _refusal("an Aider chat history")
    if data.startswith(b"PK") and (name.endswith(".eval") or b"_journal/start.json" in data[:200]):
        raise _refusal("an Inspect AI log")


def check_record(record: Json) -> None:
    fields = record.keys()
    if fields >= {"eval", "status"} or fields >= {"epoch", "target", "messages", "events"}:
        raise _refusal("an Inspect AI log")
    if "data" in fields and _COPILOT_EVENT.fullmatch(str(record.get("type"))):
        raise _refusal("a Copilot CLI session")
    is_old_event = fields >= {"action", "args"} or fields >= {"observation", "extras"}
    is_event = str(record.get("kind")).endswith("Event")
    if fields >= {"id", "source", "timestamp"} and (is_old_event or is_event):
        raise _refusal("an OpenHands trajectory")
    if isinstance(events := record.get("history"), list) and events and isinstance(events[0], dict):
        check_record(events[0])


def _refusal(what: str) -> NotUnderstoodError:
    return NotUnderstoodError(f"this is {what}, which memdash does not read. {WAY_IN}")
