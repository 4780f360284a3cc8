"""Compare memory architectures for LLM agents, and use the one that wins.

The names in `__all__` are the whole public library. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memdash.core import ItemError, MemdashError, Memory, Snippet, Turn
    from memdash.cost.pricing import Pricing
    from memdash.library.agent import AgentMemory
    from memdash.library.comparison import Comparison, compare
    from memdash.library.recommendation import Recommendation, decide
    from memdash.llm.endpoint import Endpoint
    from memdash.memories.options import MemoryOptions
    from memdash.memories.plugins.filter import Filter

__all__ = [
    "AgentMemory",
    "Comparison",
    "Endpoint",
    "Filter",
    "ItemError",
    "MemdashError",
    "Memory",
    "MemoryOptions",
    "Pricing",
    "Recommendation",
    "Snippet",
    "Turn",
    "compare",
    "decide",
]

_OUTSIDE_CORE = {
    "AgentMemory": "library.agent",
    "Comparison": "library.comparison",
    "compare": "library.comparison",
    "decide": "library.recommendation",
    "Recommendation": "library.recommendation",
    "Endpoint": "llm.endpoint",
    "Filter": "memories.plugins.filter",
    "MemoryOptions": "memories.options",
    "Pricing": "cost.pricing",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'memdash' has no attribute {name!r}")
    return getattr(import_module(f"memdash.{_OUTSIDE_CORE.get(name, 'core')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
