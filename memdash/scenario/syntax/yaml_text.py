"""YAML, built from parser events. Every scalar but null stays text, so `no`, `3.10` and `12:30`
mean what they say, and the limits hold before anything is expanded."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from memdash.core import MemdashError
from memdash.scenario import limits
from memdash.scenario.receipt import quoted
from memdash.scenario.syntax.record import Record

_LISTS = "turns|scenarios|messages|conversations|chat_history"
_TURN_KEYS = "speaker|text|role|content"
_OPENING = re.compile(
    rf"(?:[ \t]*(?:#[^\r\n]*)?[\r\n])*+[ \t]*(?:---|%YAML|-\s|[\"']?(?-i:[a-z_-]+)[\"']? ?:"
    rf"|(?:{_LISTS}|format|name|description|system|aliases) ?:)",
    re.I,
)
_STRUCTURE = re.compile(
    rf"(?:^|\r)[ \t-]{{0,20}}[\"']?(?:(?:{_LISTS})[\"']? ?: *(?:[\[&#*!\r]|$)"
    rf"|(?<=[ \"'])\{{? ?(?:{_TURN_KEYS})[\"']? ?:\s)",
    re.I | re.M,
)
# Copied from a web page, the spaces that give YAML its structure are no-break ones.
_LEAD = re.compile(r"^[ \xa0-]*(?:\w+:\xa0)?", re.M)
_NULLS = ("", "~", "null", "Null", "NULL")
_HEAD = 64 * 1024


def is_yaml(text: str) -> bool:
    head = text[:_HEAD].partition("```")[0]  # a transcript may quote YAML
    return bool(_OPENING.match(head) and _STRUCTURE.search(head))


def yaml_records(text: str) -> Iterator[Record]:
    if "\xa0" in text:
        text = _LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), text)
    try:
        documents = _Builder(text).documents()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        problem = getattr(error, "problem", None) or "it holds a control character"
        if "nesting depth" in problem:  # the scanner looks ahead, and has a limit of its own
            raise limits.too_deep() from None
        raise MemdashError(
            f"{place}this is not valid YAML ({problem}). Indent with spaces, and put text "
            "that holds a colon or starts with a symbol in quotes."
        ) from None
    items = [item for each in documents for item in (each if isinstance(each, list) else [each])]
    for number, item in enumerate(items, 1):
        limits.check_nesting(item)  # aliases can nest deeper than the text does
        yield Record(item, f"item {number}" if len(items) > 1 else "", number / len(items))


class _Builder:
    def __init__(self, text: str) -> None:
        self._events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0  # in characters, with aliases written out
        self._aliased = 0

    def documents(self) -> list[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        return [value for _ in starts if (value := self._value(next(self._events), 0))]

    def _value(self, event: Any, depth: int) -> Any:
        if depth > limits.MAX_NESTING:
            raise limits.too_deep()
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and "python/" in event.tag:
            raise _problem(event, f"the tag {quoted(event.tag)} asks for code. Remove it")
        size_before = self._size
        self._size += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = None if event.implicit[0] and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size_before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            key = self._value(event, depth + 1)
            if not isinstance(key, str):
                raise _problem(event, "a field's name is not text. Put the value in quotes")
            if key in own:
                raise _problem(event, f'{quoted(key)} is there twice. Start each turn with "- "')
            own[key] = self._value(next(self._events), depth + 1)
        merged = own.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            own = {**defaults, **own} if isinstance(defaults, dict) else own
        return own

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _problem(event, "this alias follows no finished anchor. Put it in quotes")
        value, size = self._anchors[event.anchor]
        self._size += size
        self._aliased += size
        limits.check_aliased_size(self._aliased)
        return value


def _problem(event: Any, sentence: str) -> MemdashError:
    return MemdashError(f"line {event.start_mark.line + 1}: {sentence}.")
