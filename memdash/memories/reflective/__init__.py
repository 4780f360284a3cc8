"""Reflective memory: episodes, the lessons drawn from them, and forgetting."""

from memdash.memories.notes import NotesMemory

ReflectiveMemory = NotesMemory
