"""YAML. Every scalar but null stays text, so `no`, `3.10` and `12:30`
mean what they say, and the limits hold before anything is expanded."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, ClassVar

import yaml

from memdash.conversation import limits
from memdash.conversation.receipt import quoted
from memdash.core import MemdashError
from memdash.importers.syntax.record import Record

_LISTS = "turns|scenarios|messages|conversations|chat_history"
_TURN_KEYS = "speaker|text|role|content"
_OPENING = re.compile(
    rf"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:---|%YAML|-\s|[\"']?(?-i:[a-z_-]+)[\"']? ?:"
    rf"|(?:{_LISTS}|format|name|description|system|aliases) ?:)",
    re.I,
)
_STRUCTURE = re.compile(
    rf"^[ \t-]{{0,20}}[\"']?(?:(?:{_LISTS})[\"']? ?: *(?:[\[&#*!]|$)"
    rf"|(?<=[ \"'])\{{? ?(?:{_TURN_KEYS})[\"']? ?:\s)",
    re.I | re.M,
)
# Copied from a web page, the spaces that give YAML its structure are no-break ones.
_LEAD = re.compile(r"^[ \xa0-]*(?:\w+:\xa0)?", re.M)
_HEAD = 64 * 1024


def is_yaml(text: str) -> bool:
    head = text[:_HEAD].partition("```")[0]  # a transcript may quote YAML
    return bool(_OPENING.match(head) and _STRUCTURE.search(head))


def yaml_records(text: str) -> Iterator[Record]:
    if "\xa0" in text:
        text = _LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), text)
    try:
        documents = [document for document in yaml.load_all(text, _Loader) if document]
    except RecursionError:  # aliases that lead round in a circle
        raise limits.too_deep() from None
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
        yield Record(item, f"item {number}" if len(items) > 1 else "")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    yaml_constructors: ClassVar = {"tag:yaml.org,2002:null": yaml.SafeLoader.construct_yaml_null}
    _depth = 0

    # PyYAML calls these two around each node. Too deep a file would overflow its C stack.
    def descend_resolver(self, *_: object) -> None:
        self._depth += 1
        if self._depth > limits.MAX_NESTING + 1:
            raise limits.too_deep()

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_document(self, node: yaml.Node) -> Any:
        written = node.end_mark.index - node.start_mark.index
        limits.check_aliased_size(_checked_size(node, {}) - written)
        return super().construct_document(node)


def _checked_size(node: yaml.Node, sizes: dict[yaml.Node, int]) -> int:
    """Its characters, with aliases written out. Refuses what PyYAML would pass in silence."""
    if "python/" in node.tag:
        raise _problem(node, f"the tag {quoted(node.tag)} asks for code. Remove it")
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if node not in sizes:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _check_keys(key for key, _ in children)
            children = chain.from_iterable(children)
        sizes[node] = 1 + sum(_checked_size(child, sizes) for child in children)
    return sizes[node]


def _check_keys(keys: Iterable[yaml.Node]) -> None:
    seen = set()
    for key in keys:
        if not isinstance(key.value, str) or key.tag.endswith(":null"):
            raise _problem(key, "a field's name is not text. Put the value in quotes")
        if key.value in seen:
            raise _problem(key, f'{quoted(key.value)} is there twice. Start each turn with "- "')
        seen.add(key.value)


def _problem(node: yaml.Node, sentence: str) -> MemdashError:
    return MemdashError(f"line {node.start_mark.line + 1}: {sentence}.")
