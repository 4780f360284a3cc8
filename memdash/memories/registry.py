"""Memories by name: the built-in ones, plug-ins, and each that retrieves behind a window."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from memdash.core import MemdashError
from memdash.memories import windowed
from memdash.memories.agent_settings import SETTINGS
from memdash.memories.built_in import BUILT_IN
from memdash.memories.options import MemoryKind
from memdash.memories.plugins.kinds import import_kind, installed_kinds, require_extra

DEFAULT_MEMORIES = ("history", "rag", "graph")
WINDOW_PREFIX = "window+"
_SHADE = 0.72  # of the recalling memory's colour


def _with_windows(kinds: Iterable[MemoryKind]) -> dict[str, MemoryKind]:
    plain = list(kinds)
    return {kind.name: kind for kind in (*plain, *_behind_a_window(plain))}


def _behind_a_window(kinds: Iterable[MemoryKind]) -> Iterator[MemoryKind]:
    for kind in kinds:
        if kind.retrieves:
            yield replace(
                kind,
                name=WINDOW_PREFIX + kind.name,
                label=f"Window + {kind.label}",
                description=f"The recent turns, plus what {kind.label} recalls from before them.",
                factory=partial(windowed.WindowedMemory, kind.factory),
                look=kind.look and (_darker(kind.look[0]), f"{kind.look[1]}-open"),
                complexity=kind.complexity + 1,
                retrieves=False,  # one window is enough
                recalls_with=kind.name,
                framed=True,
                sized_by_budget=True,
            )


def _darker(colour: str) -> str:
    return "#" + bytes(round(part * _SHADE) for part in bytes.fromhex(colour[1:])).hex().upper()


_BUILT_IN = _with_windows(BUILT_IN)
_SETTINGS = {kind.name: kind for kind in SETTINGS}  # a decision tries them; nobody chooses them
_registered: dict[str, MemoryKind] = {}


def memory_kinds() -> dict[str, MemoryKind]:
    """Every memory that can be chosen by name. No plug-in displaces a built-in."""
    for path in os.environ.get("MEMDASH_PLUGINS", "").replace(",", " ").split():
        if path not in _registered:
            register(import_kind(path))
    installed = _with_windows(kind for kind in installed_kinds() if not is_built_in(kind.name))
    return _BUILT_IN | installed | _registered


def memory_kind(name: str) -> MemoryKind:
    """Looks a name up and never imports it, so it is safe on names from a URL or a file."""
    if kind := _BUILT_IN.get(name) or _SETTINGS.get(name) or memory_kinds().get(name):
        return kind
    kinds, recaller = memory_kinds(), name.removeprefix(WINDOW_PREFIX)
    if recaller not in kinds:
        require_extra(recaller)
    if recaller != name:
        able = ", ".join(each for each, kind in kinds.items() if kind.retrieves)
        raise MemdashError(f'In "{name}", put a memory that retrieves after the plus: {able}.')
    plain = ", ".join(each for each, kind in kinds.items() if not kind.recalls_with)
    raise MemdashError(
        f'There is no memory called "{name}". Choose from: {plain}, or {WINDOW_PREFIX}NAME.'
    )


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def register(kind: MemoryKind) -> None:
    if is_built_in(kind.name):
        raise MemdashError(f'"{kind.name}" is a built-in memory. Give yours another name.')
    _registered.update(_with_windows([kind]))


def load_plugins(names: Iterable[str]) -> tuple[str, ...]:
    """Checks the operator's own choice of memories, and imports each `module:factory` in it."""
    chosen = tuple(dict.fromkeys(names))
    for name in chosen:
        if ":" in name and name not in _registered:
            register(import_kind(name.removeprefix(WINDOW_PREFIX)))
        if memory_kind(name).setting:
            raise MemdashError(f'"{name}" is a setting. `memdash decide` tries it on its logs.')
    return chosen
