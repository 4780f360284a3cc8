"""The files of a folder or a ZIP file, and which of them may hold a conversation."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError

NO_CONVERSATION = "files that hold no conversation"

_READABLE = frozenset(
    ".json .jsonl .ndjson .yaml .yml .csv .tsv .txt .md .vtt .srt .xlsx .gz .zst .zip .eval".split()
)
_EXPORT = re.compile(r"conversations(-\d+)?\.json")
_WHATSAPP = re.compile(r"_chat\.txt|.*WhatsApp.*\.txt")  # it names each of its attachments
# Claude Code keeps long tool output and its notes in these, beside its logs.
_BESIDE_LOGS = frozenset({"tool-results", "memory"})
# Cline keeps these beside its log, and they repeat it.
_BESIDE_CLINE = ("ui_messages.json", "task_metadata.json", "context_history.json")


class Member(NamedTuple):
    path: PurePosixPath  # from the top of the folder or the ZIP file
    size: int
    read: Callable[[], bytes]
    is_named: bool = False  # by the user, who so expects a conversation in it
    file: Path | None = None  # where it lies on disk
    is_zipped: bool = False


def is_hidden(name: str) -> bool:
    """Whether a file or folder belongs to a program, and is not the user's to import."""
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "node_modules")


def worth_reading(members: Iterable[Member], notes: Notes) -> list[Member]:
    """The members that may hold a conversation, sorted by path. The others are counted."""
    files = sorted(members, key=lambda member: member.path.parts)
    readable = [member for member in files if member.path.suffix.lower() in _READABLE]
    exports = {member.path.parent for member in files if _EXPORT.fullmatch(member.path.name)}
    has_logs = any(member.path.suffix == ".jsonl" for member in files)
    chats = {each.path.parent: each for each in files if _WHATSAPP.fullmatch(each.path.name)}
    content = lru_cache(1)(_content)

    def is_attachment(path: PurePosixPath) -> bool:
        if has_logs and path.parent.name in _BESIDE_LOGS and path.suffix != ".jsonl":
            return True
        if path.name in _BESIDE_CLINE:
            return True
        if chat := chats.get(path.parent):
            return not _WHATSAPP.fullmatch(path.name) and os.fsencode(path.name) in content(chat)
        return not (_EXPORT.fullmatch(path.name) or exports.isdisjoint(path.parents))

    # An attachment may well look like a transcript.
    chosen = [member for member in readable if not is_attachment(member.path)]
    notes.leave_out(NO_CONVERSATION, len(files) - len(readable))
    notes.leave_out("other files beside an export or a log", len(readable) - len(chosen))
    for path in sorted({each.path for each in readable} - {each.path for each in chosen}):
        if path.parent in exports and path.suffix != ".json" and not path.name.startswith("file"):
            notes.warn(f"{quoted(path)} was taken for an export's attachment. Name it, to read it.")
    return chosen


def _content(member: Member) -> bytes:
    try:
        return member.read()
    except MemdashError:  # which is reported when its turn comes
        return b""
