"""A caller's paths, dicts and lists, as conversations."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.conversation.names import with_distinct_names
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path

Source = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Any]


def load_sources(sources: Sequence[Source], encoding: str | None) -> tuple[Scenario, ...]:
    """The conversations in the sources, or the bundled ones. A receipt's warnings are Python's."""
    loaded = [scenario for source in sources for scenario in _load(source, encoding)]
    return with_distinct_names(loaded) if sources else bundled_scenarios()


def _load(source: Source, encoding: str | None) -> tuple[Scenario, ...]:
    if isinstance(source, str | os.PathLike):
        imported = load_path(os.fspath(source), encoding=encoding)
    elif isinstance(source, Sequence) and any(isinstance(s, str | os.PathLike) for s in source):
        return tuple(scenario for each in source for scenario in _load(each, encoding))
    elif isinstance(source, Mapping | list | tuple):
        imported = load_bytes(json.dumps(source, default=str).encode(), "conversation.json")
    else:
        raise MemdashError(
            f"A {type(source).__name__} is no conversation. Pass a path, a dict or a list of turns."
        )
    for warning in imported.receipt.warnings:
        warnings.warn(f"{imported.receipt.file}: {warning}", stacklevel=1)
    return imported.scenarios
