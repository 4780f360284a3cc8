"""The records into which a file is split, whatever its syntax, and the errors of splitting it."""

from typing import Any, NamedTuple

from memdash.core import MemdashError


class CutShortError(MemdashError):
    """A line that stops in the middle, as the last one of a log often does."""


class NoConversationError(MemdashError):
    """A file of another kind. Among many files it is counted, and is no fault."""


class Record(NamedTuple):
    """One top-level item of a file: an element of its list, a line or a row."""

    value: Any  # a MemdashError where the file is broken
    place: str = ""  # such as "line 3"
    done: float = 1.0  # the share of a JSON file that is read by now
    file: str = ""
