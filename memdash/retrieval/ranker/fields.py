"""A tool's JSON result as short lines of keys and values, so that one field can be sent alone."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memdash.core import Snippet, Turn
from memdash.retrieval.passages import Span
from memdash.retrieval.ranker.identifiers import sightings

_LONGEST_RESULT = 20_000  # characters
_LONGEST_FIELD = 1_000  # a longer one is a document, and its result is left to passages

_Leaf = tuple[str, str]  # a key, and a value as text


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Field:
    turn: Turn
    record: str  # which object it belongs to, such as "order_id W88213"; may be empty
    span: Span  # in the turn's text
    # Its key with: the id of each item; those ids and their figures; everything.
    forms: tuple[str, ...]


class Flat(NamedTuple):
    """A line made of fields of one record."""

    snippet: Snippet
    fields: tuple[Field, ...]


def flat_line(chosen: Sequence[tuple[Field, str]]) -> Flat:
    """Such as "get_order: order_id W17: status shipped; items K2 (price 150), K9 (price 400)"."""
    first = chosen[0][0]
    said = "; ".join(form for _, form in chosen)
    text = ": ".join(filter(None, (first.turn.speaker, first.record, said)))
    return Flat(Snippet(text, (first.turn.number,)), tuple(field for field, _ in chosen))


def fields_of(turn: Turn) -> list[Field]:
    """The members of a JSON object, or of each in a list of them. Any other text has none."""
    if turn.role != "tool" or len(turn.text) > _LONGEST_RESULT:
        return []
    try:
        result = json.loads(turn.text, parse_int=str, parse_float=str)
        members = list(_members(result))
        starts = _starts(turn.text, members)
        fields = [
            Field(turn=turn, record=record, span=(start, end), forms=_forms(key, value))
            for (record, key, value), start, end in zip(
                members, starts, (*starts[1:], len(turn.text)), strict=False
            )
        ]
    except (ValueError, RecursionError):
        return []
    return fields if all(len(field.forms[-1]) <= _LONGEST_FIELD for field in fields) else []


def _members(result: object) -> Iterator[tuple[str, str, object]]:
    if isinstance(result, list):
        for item in result:
            yield from _members(item)
    elif not isinstance(result, dict):
        raise ValueError("a value with no key")
    elif len(result) == 1 and _is_records(inner := next(iter(result.values()))):
        yield from _members(inner)  # an envelope such as {"data": [...]}
    else:
        own = _id_among([(k, v) for k, v in result.items() if isinstance(v, str)])
        yield from ((" ".join(own or ()), key, value) for key, value in result.items())


def _is_records(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return bool(items) and all(isinstance(item, dict) for item in items)


def _starts(text: str, members: Sequence[tuple[str, str, object]]) -> list[int]:
    """Finds every key in order, nested ones too, so that none is taken for a later member's."""
    starts, place = [], 0

    def advance(key: str) -> int:
        found = text.find(f'"{key}"', place)
        return found + 1 if found >= 0 else place

    for _, key, value in members:
        place = advance(key)
        starts.append(max(place - 1, 0))
        for inner in _keys(value):
            place = advance(inner)
    return starts


def _keys(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from _keys(item)
    elif isinstance(value, list):
        for item in value:
            yield from _keys(item)


def _forms(key: str, value: object) -> tuple[str, ...]:
    if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
        items = [_named(name, list(_leaves("", item))) for name, item in value.items()]
    else:
        items = [
            list(_leaves("", item)) for item in (value if isinstance(value, list) else [value])
        ]
    ids, figures, whole = (
        zip(*map(_item_forms, items), strict=True) if items else ((), (), ("none",))
    )
    said = (", ".join(filter(None, form)) for form in (ids, figures, whole))
    return tuple(dict.fromkeys(f"{key} {each}" for each in said if each)) or (key,)


def _named(name: str, leaves: list[_Leaf]) -> list[_Leaf]:
    """An item of an object that is keyed by id, as if it were an item of a list."""
    return [("id", name), *(leaf for leaf in leaves if leaf[1] != name)]


def _item_forms(leaves: list[_Leaf]) -> tuple[str, str, str]:
    own = _id_among(leaves)
    rest = [leaf for leaf in leaves if leaf is not own]
    figures = ", ".join(" ".join(leaf).strip() for leaf in rest if _is_figure(leaf[1]))
    whole = ", ".join(" ".join(leaf).strip() for leaf in rest)
    if own is None:
        return "", figures, f"({whole})" if len(rest) > 1 else whole
    name = own[1]
    return name, f"{name} ({figures})" if figures else name, f"{name} ({whole})" if whole else name


def _leaves(key: str, value: object) -> Iterator[_Leaf]:
    if isinstance(value, dict):
        for inner, item in value.items():
            if isinstance(item, dict):
                yield inner, ""
            yield from _leaves(inner, item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value)


def _id_among(leaves: Sequence[_Leaf]) -> _Leaf | None:
    """The first value that is one identifier, and is neither a date nor a mere figure."""
    for leaf in leaves:
        key, value = leaf
        if sightings(value).keys() == {value}:
            is_code = any(map(str.isdigit, value)) and not value[0].isdigit()
            if is_code or key.lower().endswith("id") or (value.isalnum() and value.isupper()):
                return leaf
    return None


def _is_figure(value: str) -> bool:
    return value.replace(".", "", 1).isdigit()
