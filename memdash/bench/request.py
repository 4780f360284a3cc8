"""One request to a model. The benchmark scores it and the cost replay bills it."""

from collections.abc import Iterable, Mapping

from memdash.bench.context import Context, arrange, fit
from memdash.core import Snippet, TokenCounter, Turn
from memdash.memories.options import MemoryKind


def request_context(
    ranked: Iterable[Snippet],
    kind: MemoryKind,
    turns: Mapping[int, Turn],
    budget: int,
    count_tokens: TokenCounter,
) -> Context:
    """The lines that a request carries from a memory's ranking, cut to the budget."""
    return arrange(ranked, turns) if kind.uncut else fit(ranked, turns, budget, count_tokens)
