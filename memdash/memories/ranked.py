"""Ranked search: passages ranked by everything about a conversation that needs no graph."""

from collections.abc import Iterator, Set

from memdash.core import Snippet, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import aliased_names, with_aliases
from memdash.retrieval.passages import passages
from memdash.retrieval.ranker.covering import covering
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search


class RankedMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._aliases = options.aliases
        self._index = PassageIndex(options.embedder)
        self._latest: Search | None = None  # a sweep asks one question behind many windows

    def observe(self, turn: Turn) -> None:
        self._latest = None
        parts = passages(turn)
        self._index.add(turn, parts, [aliased_names(part.text, self._aliases) for part in parts])

    def recall(self, question: str) -> Iterator[Snippet]:
        return self.recall_beside(question, frozenset())

    def recall_beside(self, question: str, in_view: Set[int]) -> Iterator[Snippet]:
        """`recall`, for a prompt that holds the turns with these numbers already."""
        if not (search := self.search(question)):
            return iter(())
        snippets = self._index.snippets
        if step := search.next_step:
            lines = covering(step, in_view)
            return (snippets[each] if isinstance(each, int) else each.snippet for each in lines)
        return map(snippets.__getitem__, search.ranked())

    def contents(self) -> list[Snippet]:
        return list(self._index.snippets)

    def search(self, question: str) -> Search | None:
        """A recall with its workings, or None while the memory is empty."""
        question = with_aliases(question, self._aliases)
        if self._index and not (self._latest and self._latest.question == question):
            self._latest = Search(question, self._index)
        return self._latest
