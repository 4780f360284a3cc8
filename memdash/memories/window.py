"""Sliding window: the newest turns that fit."""

from collections.abc import Sequence

from memdash.core import Snippet, Turn
from memdash.english.counts import counted
from memdash.memories.inside import (
    GONE,
    HELD,
    REVISED,
    Inside,
    fates_of,
    missing_rows,
    snippet_rows,
)
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, Prompt


class WindowMemory:
    """Holds no more than the budget, so the harness never cuts a hole in the window."""

    def __init__(self, options: MemoryOptions) -> None:
        self.room = options.budget
        self.turns = Prompt(options.count_tokens)

    def observe(self, turn: Turn) -> None:
        self.turns.append(Line.of(turn))
        while len(self.turns) > 1 and self.turns.tokens > self.room:
            self.turns.drop_oldest()

    def recall(self, question: str) -> list[Snippet]:
        return self.turns.snippets()[::-1]

    def contents(self) -> list[Snippet]:
        return self.turns.snippets()


def inside(memory: WindowMemory, name: str, turns: Sequence[Turn]) -> Inside:
    held = memory.contents()
    fates = fates_of(held, REVISED if memory.turns.tokens > memory.room else HELD)
    fallen = missing_rows(turns, fates)[::-1]
    return Inside(
        f"{name} holds the last {counted(len(fates), 'turn')}; {len(fallen):,} fell out.",
        "Whatever falls out is gone for good, however important it was.",
        fates,
        {HELD: "In the window", REVISED: "Too long: only its start is sent", GONE: "Fell out"},
        {"In the window": snippet_rows(held), "Fell out": fallen},
    )
