"""A caller's choice of memories and settings, as a Spec."""

from collections.abc import Iterable, Mapping
from typing import Any

from memdash.core import MemdashError
from memdash.memories.plugins.kinds import Factory, plugin_kind
from memdash.memories.registry import load_plugins, register
from memdash.replay.spec import CORRECTIONS, SETTINGS, Spec

Choice = str | Factory  # a name, a `module:factory` path, or the factory itself


def chosen_spec(
    memories: Choice | Iterable[Choice] | Mapping[str, Factory], settings: Mapping[str, Any]
) -> Spec:
    for name in settings:
        if name not in SETTINGS:
            raise MemdashError(f'There is no setting "{name}". Choose from: {", ".join(SETTINGS)}.')
    lists = {name: _items(name, settings[name]) for name, _ in CORRECTIONS if name in settings}
    return Spec(load_plugins(_names(memories)), **{**settings, **lists})


def _items(name: str, given: Any) -> tuple[tuple[Any, Any], ...]:
    try:
        return tuple(dict(given).items())
    except (TypeError, ValueError):
        raise MemdashError(f"{name} is {given!r}. Make it a dict.") from None


def _names(memories: Choice | Iterable[Choice] | Mapping[str, Factory]) -> list[str]:
    if isinstance(memories, str):
        return [name.strip() for name in memories.split(",")]
    if isinstance(memories, Mapping):
        return [_registered(name, factory) for name, factory in memories.items()]
    if callable(memories) or not isinstance(memories, Iterable):
        name = getattr(getattr(memories, "func", memories), "__name__", type(memories).__name__)
        return [_registered(name, memories)]
    names = [name for each in memories for name in _names(each)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise MemdashError(f'Two memories are called "{twice}". Name yours: {{"name": factory}}.')
    return names


def _registered(name: str, factory: object) -> str:
    if not callable(factory):
        raise MemdashError(
            f'"{name}" is not a factory. Pass a class or a function that makes a new memory, '
            "since each conversation needs an empty one."
        )
    register(plugin_kind(name, factory))
    return name
