"""Facts from a tool's JSON result: a record's id is the subject, and each field an edge.

Only the conventions that APIs share are known here, such as `id`, `order_id` and `get_order`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from memdash.core import Call, Fact, Turn
from memdash.english.plurals import singular_name
from memdash.extract.json_tree import JsonValue, read_json
from memdash.text import words

EMPTY = "none"  # the value of a null or an empty list, which matters only as a change

_LONGEST_RESULT = 20_000  # characters; a longer one is a dump, and is left to search
_LONGEST_VALUE = 100
_LONGEST_LIST = 20
_MOST_FACTS = 60
_ID_WORDS = frozenset(("id", "uuid", "guid"))
_ID_LIKE_WORDS = frozenset(("number", "no", "key", "code", "ref", "reference", "sku"))
_LOOKING_UP = frozenset("get search find list look lookup check fetch query read quote".split())
_CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?!\d{4}-\d\d-|\d+:\d)[#\w][\w.:/-]{2,63}")


class _Field(NamedTuple):
    subject: str
    path: tuple[str, ...]
    value: str
    span: tuple[int, int]
    is_link: bool = False


class RecordReader:
    """Reads results with their calls in mind, since a record's id may be only in its call."""

    def __init__(self) -> None:
        self._unanswered: list[Call] = []

    def expect(self, calls: Sequence[Call]) -> None:
        self._unanswered = list(calls)

    def facts(self, turn: Turn) -> list[Fact]:
        call = self._answered_by(turn)
        result = read_json(turn.text) if len(turn.text) <= _LONGEST_RESULT else None
        if result is None or _is_an_error(result):
            return []
        fields = list(_about_one_thing(result, call))
        if len(fields) > _MOST_FACTS:
            # Whole fields go: half of a list would read as a change.
            last = fields[_MOST_FACTS]
            fields = [each for each in fields[:_MOST_FACTS] if each[:2] != last[:2]]
        return [
            Fact(
                each.subject,
                _predicate(each.path),
                each.value,
                turn.number,
                sentence=turn.text[slice(*each.span)],
                span=each.span,
                is_record=True,
                is_link=each.is_link,
            )
            for each in fields
            if each.value != each.subject and _predicate(each.path)
        ]

    def _answered_by(self, turn: Turn) -> Call:
        calls = self._unanswered
        by_id = (at for at, call in enumerate(calls) if call.id and call.id == turn.call_id)
        by_name = (at for at, call in enumerate(calls) if call.name == turn.speaker)
        return calls.pop(next(by_id, next(by_name, 0))) if calls else Call(turn.speaker)


def _about_one_thing(result: JsonValue, call: Call) -> Iterator[_Field]:
    """The fields of a result about one thing. A search has none: they hold for it alone."""
    tool = _words(call.name)
    asked = read_json(call.arguments)
    arguments = [each for each in (asked.children if asked else ()) if each.text]
    given = _id_among(arguments, tool)
    result = _unwrapped(result, given)
    own = _own_id(result, tool, given)
    key = own or given
    others = [each.text for each in arguments if each is not given and each.kind == "string"]
    if key is None:
        # One flat answer, such as the weather in a city: only the same call can change it.
        subject = f"{call.name} ({', '.join(each.text for each in arguments)})"
        is_flat = result.kind == "object" and all(each.is_scalar for each in result.children)
        if arguments and is_flat and len(subject) <= _LONGEST_VALUE:
            yield from _fields(subject, (), result)
        return
    same = (each.key for each in arguments if each.text == key.text and _sort_of(each.key))
    subject = _name(key, next(same, None) or " ".join(tool[1:2] or tool))
    looks_up = not _LOOKING_UP.isdisjoint(tool)
    if others and looks_up and given and key.text == given.text:
        subject += f" ({', '.join(others)[:_LONGEST_VALUE]})"  # the price on one day of several
    if result.kind == "list":
        if not others:
            yield from _list(subject, tool[-1:], result)
    else:
        # get_invoice(customer_id) tells of the customer's invoice, and not of the customer.
        is_about_it = own or not (looks_up and _sort_of(key.key)) or _is_named_by(key, tool)
        yield from _fields(subject, () if is_about_it else tool[1:], result, own)


def _is_an_error(result: JsonValue) -> bool:
    return any(
        each.key.lower() in ("error", "errors")
        and (each.children or each.text not in ("", "null", "false"))
        for each in result.children
    )


def _unwrapped(result: JsonValue, given: JsonValue | None) -> JsonValue:
    """The record inside an envelope such as {"ok": true, "data": {...}}."""
    inner = [each for each in result.children if not each.is_scalar]
    if len(inner) != 1 or any(map(_is_id, result.children)):
        return result
    if result.kind == "list":
        return result
    ids = [each.text for each in inner[0].children if _is_id(each)]
    holds_it = given.text in ids if given else bool(ids)
    is_alone = all(each.kind == "literal" for each in result.children if each.is_scalar)
    if inner[0].kind == "object" and (holds_it or is_alone):
        return _unwrapped(inner[0], given)
    return result


def _own_id(record: JsonValue, tool: tuple[str, ...], given: JsonValue | None) -> JsonValue | None:
    """The field that identifies a result, as against one that points to another record."""
    ids = [each for each in record.children if _is_id(each)] if record.kind == "object" else []
    for fits in (
        lambda each: each.key.strip("_").lower() in _ID_WORDS,
        lambda each: _is_named_by(each, tool),
        lambda each: given and each.text == given.text and _is_named_by(given, tool),
        lambda each: each is record.children[0] and not (given and _is_named_by(given, tool)),
        lambda each: given and each.text == given.text,
    ):
        if found := next(filter(fits, ids), None):
            return found
    return None


def _id_among(fields: Sequence[JsonValue], tool: tuple[str, ...] = ()) -> JsonValue | None:
    ids = [each for each in fields if _is_id(each)]
    return min(ids, key=lambda each: not _is_named_by(each, tool), default=None)


def _is_id(field: JsonValue) -> bool:
    if field.kind not in ("string", "number") or not 0 < len(field.text) <= _LONGEST_VALUE:
        return False
    last = _words(field.key)[-1:]
    if not _ID_WORDS.isdisjoint(last):
        return True
    return not _ID_LIKE_WORDS.isdisjoint(last) and _CODE.fullmatch(field.text) is not None


def _is_named_by(field: JsonValue, tool: tuple[str, ...]) -> bool:
    sort = _words(_sort_of(field.key))
    return bool(sort) and sort[-1] in map(singular_name, tool)


def _fields(
    subject: str, path: tuple[str, ...], record: JsonValue, own: JsonValue | None = None
) -> Iterator[_Field]:
    for field in record.children:
        here = (*path, _CAMEL_BREAK.sub(" ", field.key))
        if field is own:
            continue
        if field.kind == "list" or _is_keyed_by_id(field):
            yield from _list(subject, here, field)
        elif field.kind == "object":
            yield from _nested(subject, here, field)
        elif _is_id(field):
            yield _Field(subject, here, _name(field, path[-1] if path else ""), field.span, True)
        elif len(field.text) <= _LONGEST_VALUE:
            value = EMPTY if field.text.strip() in ("", "null") else field.text
            yield _Field(subject, here, value, field.span)


def _list(subject: str, path: tuple[str, ...], items: JsonValue) -> Iterator[_Field]:
    if not items.children:
        yield _Field(subject, path, EMPTY, items.span)
    if len(items.children) > _LONGEST_LIST:
        return
    are_ids = _words(items.key)[-1:] == ("ids",) or any(
        _CODE.fullmatch(each.text) for each in items.children
    )
    for item in items.children:
        if item.kind == "object" and items.kind == "object":
            yield _Field(subject, path, item.key, item.span, True)
            named = next((each for each in item.children if each.text == item.key), None)
            yield from _fields(item.key, (), item, named)
        elif item.kind == "object":
            yield from _nested(subject, path, item, is_listed=True)
        elif item.text.strip() and len(item.text) <= _LONGEST_VALUE:
            value = _name(item, "") if are_ids else item.text
            yield _Field(subject, path, value, item.span, are_ids)


def _nested(
    subject: str, path: tuple[str, ...], record: JsonValue, is_listed: bool = False
) -> Iterator[_Field]:
    bare = [each for each in record.children if each.key.strip("_").lower() in _ID_WORDS]
    key = _id_among(bare) or _id_among(record.children)
    if key:
        name = _name(key, path[-1])
        yield _Field(subject, path, name, record.span, True)
        if key in bare or (not is_listed and _is_named_by(key, _words(path[-1]))):
            yield from _fields(name, (), record, key)
        elif details := _summary(record, key):
            # The quantity on a line of an order belongs to the order, and not to the product.
            yield _Field(subject, (*path, name), details, record.span)
    elif is_listed or all(each.kind == "string" for each in record.children):
        if summary := _summary(record):  # a name or an address is one value
            yield _Field(subject, path, summary, record.span)
    else:
        yield from _fields(subject, path, record)


def _summary(record: JsonValue, apart_from: JsonValue | None = None) -> str:
    parts = (
        each.text if each.kind == "string" else f"{each.key} {each.text}"
        for each in record.children
        if each is not apart_from and each.text not in ("", "null")
    )
    return ", ".join(part for part in parts if len(part) <= _LONGEST_VALUE)


def _is_keyed_by_id(field: JsonValue) -> bool:
    return bool(field.children) and all(
        each.kind == "object"
        and (each.key.isdigit() or any(inner.text == each.key for inner in each.children))
        for each in field.children
    )


def _name(key: JsonValue, sort: str) -> str:
    """An id as it is written. A short number needs its sort: order 42 is not customer 42."""
    if not key.text.isdigit() or len(key.text) > 6:
        return key.text
    return f"{_sort_of(key.key) or _sort_of(sort)} {key.text}".strip()


@lru_cache(maxsize=1 << 12)
def _sort_of(key: str) -> str:
    """What a key is the id of: "order" for `orderId` and `order_ids`, and nothing for `id`."""
    parts = (singular_name(word) for word in _words(key) if word != "ids")
    return " ".join(word for word in parts if word not in _ID_WORDS | _ID_LIKE_WORDS)


@lru_cache(maxsize=1 << 12)
def _words(key: str) -> tuple[str, ...]:
    return tuple(words(key))


@lru_cache(maxsize=1 << 12)
def _predicate(path: tuple[str, ...]) -> str:
    steps = (step for step, _ in groupby(path))  # `list_orders` may return a field "orders"
    return "_".join(re.findall(r"[^\W_]+", " ".join(steps))).upper()
