"""Other people's memories: installed entry points, `module:factory` paths and plain callables."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from memdash.core import MemdashError, missing_extra
from memdash.memories.options import MemoryKind
from memdash.memories.plugins.filter import Filter, FilteredHistory
from memdash.memories.plugins.guard import GuardedMemory, explain

ENTRY_POINT_GROUP = "memdash.memories"
FILTER_PREFIX = "filter:"  # before the path of a plain function from messages to messages
Factory = Callable[..., Any]

# The frameworks' trimmers: each one's label, and the package and extra that it needs.
_TRIMMERS = {
    "langchain-trim": ("LangChain's trim_messages", "langchain"),
    "langchain-clear": ("LangChain's ClearToolUsesEdit", "langchain"),
    "agents-trimmer": ("The Agents SDK's ToolOutputTrimmer", "openai-agents"),
}


def plugin_kind(name: str, factory: Factory) -> MemoryKind:
    if isinstance(factory, Filter):
        return _filter_kind(name, name, lambda: factory, factory.takes_budget)
    return _kind(name, "A plug-in.", partial(GuardedMemory, lambda: factory))


@cache
def installed_kinds() -> tuple[MemoryKind, ...]:
    """Listed without importing them, so that a broken or heavy one costs nothing until used."""
    kinds = [
        _kind(
            point.name,
            f"A plug-in from {point.dist.name if point.dist else point.module}.",
            _lazy(f"{point.module}:{point.attr}"),
        )
        for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
    ]
    if find_spec("mem0"):
        kinds.append(
            MemoryKind(
                "mem0",
                "mem0 (vector store only)",
                "mem0 with its language-model extraction off, which leaves a vector store.",
                _lazy("memdash.memories.plugins.mem0_adapter:Mem0Memory"),
                retrieves=True,
                needs_embeddings=True,
            )
        )
    for name, (label, package) in _TRIMMERS.items():
        if any(distributions(name=package)):
            kinds.append(_filter_kind(name, label, partial(_trimmer, name), package == "langchain"))
    return tuple(kinds)


def require_extra(name: str) -> None:
    """Raises if this is the name of a memory that needs an extra."""
    if name == "mem0":
        raise missing_extra("The mem0 adapter", "mem0")
    if name in _TRIMMERS:
        raise missing_extra(*_TRIMMERS[name])


def import_kind(path: str) -> MemoryKind:
    """Runs the module's code, so `path` must come from the operator and from nobody else."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # an installed command does not look there by itself
    try:
        factory = resolve_name(path.removeprefix(FILTER_PREFIX))
    except (Exception, SystemExit) as error:
        raise MemdashError(
            f'The plug-in "{path}" could not be imported ({explain(error)}). Write module:factory, '
            "with the module installed or in the current folder, and without .py."
        ) from None
    if not callable(factory):
        raise MemdashError(f'"{path}" cannot be called. Name a class or a function that makes one.')
    if isinstance(factory, Filter) or path.startswith(FILTER_PREFIX):
        return plugin_kind(path, factory if isinstance(factory, Filter) else Filter(factory))
    return _kind(path, "A plug-in.", _lazy(path))


def _filter_kind(name: str, label: str, load: Callable[[], Filter], sized: bool) -> MemoryKind:
    return MemoryKind(
        name,
        label,
        "Trims the messages with code of its own. What it returns is sent uncut.",
        partial(FilteredHistory, load),
        advice="Use {label} at {budget} tokens" if sized else "Use {label}",
        complexity=1,  # a team has it already
        takes_budget=sized,
        sized_by_budget=sized,
        is_policy=True,
        always_policy=True,
    )


def _trimmer(name: str) -> Filter:
    return resolve_name(f"memdash.memories.plugins.trimmers:{name.replace('-', '_')}")()


def _kind(name: str, description: str, factory: Factory) -> MemoryKind:
    # It may size itself by the budget in its options, so a sweep has to build it for each.
    return MemoryKind(name, name, description, factory, retrieves=True, sized_by_budget=True)


def _lazy(path: str) -> Factory:
    return partial(GuardedMemory, partial(resolve_name, path))
