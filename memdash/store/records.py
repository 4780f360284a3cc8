"""Typed values as JSON text, and back."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python


def to_json(kind: Any, value: Any, **options: Any) -> str:
    """`value`, of the type `kind`, as JSON in ASCII. `options` are pydantic's, for dumping."""
    # Not pydantic's own JSON, which refuses the half emoji that some exports hold.
    plain = _adapter(kind).dump_python(value, warnings=False, **options)
    return json.dumps(plain, separators=(",", ":"), default=to_jsonable_python)


def from_json(kind: Any, text: str | bytes) -> Any:
    """The value that `to_json` wrote. Raises ValueError if it is not of the type `kind`."""
    return _adapter(kind).validate_python(json.loads(text))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
