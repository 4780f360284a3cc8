"""JSON as a tree in which every value knows where it stands in the text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}]|[^][{}\s,:"]++')
_DEEPEST = 12


@dataclass(frozen=True, slots=True)
class JsonValue:
    key: str  # an item of a list has the list's key
    span: tuple[int, int]  # from its key, where it has one of its own
    kind: str  # "object", "list", "string", "number" or "literal" (true, false and null)
    text: str = ""  # a scalar as it is written, less the quotes and escapes
    children: tuple["JsonValue", ...] = ()

    @property
    def is_scalar(self) -> bool:
        return self.kind not in ("object", "list")


def read_json(text: str) -> JsonValue | None:
    """The tree of a JSON object or list, or None for any other text and for deep nesting."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        json.loads(text)
        tokens = _TOKEN.finditer(text)
        first = next(tokens)
        return _node("", first.start(), first, tokens, 0)
    except (ValueError, RecursionError):
        return None


def _node(
    key: str, start: int, token: re.Match[str], rest: Iterator[re.Match[str]], depth: int
) -> JsonValue:
    said = token[0]
    if said[0] == '"':
        return JsonValue(key, (start, token.end()), "string", _unquoted(said))
    if said not in "{[":
        return JsonValue(key, (start, token.end()), "literal" if said.isalpha() else "number", said)
    if depth > _DEEPEST:
        raise RecursionError
    children = []
    while (inner := next(rest))[0] not in "]}":
        name, value = (_unquoted(inner[0]), next(rest)) if said == "{" else (key, inner)
        children.append(_node(name, inner.start(), value, rest, depth + 1))
    return JsonValue(
        key, (start, inner.end()), "object" if said == "{" else "list", "", tuple(children)
    )


def _unquoted(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    return str(json.loads(string)).encode(errors="replace").decode()  # half a surrogate pair
