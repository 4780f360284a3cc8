"""The context graph."""

from memdash.memories.graph.memory import GraphMemory, linked_memory

__all__ = ["GraphMemory", "linked_memory"]
