"""The context graph."""

from memdash.memories.graph.memory import GraphMemory, linked_memory
from memdash.memories.graph.views import Chain, Change, strike_key

__all__ = ["Chain", "Change", "GraphMemory", "linked_memory", "strike_key"]
