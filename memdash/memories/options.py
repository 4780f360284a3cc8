"""What a memory's factory is given, and how a memory describes itself."""

from collections.abc import Callable
from dataclasses import dataclass

from memdash.core import Embedder, Extractor, Memory, Reflector, Summariser, TokenCounter
from memdash.text import estimate_tokens

DEFAULT_BUDGET = 256


@dataclass(frozen=True)
class MemoryOptions:
    """Every memory gets the same options and uses those that it can."""

    budget: int = DEFAULT_BUDGET
    count_tokens: TokenCounter = estimate_tokens
    system: str | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # (as it is said, the name that it means)
    embedder: Embedder | None = None
    extractor: Extractor | None = None  # None for these three means the built-in rules
    summariser: Summariser | None = None
    reflector: Reflector | None = None
    graph_cap: int | None = None  # the most turns that the graph keeps
    many_valued: tuple[tuple[str, bool], ...] = ()  # corrections, by predicate


@dataclass(frozen=True)
class MemoryKind:
    name: str
    label: str
    description: str
    factory: Callable[[MemoryOptions], Memory]
    uncut: bool = False  # the reference row: no budget applies
    ceiling: bool = False  # handed the labelled triples, so never ranked
    sized_by_budget: bool = False  # what it stores depends on the budget
    needs_embeddings: bool = False
    model_roles: tuple[str, ...] = ()  # which of extractor, summariser, reflector it can use
