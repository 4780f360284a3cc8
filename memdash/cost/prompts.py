"""What each prompt of a log with usage was made of, in the tokens that its provider counted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from memdash.conversation.exchanges import cast_of
from memdash.conversation.model import Scenario
from memdash.cost.as_run import Recorded
from memdash.cost.logged import Logged
from memdash.text import estimate_tokens

SYSTEM, USER, AGENT = "system prompt and tools", "user", "agent"
SUMMARY, SIDE, OUTPUT = "compacted history", "requests that left no turn", "output"
NOT_TOOLS = (SYSTEM, SUMMARY, USER, AGENT, SIDE, OUTPUT)  # any other source is a tool's name


@dataclass(frozen=True, eq=False, kw_only=True)
class Prompts:
    logged: Logged
    system: float
    sources: list[str]  # one for each turn
    sizes: np.ndarray  # one for each turn
    ends: np.ndarray  # for each reply with usage, how many turns came before it

    @classmethod
    def of(cls, scenario: Scenario, recorded: Recorded) -> "Prompts":
        """The turns between two requests share out the tokens by which the prompt grew."""
        logged, turns = recorded.logged, scenario.turns
        ends = np.searchsorted([turn.number for turn in turns], logged.reply[logged.reply > 0])
        sizes = recorded.fit.scale * np.array([max(estimate_tokens(t.line), 1) for t in turns])
        for row in range(1, len(ends)):
            added = sizes[ends[row - 1] : ends[row]]
            grown = logged.prompt[row] - logged.prompt[row - 1]
            if grown > added.sum() / 2:  # else the agent also took something out
                # The reply leads these turns. Its reasoning is sent back, though no log shows it.
                unexplained = min(grown - added.sum(), logged.counts[row - 1, -1] - added[0])
                added[0] += max(unexplained, 0)
                added *= grown / added.sum()
        agents = cast_of(scenario).agents
        sources = [
            (f"{turn.speaker} (tool)" if turn.speaker in NOT_TOOLS else turn.speaker)
            if turn.role == "tool"
            else (AGENT if turn.speaker in agents else USER)
            for turn in turns
        ]
        system = max(logged.prompt[0] - sizes[: ends[0]].sum(), 0)
        return cls(logged=logged, system=system, sources=sources, sizes=sizes, ends=ends)

    def __iter__(self) -> Iterator[tuple[slice, np.ndarray]]:
        """For each request, the turns that it sent, and sizes that add up to its prompt.

        The sizes are of the system prompt, of the compacted history, and then of those turns.
        """
        start, summary = 0, 0.0
        for row, end in enumerate(self.ends.tolist()):
            prompt = self.logged.prompt[row]
            system = min(self.system, prompt)
            if self.logged.compacted[row]:
                start = min(self.ends[row - 1] + 1, end - 1)
                summary = max(prompt - system - self.sizes[start:end].sum(), 0)
            body = np.append(summary, self.sizes[start:end])
            yield slice(start, end), np.append(system, body * (prompt - system) / body.sum())

    def by_source(self) -> dict[str, np.ndarray]:
        """The tokens of each source in each request."""
        names, source = np.unique(self.sources, return_inverse=True)
        rows = [
            [*tokens[:2], *np.bincount(source[turns], tokens[2:], len(names))]
            for turns, tokens in self
        ]
        return dict(zip([SYSTEM, SUMMARY, *names.tolist()], np.transpose(rows), strict=True))
