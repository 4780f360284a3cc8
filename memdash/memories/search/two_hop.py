"""Two-hop RAG: a second search on the names that the first one found."""

from itertools import islice

import numpy as np

from memdash.core import Turn
from memdash.extract.names import names_in
from memdash.memories.options import MemoryOptions
from memdash.memories.search.memory import SearchMemory
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.ranking import best_first, scaled
from memdash.text import terms

_FIRST_HITS = 3
_SECOND_HOP_WEIGHT = 0.6
_RARE_TERMS = 2


class TwoHopMemory(SearchMemory):
    def __init__(self, options: MemoryOptions) -> None:
        super().__init__(options)
        self._second = Bm25Index()
        self._texts: list[str] = []
        self._speakers: set[str] = set()

    def _add(self, passage: Turn) -> None:
        super()._add(passage)
        self._second.add(terms(passage.body))
        self._texts.append(passage.body)
        self._speakers.add(passage.speaker)

    def _scores(self, question: str) -> np.ndarray:
        first = scaled(super()._scores(question))
        asked = set(terms(question))
        second = np.zeros_like(first)
        for hit in islice(best_first(first), _FIRST_HITS):
            found = scaled(self._second.scores(self._leads(self._texts[hit], asked)))
            found[hit] = 0
            second = np.maximum(second, first[hit] ** 2 * found)
        # A turn that either search likes comes up, and the first search's best stays first.
        return np.asarray(first + _SECOND_HOP_WEIGHT * second * (1 - first))

    def _leads(self, text: str, asked: set[str]) -> list[str]:
        """Its names; or, where a text has no capitals to go by, its rarest words."""
        named = names_in(text)
        leads = terms(" ".join(name for name in named if name not in self._speakers))
        if text == text.lower():
            shared = (term for term in terms(text) if self._second.frequency(term) > 1)
            leads = sorted(shared, key=self._second.frequency)[:_RARE_TERMS]
        return [term for term in leads if term not in asked]
