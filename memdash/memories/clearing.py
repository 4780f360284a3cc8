"""Clearing: full history until the budget fills, then old tool results give way to placeholders."""

from collections import deque
from collections.abc import Sequence

from memdash.core import Snippet, Turn
from memdash.english.counts import counted
from memdash.memories.inside import (
    DISTILLED,
    GONE,
    HELD,
    Inside,
    fates_of,
    missing_rows,
    snippet_rows,
)
from memdash.memories.options import MemoryOptions
from memdash.memories.sizing import Line, Prompt

PLACEHOLDER = "[result cleared]"
# A batch frees more than it must. Until that room fills, each prompt extends the one before,
# which is what lets a provider cache it.
_SHARE_AFTER_A_BATCH = 0.75


class ClearingMemory:
    def __init__(self, options: MemoryOptions) -> None:
        self._budget = options.budget
        self._prompt = Prompt(options.count_tokens)
        self._results: deque[tuple[int, Snippet]] = deque()  # a line's key, and its placeholder
        self.batches: list[int] = []  # the turns at which room was made

    def observe(self, turn: Turn) -> None:
        key = self._prompt.append(Line.of(turn))
        if turn.role == "tool" and len(turn.body) > len(PLACEHOLDER):
            self._results.append((key, Snippet(f"{turn.speaker}: {PLACEHOLDER}", (turn.number,))))
        if self._prompt.tokens > self._budget:
            self.batches.append(turn.number)
            self._make_room()

    def recall(self, question: str) -> list[Snippet]:
        return self._prompt.snippets()[::-1]

    def contents(self) -> list[Snippet]:
        return self._prompt.snippets()

    def _make_room(self) -> None:
        prompt, goal = self._prompt, self._budget * _SHARE_AFTER_A_BATCH
        # The newest result is the likeliest to be needed, so it goes only if the budget demands.
        while self._results and prompt.tokens > (goal if len(self._results) > 1 else self._budget):
            prompt.rewrite(*self._results.popleft())
        if prompt.tokens > self._budget:
            while len(prompt) > 1 and prompt.tokens > goal:
                prompt.drop_oldest()


def inside(memory: ClearingMemory, name: str, turns: Sequence[Turn]) -> Inside:
    held = memory.contents()
    cleared = fates_of((each for each in held if each.text.endswith(PLACEHOLDER)), DISTILLED)
    fates = fates_of(held, HELD) | cleared
    dropped = missing_rows(turns, fates)[::-1]
    return Inside(
        f"{name} has cleared {counted(len(cleared), 'tool result')} and dropped "
        f"{counted(len(dropped), 'turn')}."
        if memory.batches
        else f"{name} holds everything: the conversation still fits the budget.",
        f"It has made room {counted(len(memory.batches), 'time')}. In between, the prompt only "
        "grows, so a provider can cache it."
        if memory.batches
        else "",
        fates,
        {HELD: "Whole", DISTILLED: "Result cleared", GONE: "Dropped"},
        {
            "In the prompt": snippet_rows(held),
            "Cleared": missing_rows([turn for turn in turns if turn.number in cleared], {}),
            "Dropped": dropped,
        },
    )
