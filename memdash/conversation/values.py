"""Text, field names and JSON from any source, each spelled the one way that memdash keeps."""

import ast
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_-]+")


def encodable(text: str) -> str:
    """JSON can hold half an emoji, which nothing could print or store."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@lru_cache(maxsize=1024)
def field_name(key: str) -> str:
    """`Ground Truth`, `groundTruth` and `ground-truth` are all `ground_truth`."""
    return _WORD_BREAK.sub("_", key.strip("\ufeff \t\r\n\xa0")).lower()


def snake_cased(record: Mapping[Any, Any]) -> dict[str, Any]:
    """The record with each key as its `field_name`."""
    return {field_name(str(key)): value for key, value in record.items()}


def literal(text: str) -> object:
    """The value that a text spells in JSON or, as pandas writes lists, in Python; else the text."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read(text.strip())
    return text


def structure(value: object) -> object:
    """A list or an object, also where a spreadsheet's cell holds it as JSON or as pandas does."""
    if not isinstance(value, str):
        return None if isinstance(value, float) and math.isnan(value) else value
    return literal(value) if value.lstrip().startswith(("[", "{")) else value.strip() or None


def listed(value: object) -> list[Any]:
    value = structure(value)
    return value if isinstance(value, list) else [] if value is None else [value]


def _json(value: object) -> str:
    return encodable(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))


def json_or_text(text: str) -> Any:
    """The value that a text holds as JSON, or else the text itself."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def arguments_text(arguments: object) -> str:
    """A call's arguments as `Call` holds them: JSON spelled one way, or else the text as it is."""
    if isinstance(arguments, str):
        if not isinstance(decoded := json_or_text(arguments or "{}"), dict):
            return encodable(arguments)
        arguments = decoded
    return _json({} if arguments is None else arguments)


def tool_definitions(value: object) -> tuple[str, ...]:
    """The JSON text of each definition in a list."""
    return tuple(_json(structure(tool)) for tool in listed(value) if tool)
