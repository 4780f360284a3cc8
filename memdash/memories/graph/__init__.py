"""The context graph."""

from memdash.memories.graph.memory import GraphMemory

__all__ = ["GraphMemory"]
