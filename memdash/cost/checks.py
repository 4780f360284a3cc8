"""Range checks for the numbers that a user types in."""

from collections.abc import Iterable

from memdash.core import MemdashError

_MOST = 10**9  # keeps every product finite, and every count inside 64 bits


def require_range(settings: object, names: Iterable[str], least: float = 0) -> None:
    """Each named attribute is None, or a number from `least` up."""
    for name in names:
        value = getattr(settings, name)
        if value is not None and not least <= value <= _MOST:
            raise MemdashError(
                f'"{name.replace("_", "-")}" is {value}. Use a number from {least} to {_MOST:,}.'
            )
