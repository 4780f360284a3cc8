"""Whether talk is loose: so excited or rambling that little of it is meant as a fact."""

from collections import deque

_RECENT_TURNS, _LOOSE_TURNS = 10, 4
_LONG_TURN = 400  # characters


class Tone:
    """Talk is loose in a long turn, and while many of the last turns are long or exclaim."""

    def __init__(self) -> None:
        self.is_loose = False
        self._recent: deque[bool] = deque(maxlen=_RECENT_TURNS)

    def hear(self, text: str) -> None:
        self._recent.append(len(text) > _LONG_TURN or "!" in text)
        self.is_loose = len(text) > _LONG_TURN or sum(self._recent) >= _LOOSE_TURNS
