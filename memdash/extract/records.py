"""Facts from a tool's JSON result: a record's id is the subject, and each field an edge.

Only the conventions that APIs share are known here, such as `id`, `order_id` and `get_order`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memdash.core import Call, Fact, Turn
from memdash.english.plurals import singular_name
from memdash.text import words

Record = dict[str, Any]

EMPTY = "none"  # the value of a null or an empty list, which matters only as a change

_LONGEST_RESULT = 20_000  # characters; a longer one is a dump, and is left to search
_LONGEST_VALUE = 100
_LONGEST_LIST = 20
_MOST_FACTS = 60
_DEEPEST = 6
_ID_WORDS = frozenset(("id", "ids", "uuid", "guid"))
_ID_LIKE_WORDS = frozenset(("number", "no", "key", "code", "ref", "reference", "sku"))
_LOOKING_UP = frozenset("get search find list look lookup check fetch query read quote".split())
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?!\d{4}-\d\d-|\d+:\d)[#\w][\w.:/-]{2,63}")


class _Field(NamedTuple):
    subject: str
    path: tuple[str, ...]
    value: str
    source: Any  # the JSON that states it
    is_link: bool = False


class RecordReader:
    """Reads results with their calls in mind, since a record's id may be only in its call."""

    def __init__(self) -> None:
        self._unanswered: list[Call] = []

    def expect(self, calls: Sequence[Call]) -> None:
        self._unanswered = list(calls)

    def facts(self, turn: Turn) -> list[Fact]:
        call, result = self._answered_by(turn), _record_in(turn.text)
        if result.get("error") or result.get("errors"):
            return []
        fields = list(_about_one_thing(result, call))
        if len(fields) > _MOST_FACTS:
            # Whole fields go: half of a list would read as a change.
            last = fields[_MOST_FACTS]
            fields = [each for each in fields[:_MOST_FACTS] if each[:2] != last[:2]]
        return [
            Fact(
                subject,
                predicate,
                value,
                turn.number,
                sentence=_quoted(source),
                is_record=True,
                is_link=is_link,
            )
            for subject, path, value, source, is_link in fields
            if value != subject and (predicate := predicate_of(*path))
        ]

    def _answered_by(self, turn: Turn) -> Call:
        calls = self._unanswered
        by_id = (at for at, call in enumerate(calls) if call.id and call.id == turn.call_id)
        by_name = (at for at, call in enumerate(calls) if call.name == turn.speaker)
        return calls.pop(next(by_id, next(by_name, 0))) if calls else Call(turn.speaker)


def predicate_of(*path: str) -> str:
    """A field's predicate, from the names that lead to it: BRANCH_ID for `branchId`."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", " ".join(path))
    return "_".join(re.findall(r"[^\W_]+", spaced)).upper()


def _record_in(text: str) -> Record:
    """A JSON object, or nothing. A search's list is no record: it holds for that search alone."""
    try:
        found = json.loads(text) if len(text) <= _LONGEST_RESULT else None
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _about_one_thing(result: Record, call: Call) -> Iterator[_Field]:
    tool, arguments = words(call.name), _record_in(call.arguments)
    inner = [each for each in result.values() if isinstance(each, dict | list)]
    if len(inner) == 1 and isinstance(inner[0], dict) and _id_of(inner[0]) and not _id_of(result):
        result = inner[0]  # it was in an envelope, such as {"ok": true, "data": {...}}
    given, own = _id_of(arguments, tool), _id_of(result, tool)
    if given and own and _rank(own, tool) > _rank(given, tool) and result[own] != arguments[given]:
        own = None  # it only points to another record
    if not (key := own or given):
        return
    sort = " ".join(tool[1:2] or tool)
    subject = _name(key, (result if own else arguments)[key], given or sort, sort)
    looks_up = not _LOOKING_UP.isdisjoint(tool)
    others = [each for name, each in arguments.items() if name != given and isinstance(each, str)]
    if looks_up and others and given and (not own or result[own] == arguments[given]):
        subject += f" ({_text(', '.join(others))[:_LONGEST_VALUE]})"  # a price on one day
    # get_invoice(customer_id) tells of the customer's invoice, and not of the customer.
    is_about_it = own or not looks_up or _rank(key, tool) < 2
    yield from _fields(subject, () if is_about_it else (sort,), result)


def _id_of(record: Record, tool: Sequence[str] = ()) -> str | None:
    """The name of the field that is likeliest to identify a record."""
    ids = (name for name, value in record.items() if _is_id(name, value))
    return min(ids, key=lambda name: _rank(name, tool), default=None)


def _rank(name: str, tool: Sequence[str]) -> int:
    """0 for a bare `id`, 1 for the `order_id` of `get_order`, and 2 for any other id."""
    sort = _sort_of(name).split()
    return 0 if not sort else 1 if sort[-1] in map(singular_name, tool) else 2


def _is_id(name: str, value: Any) -> bool:
    if type(value) not in (str, int) or not 0 < len(str(value).strip()) <= _LONGEST_VALUE:
        return False
    last = set(words(name)[-1:])
    return bool(last & _ID_WORDS or (last & _ID_LIKE_WORDS and _CODE.fullmatch(str(value))))


def _fields(
    subject: str, path: tuple[str, ...], record: Record, depth: int = 0
) -> Iterator[_Field]:
    for name, value in record.items() if depth < _DEEPEST else ():
        here = path if path[-1:] == (name,) else (*path, name)  # `list_orders` may give "orders"
        if isinstance(value, dict) and value and all(map(_is_keyed_by_id, value.items())):
            value = list(value.values())
        if isinstance(value, list):
            yield from _list(subject, here, value, depth)
        elif isinstance(value, dict):
            yield from _nested(subject, here, value, depth)
        elif _is_id(name, value):
            yield _Field(subject, here, _name(name, value, *path[-1:]), {name: value}, True)
        elif len(text := _text(value)) <= _LONGEST_VALUE:
            yield _Field(subject, here, text or EMPTY, {name: value})


def _list(subject: str, path: tuple[str, ...], items: list[Any], depth: int) -> Iterator[_Field]:
    if not items:
        yield _Field(subject, path, EMPTY, {path[-1]: []})
    for item in items if len(items) <= _LONGEST_LIST else ():
        if isinstance(item, dict):
            yield from _nested(subject, path, item, depth, is_listed=True)
        elif 0 < len(text := _text(item)) <= _LONGEST_VALUE:
            is_link = _is_id(path[-1], item) or _CODE.fullmatch(text) is not None
            yield _Field(subject, path, _name(path[-1], item) if is_link else text, item, is_link)


def _nested(
    subject: str, path: tuple[str, ...], record: Record, depth: int, is_listed: bool = False
) -> Iterator[_Field]:
    if key := _id_of(record):
        name = _name(key, record[key], path[-1])
        rest = {each: value for each, value in record.items() if each != key}
        yield _Field(subject, path, name, {key: record[key]}, True)
        if not (is_listed and _sort_of(key)):
            yield from _fields(name, (), rest, depth + 1)
        elif details := _summary(rest):
            # The quantity on a line of an order belongs to the order, and not to the product.
            yield _Field(subject, (*path, name), details, record)
    elif is_listed or all(isinstance(each, str) for each in record.values()):
        if summary := _summary(record):  # a name or an address is one value
            yield _Field(subject, path, summary, record)
    else:
        yield from _fields(subject, path, record, depth + 1)


def _summary(record: Record) -> str:
    parts = (
        text if isinstance(value, str) else f"{_text(name)} {text}"
        for name, value in record.items()
        if (text := _text(value))
    )
    return ", ".join(part for part in parts if len(part) <= _LONGEST_VALUE)


def _is_keyed_by_id(field: tuple[str, Any]) -> bool:
    return isinstance(field[1], dict) and field[0] in map(_text, field[1].values())


def _text(value: Any) -> str:
    """A plain value as JSON writes it, less the quotes. Null, a list and an object have none."""
    if isinstance(value, str):
        return value.strip().encode(errors="replace").decode()  # half a surrogate pair
    return "" if isinstance(value, dict | list | None) else json.dumps(value)


def _quoted(source: Any) -> str:
    text = _text(json.dumps(source, ensure_ascii=False))
    return text[1:-1] if isinstance(source, dict) else text


def _name(key: str, value: Any, *sorts: str) -> str:
    """An id as it is written. A short number needs its sort: order 42 is not customer 42."""
    text = _text(value)
    sort = next(filter(None, map(_sort_of, (key, *sorts))), "")
    return f"{sort} {text}".strip() if text.isdigit() and len(text) <= 6 else text


def _sort_of(key: str) -> str:
    """What a key is the id of: "order" for `orderId` and `order_ids`, and nothing for `id`."""
    return " ".join(singular_name(w) for w in words(key) if w not in _ID_WORDS | _ID_LIKE_WORDS)
