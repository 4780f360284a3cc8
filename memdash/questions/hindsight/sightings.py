"""Where values stand in a conversation, found without reading it once for each value."""

import string
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from memdash.conversation.needs import holds
from memdash.core import Turn

_IN_WORDS = frozenset((string.ascii_letters + string.digits + "_").encode())
_SPACES_FOR_THE_REST = bytes(byte if byte in _IN_WORDS else 32 for byte in range(256))


class Sightings:
    """An index of the turns by the words of `values`. Only those values can be looked up."""

    def __init__(self, turns: Sequence[Turn], values: Iterable[str]) -> None:
        self.bodies = {turn.number: turn.body for turn in turns}
        wanted = set().union(*map(_words, values))
        self._with_word: defaultdict[bytes, list[int]] = defaultdict(list)
        for number, body in self.bodies.items():
            found = _words(body)
            if "\\" in body:  # in JSON, the n of a line break is glued to the next word
                found |= _words(body.replace("\\n", " ").replace("\\t", " "))
            for word in found & wanted:
                self._with_word[word].append(number)
        self.turns_with = cache(self._turns_with)

    def before(self, value: str, number: int) -> list[int]:
        """The turns before `number` that hold the value, in order."""
        turns = self.turns_with(value)
        return turns[: bisect_left(turns, number)]

    def _turns_with(self, value: str) -> list[int]:
        rarest, *others = sorted(map(self._with_word.__getitem__, _words(value)), key=len) or [[]]
        likely = sorted(set(rarest).intersection(*others[:2]))
        return [number for number in likely if holds(self.bodies[number], value)]


def _words(text: str) -> set[bytes]:
    # Several times as fast as a regular expression, and this reads every byte of a log.
    return set(text.encode("ascii", "replace").translate(_SPACES_FOR_THE_REST).split())
