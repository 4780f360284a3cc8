"""How long a piece of work has yet to run, in words."""

from time import monotonic

_TOO_SOON = 2  # seconds: start-up would make most of any earlier estimate


class Pace:
    """Made when the work starts."""

    def __init__(self) -> None:
        self._started = self._told = monotonic()

    def is_due(self, every: float) -> bool:
        """True at most once in so many seconds."""
        if monotonic() - self._told < every:
            return False
        self._told = monotonic()
        return True

    def time_left(self, done: float) -> str:
        """Such as "about 3 min left", if the rest goes as the share that is `done` went."""
        spent = monotonic() - self._started
        if spent < _TOO_SOON or not 0 < done < 1:
            return ""
        left = spent * (1 - done) / done
        return (
            f"about {left / 60:.0f} min left" if left > 90 else f"about {max(left, 1):.0f} s left"
        )
