"""A budget that suits the size of some conversations."""

from collections.abc import Sequence
from math import ceil, log2

from memdash.conversation.model import Scenario
from memdash.memories.options import DEFAULT_BUDGET
from memdash.replay.steps import is_agent_loop
from memdash.text import estimate_from

_LONG_TURNS_HELD = 2
_LONG_TURN = 0.9  # the percentile of length that counts as a long turn
_SHARE_OF_HISTORY = 1 / 16
_MOST_OF_HISTORY = 1 / 2  # with more, there is little left for a memory to choose
_LARGEST = 16_384


def suitable_budget(scenarios: Sequence[Scenario]) -> int:
    """A budget in tokens to start from: a power of two, and never less than the default.

    It holds two of the conversations' longer turns, or a sixteenth of a typical conversation if
    that is more, but no more than half of one. An agent's loop gets that half.
    """
    sizes = [[estimate_from(0, len(turn.line)) for turn in each.turns] for each in scenarios]
    turns = sorted(size for each in sizes for size in each)
    if not turns:
        return DEFAULT_BUDGET
    # The conversation that the middle turn is in: a folder has many that hardly began.
    history = sorted(total for each in sizes for total in [sum(each)] * len(each))[len(turns) // 2]
    wanted: float = _LONG_TURNS_HELD * turns[int(_LONG_TURN * len(turns))]
    if wanted > DEFAULT_BUDGET:  # short turns suit the default, however many there are
        wanted = min(max(wanted, history * _SHARE_OF_HISTORY), history * _MOST_OF_HISTORY)
    if any(map(is_agent_loop, scenarios)):  # the task and the thread come off the budget first
        wanted = history * _MOST_OF_HISTORY
    return int(2 ** ceil(log2(min(max(wanted, DEFAULT_BUDGET), _LARGEST))))
