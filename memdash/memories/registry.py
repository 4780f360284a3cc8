"""Memories by name. A built-in is a `module:factory` path, exactly as a plug-in is."""

import os
from collections.abc import Iterable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from memdash.core import MemdashError, Memory, missing_extra
from memdash.memories.options import MemoryKind, MemoryOptions
from memdash.memories.plugins.kinds import import_kind, installed_kinds

DEFAULT_MEMORIES = ("history", "rag", "graph")


def _build(path: str, options: MemoryOptions) -> Memory:
    # Imported on first use, so that a run pays only for the libraries that it needs.
    memory: Memory = resolve_name(path)(options)
    return memory


def _built_in(name: str, path: str, label: str, description: str, **traits: Any) -> MemoryKind:
    return MemoryKind(
        name, label, description, partial(_build, f"memdash.memories.{path}"), **traits
    )


_BUILT_IN = (
    _built_in(
        "history",
        "history:HistoryMemory",
        "Full history",
        "Sends every turn with every question.",
        uncut=True,
    ),
    _built_in(
        "rag",
        "search.rag:rag_memory",
        "Vector RAG",
        "Sends the turns whose vectors are closest to the question's.",
    ),
    _built_in(
        "graph",
        "graph:GraphMemory",
        "Context graph",
        "Links turns, entities and facts, and follows the links from the question.",
        model_roles=("extractor",),
    ),
    _built_in(
        "window",
        "window:WindowMemory",
        "Sliding window",
        "Sends the system prompt and the newest turns that fit.",
        sized_by_budget=True,
    ),
    _built_in(
        "compaction",
        "compaction:CompactionMemory",
        "Compaction",
        "Replaces old turns with a summary when the budget fills.",
        sized_by_budget=True,
        model_roles=("summariser",),
    ),
    _built_in(
        "notes",
        "notes:NotesMemory",
        "Notes",
        "Writes, corrects and reads back small topic files.",
        model_roles=("extractor",),
    ),
    _built_in(
        "reflective",
        "reflective:ReflectiveMemory",
        "Reflective",
        "Keeps episodes, reflects on them to form rules, and forgets trivia.",
        model_roles=("reflector",),
    ),
    _built_in("bm25", "search.bm25:bm25_memory", "BM25", "Keyword search over the turns."),
    _built_in(
        "rag-2hop",
        "search.two_hop:two_hop_memory",
        "Two-hop RAG",
        "Searches again for the names that the first search found.",
    ),
    _built_in(
        "hybrid",
        "search.hybrid:hybrid_memory",
        "Hybrid search",
        "Keyword search and embeddings together.",
        needs_embeddings=True,
    ),
    _built_in(
        "graph-oracle",
        "graph:GraphMemory",
        "Graph with labelled facts",
        "The context graph handed the labelled triples: a ceiling, never ranked.",
        ceiling=True,
    ),
)
_BUILT_IN_NAMES = frozenset(kind.name for kind in _BUILT_IN)
_registered: dict[str, MemoryKind] = {}


def memory_kinds() -> dict[str, MemoryKind]:
    """Every memory that can be chosen by name. No plug-in displaces a built-in."""
    paths = os.environ.get("MEMDASH_PLUGINS", "").replace(",", " ").split()
    for path in paths:
        if path not in _registered:
            register(import_kind(path))
    installed = (kind for kind in installed_kinds() if kind.name not in _BUILT_IN_NAMES)
    return {kind.name: kind for kind in (*_BUILT_IN, *installed)} | _registered


def memory_kind(name: str) -> MemoryKind:
    """Looks a name up and never imports it, so it is safe on names from a URL or a file."""
    kinds = memory_kinds()
    if name in kinds:
        return kinds[name]
    if name == "mem0":
        raise missing_extra("The mem0 adapter", "mem0")
    raise MemdashError(f'There is no memory called "{name}". Choose from: {", ".join(kinds)}.')


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN_NAMES


def register(kind: MemoryKind) -> None:
    if is_built_in(kind.name):
        raise MemdashError(f'"{kind.name}" is a built-in memory. Give yours another name.')
    _registered[kind.name] = kind


def load_plugins(names: Iterable[str]) -> tuple[str, ...]:
    """Checks the operator's own choice of memories, and imports each `module:factory` in it."""
    chosen = tuple(dict.fromkeys(names))
    for name in chosen:
        if ":" in name and name not in _registered:
            register(import_kind(name))
        memory_kind(name)
    return chosen
