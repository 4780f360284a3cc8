"""Decimal numbers from text fields. A number field would drop the comma of "2,5" and read 25."""

import re

from memdash.core import MemdashError

_DECIMAL = re.compile(r"(\d+\.?\d*|\.\d+)(e-?\d{1,2})?", re.ASCII)


def parse_decimal(text: str, field: str) -> float | None:
    """The number that was typed into the field with that label, or None if it is empty."""
    typed = text.strip().removeprefix("$")
    if not typed:
        return None
    if not _DECIMAL.fullmatch(typed):
        raise MemdashError(
            f'"{field}" is "{text[:40]}". Type a number with a point and no commas, such as 2.5.'
        )
    return float(typed)
