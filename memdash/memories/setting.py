"""A line of a coding agent's configuration, and what its policy knows of the log."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from memdash.core import Turn

_CHARACTERS_A_TOKEN = 4  # as Claude Code and Codex count when they cut a result


@dataclass(frozen=True)
class Setting:
    agent: str  # as `Scenario.written_by` names it
    line: str  # with {} for its value
    values: tuple[int | None, ...] = (None,)  # those worth trying; a set-up's budget is one of them
    _: KW_ONLY
    unit: str = "tokens"
    headroom: int | None = None  # the agent compacts this far below the value
    caps: str | None = None  # the value caps the results of tools whose names start so
    long_lived: bool | None = None  # the cache lasts an hour, or else five minutes

    def compacts_at(self, value: int) -> float:
        return math.inf if self.headroom is None else value - self.headroom

    def longest_result(self, value: int, turn: Turn) -> float:
        """The most characters of this turn that are sent."""
        if self.caps is None or turn.role != "tool" or not turn.speaker.startswith(self.caps):
            return math.inf
        return value * (_CHARACTERS_A_TOKEN if self.unit == "tokens" else 1)


@dataclass(frozen=True)
class Summary:
    """A usual compaction. The defaults are round figures from public Claude Code sessions."""

    written: int = 3_000  # estimated tokens of the summary's text
    kept: int = 15_000  # billed tokens that replace the history: the summary, and attached files
    reread: float = 0.6  # the share of the system prompt and tools that is still in the cache
    compactions: int = 0  # how many of the logs' own these figures come from


@dataclass(frozen=True)
class Cut:
    """A logged compaction."""

    prompt: int  # the one after it
    forced_at: int  # the prompt that set it off; 0 if it was not for want of room


@dataclass(frozen=True)
class LoggedRun:
    prefix: int = 0  # a billed prompt is `prefix + scale × estimate`
    scale: float = 1
    cuts: Mapping[int, Cut] = field(default_factory=dict)  # by the turn that is answered next
    summary: Summary = Summary()
