"""A caller's paths, dicts and lists, as conversations."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.conversation.names import with_distinct_names
from memdash.conversation.receipt import Imported
from memdash.conversation.selection import EVERYTHING, Selection
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path

Source = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Any]


def load_sources(
    sources: Sequence[Source], encoding: str | None, selection: Selection = EVERYTHING
) -> tuple[Scenario, ...]:
    """The conversations in the sources, or the bundled ones. A receipt's warnings are Python's."""
    given = list(_flattened(sources))
    loaded: list[Scenario] = []
    # Paths are read together, so that a session which lies in several counts once.
    for are_paths, group in groupby(given, _is_path):
        if are_paths:
            loaded += _warned(load_path(*group, encoding=encoding, selection=selection))
        else:
            loaded += selection.of([each for source in group for each in _from_value(source)])
    scenarios = with_distinct_names(loaded) if sources else selection.of(bundled_scenarios())
    if not scenarios:
        raise MemdashError("since, until and successful_only leave no conversation. Widen them.")
    return scenarios


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _flattened(sources: Sequence[Any]) -> Iterator[Any]:
    for source in sources:
        is_list = isinstance(source, list | tuple) and any(map(_is_path, source))
        yield from _flattened(source) if is_list else [source]


def _from_value(source: object) -> tuple[Scenario, ...]:
    if not isinstance(source, Mapping | list | tuple):
        raise MemdashError(
            f"A {type(source).__name__} is no conversation. Pass a path, a dict or a list of turns."
        )
    return _warned(load_bytes(json.dumps(source, default=str).encode(), "conversation.json"))


def _warned(imported: Imported) -> tuple[Scenario, ...]:
    for warning in imported.receipt.warnings:
        warnings.warn(f"{imported.receipt.file}: {warning}", stacklevel=1)
    return imported.scenarios
