"""Notes: small topic files."""

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.text import terms


class NotesMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._notes: list[tuple[frozenset[str], Snippet]] = []

    def observe(self, turn: Turn) -> None:
        self._notes.append((frozenset(terms(turn.body)), Snippet.of(turn)))

    def recall(self, question: str) -> list[Snippet]:
        asked = set(terms(question))
        found = [(len(asked & held), note) for held, note in self._notes[-500:] if asked & held]
        return [note for _, note in sorted(found, key=lambda pair: -pair[0])]

    def contents(self) -> list[Snippet]:
        return [note for _, note in self._notes]
