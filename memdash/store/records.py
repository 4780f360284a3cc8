"""Typed values as JSON text, and back."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python


def to_json(kind: Any, value: Any, **options: Any) -> str:
    """`value`, of the type `kind`, as JSON in ASCII. `options` are pydantic's, for dumping."""
    # Not pydantic's own JSON, which refuses the half emoji that some exports hold.
    plain = to_plain(kind, value, **options)
    return json.dumps(plain, separators=(",", ":"), default=to_jsonable_python)


def from_json(kind: Any, text: str | bytes) -> Any:
    """The value that `to_json` wrote. Raises ValueError if it is not of the type `kind`."""
    return from_plain(kind, json.loads(text))


def to_plain(kind: Any, value: Any, **options: Any) -> Any:
    """`value` with a dictionary for each of its records."""
    return _adapter(kind).dump_python(value, warnings=False, **options)


def from_plain(kind: Any, plain: Any) -> Any:
    return _adapter(kind).validate_python(plain)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
