"""The turn at which re-sending everything outgrows a model's window."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from memdash.conversation.model import Scenario
from memdash.core import Snippet, TokenCounter
from memdash.replay.context import arrange


@dataclass(frozen=True, slots=True)
class Overflow:
    scenario: str
    turn: int


def overflows(
    scenarios: Iterable[Scenario], limit: int, count_tokens: TokenCounter
) -> tuple[Overflow, ...]:
    """For each conversation that has one, the first turn whose prompt is over the limit."""
    turns = ((each.name, _first_too_long(each, limit, count_tokens)) for each in scenarios)
    return tuple(Overflow(name, turn) for name, turn in turns if turn is not None)


def _first_too_long(scenario: Scenario, limit: int, count_tokens: TokenCounter) -> int | None:
    def too_long(number: int, *question: str) -> bool:
        seen = (Snippet.of(turn) for turn in scenario.turns if turn.number <= number)
        lines = arrange(seen, scenario.turn_by_number).lines
        return count_tokens("\n".join((*lines, *question))) > limit

    turns = scenario.turns
    fitting = bisect_left(turns, True, key=lambda turn: too_long(turn.number))
    first = turns[fitting].number if fitting < len(turns) else None
    # A question is not stored, but its own line can tip a prompt over a little sooner.
    for query in reversed(scenario.queries):
        if not query.hindsight and (first is None or query.number < first):
            if not too_long(query.number, query.line):
                break
            first = query.number
    return first
