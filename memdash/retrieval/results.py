"""Which of an agent's tool results are outdated, and when each of the others was last in use."""

import json
import re
import string
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from memdash.core import Call, Turn
from memdash.dialogue import Dialogue

_IN_NAMES = frozenset((string.ascii_letters + string.digits + "_").encode())
_SPACES_FOR_THE_REST = bytes(byte if byte in _IN_NAMES else 32 for byte in range(256))
# A figure, an id or a name in code, and not a word of prose.
_DISTINCTIVE = re.compile(rb"(?=...)(?:.*[\d_].*|.+[A-Z].*)")
_REACH = 300  # results; older ones are not searched for a name
_LONGEST_RECORD = 20_000  # characters


@dataclass(slots=True)
class Result:
    """A tool's result. Time is counted in the agent's turns."""

    number: int
    names: frozenset[bytes]  # the words of its text
    used_at: int
    outdated_by: int | None = None


class ResultUse:
    """Follows a conversation's turns. A result is in use when a later turn takes a name from it."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self.results: dict[int, Result] = {}  # by turn, oldest first
        self.now = 0
        self._latest: dict[Hashable, Result] = {}  # by what they are a result of

    def observe(self, turn: Turn) -> None:
        """Takes the next turn, which the dialogue has already."""
        if turn.role != "tool":
            self.now += turn.role == "assistant"
            self._note_uses(turn)
            return
        _, call = self._dialogue.call_of.get(turn.number, (None, None))
        result = self.results[turn.number] = Result(turn.number, _words(turn.text), self.now)
        for subject in _subjects(turn, call) if call else ():
            if earlier := self._latest.get(subject):
                earlier.outdated_by = turn.number
            self._latest[subject] = result

    def forget(self, number: int) -> None:
        del self.results[number]

    def _note_uses(self, turn: Turn) -> None:
        """Each name counts for the newest result that has it, as that is where an agent looks."""
        wanted = set(_distinctive(turn.body))
        for result in islice(reversed(self.results.values()), _REACH):
            if not wanted:
                break
            if found := wanted & result.names:
                wanted -= found
                result.used_at = self.now


def _subjects(result: Turn, call: Call) -> Iterator[Hashable]:
    """A later result outdates this one if it answers the same call, or gives the same record."""
    yield call.name, call.arguments
    if result.text.startswith("{") and len(result.text) <= _LONGEST_RECORD:
        with suppress(ValueError, RecursionError, AttributeError):
            record, given = json.loads(result.text), list(json.loads(call.arguments).values())
            # The record is the one that the call named, by its first field.
            key, value = next(iter(record.items()), ("", None))
            if len(record) > 2 and isinstance(value, str) and value in given:
                yield key, value, tuple(record)[:3]


@lru_cache(maxsize=8)  # the set-ups of a sweep read each turn one after another
def _words(text: str) -> frozenset[bytes]:
    plain = text.encode("ascii", "replace").replace(b"\\n", b" ").replace(b"\\t", b" ")
    return frozenset(plain.translate(_SPACES_FOR_THE_REST).split())


@lru_cache(maxsize=8)
def _distinctive(text: str) -> frozenset[bytes]:
    return frozenset(filter(_DISTINCTIVE.fullmatch, _words(text)))
