"""Finding turns by their words or their number, for a person who is labelling them."""

import re
from collections.abc import Sequence

from memdash.core import Turn
from memdash.retrieval.bm25 import Bm25Index
from memdash.retrieval.ranking import best_first
from memdash.text import terms


class TurnIndex:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns, self._index = turns, Bm25Index()
        for turn in turns:
            self._index.add(terms(turn.line))

    def find(self, words: str, last: int, count: int) -> list[Turn]:
        """The turns up to `last` that match best, in order; `#12` is turn 12."""
        numbers = re.findall(r"#(\d+)", words)
        named = [turn for turn in self._turns if str(turn.number) in numbers]
        matching = (self._turns[place] for place in best_first(self._index.scores(terms(words))))
        seen = [turn for turn in dict.fromkeys((*named, *matching)) if turn.number <= last]
        return sorted(seen[:count], key=lambda turn: turn.number)
