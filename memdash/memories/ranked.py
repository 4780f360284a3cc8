"""Ranked search: passages ranked by everything about a conversation that needs no graph."""

from collections.abc import Iterator

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import aliased_names, with_aliases
from memdash.retrieval.passages import passages
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.updates.lift import lift_updates
from memdash.retrieval.updates.scorer import Updates


class RankedMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._aliases = options.aliases
        self._index = PassageIndex(options.embedder, options.dialogue)
        self._updates = Updates()

    def observe(self, turn: Turn) -> None:
        self._updates.observe(turn)
        parts = passages(turn)
        self._index.add(turn, parts, [aliased_names(part.text, self._aliases) for part in parts])

    def recall(self, question: str) -> Iterator[Snippet]:
        search = self.search(question)
        return map(self._index.snippets.__getitem__, search.ranked() if search else ())

    def contents(self) -> list[Snippet]:
        return list(self._index.snippets)

    def search(self, question: str) -> Search | None:
        """A recall with its workings, or None while the memory is empty."""
        if not self._index:
            return None
        search = Search(with_aliases(question, self._aliases), self._index)
        lift_updates(search, self._updates)
        return search
