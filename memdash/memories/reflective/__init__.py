"""Reflective memory: episodes, the lessons drawn from them, and forgetting.

The design follows Alex Petrov's (agntai.net): a buffer, a semantic store and reflection between.
"""

from memdash.memories.reflective.memory import ReflectiveMemory

__all__ = ["ReflectiveMemory"]
