"""Working set: every turn of the user and the agent, and the tool results that are still in use.

Clearing a result breaks the provider's cache from there on, so results go in large batches, and
above all after a pause in which the cache has expired anyway.
"""

from datetime import datetime

from memdash.core import Message, Turn
from memdash.memories.options import MemoryOptions
from memdash.memories.trimmed import TrimmedHistory
from memdash.retrieval.results import Result, ResultUse
from memdash.tally import most_tokens

_GET_IT_BACK = "[Cleared. To get it back, call {tool} again, unless that would change something.]"
_OUTDATED = "[Cleared: outdated by a later result of {tool}. Call that again to get it back.]"
_SMALLEST = 60  # tokens: clearing a shorter result frees next to nothing
# Shares of the budget and of the room for results, set on the tuning logs.
_LEAST_ROOM = 0.4  # of the budget, however much the turns themselves take
_AFTER_A_BATCH = 0.2  # of the room; shallower batches pay too often for a broken cache
_LEAST_BATCH = 0.25  # of the room, while the cache is live


class WorkingSetMemory(TrimmedHistory):
    def __init__(self, options: MemoryOptions) -> None:
        super().__init__(options)
        self._budget, self._cache_seconds = options.budget, options.cache_seconds
        self._use = ResultUse(self.dialogue)
        self._whole: dict[int, int] = {}  # the tokens of each result that could be cleared
        self._whole_tokens = 0
        self._replied_at: datetime | None = None

    def observe(self, turn: Turn) -> None:
        message = self.append(turn)
        turn = message.turn
        self._use.observe(turn)
        if turn.role == "assistant":
            self._replied_at = turn.at
        elif turn.role == "tool" and (tokens := most_tokens(message.size)) >= _SMALLEST:
            self._whole[turn.number] = tokens
            self._whole_tokens += tokens
        if not self.dialogue.awaits_reply:
            return
        others = self.tokens - self._whole_tokens
        room = max(self._budget - others, self._budget * _LEAST_ROOM)
        if self._has_expired(turn):
            self._clear_down_to(room * _AFTER_A_BATCH, 0)
        elif self._whole_tokens > room:
            self._clear_down_to(room * _AFTER_A_BATCH, room * _LEAST_BATCH)

    def _has_expired(self, turn: Turn) -> bool:
        if not (turn.at and self._replied_at):
            return False
        return (turn.at - self._replied_at).total_seconds() > self._cache_seconds

    def _clear_down_to(self, goal: float, least_freed: float) -> None:
        use, left, chosen = self._use, self._whole_tokens, []
        newest = self.dialogue.block(next(reversed(self.dialogue.messages)))
        results = (use.results[number] for number in self._whole if number not in newest)
        for result in sorted(results, key=self._needlessness, reverse=True):
            if left <= goal and not result.outdated_by:
                break
            chosen.append(result)
            left -= self._whole[result.number]
        if not chosen or self._whole_tokens - left < least_freed:
            return
        self.clear({result.number: self._placeholder(result) for result in chosen})
        self._whole_tokens = left
        for result in chosen:
            del self._whole[result.number]
            use.forget(result.number)

    def _needlessness(self, result: Result) -> tuple[bool, float]:
        """Outdated results go first, and then those that are longest unused for their size."""
        idle = self._use.now - result.used_at + 1
        return bool(result.outdated_by), idle * self._whole[result.number]

    def _placeholder(self, result: Result) -> Message:
        tool = self.dialogue.messages[result.outdated_by or result.number].turn.speaker
        text = _OUTDATED if result.outdated_by else _GET_IT_BACK
        return self.dialogue.replaced(result.number, text.format(tool=tool))
