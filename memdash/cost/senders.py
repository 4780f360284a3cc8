"""The size of each request that a memory sends, and of the prefix that it shares with the last."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from memdash.bench.context import arrange, fit
from memdash.bench.parts import Parts, build_memory
from memdash.bench.run import Spec
from memdash.core import SYSTEM_LABEL, ItemError, TokenCounter, Turn, date_line
from memdash.memories.registry import memory_kind
from memdash.scenario.exchanges import Exchange
from memdash.scenario.model import Scenario
from memdash.text import common_length, estimate_from, estimate_tokens


class Recalling:
    """Any memory: it recalls for the message, under the benchmark's budget cut."""

    def __init__(self, scenario: Scenario, name: str, spec: Spec, parts: Parts) -> None:
        self._memory = build_memory(name, scenario, spec, parts)
        self._uncut = memory_kind(name).uncut
        self._turns, self._budget = scenario.turn_by_number, spec.budget
        self._count = parts.count_tokens
        self._last_lines: dict[int, list[str]] = {}

    def observe(self, turn: Turn) -> None:
        with suppress(ItemError):  # the memory has kept the turn by its rules
            self._memory.observe(turn)

    def send(self, exchange: Exchange) -> tuple[int, int]:
        """The request's tokens, and those that it shares with the agent's last."""
        ranked = self._memory.recall(exchange.question)
        agent = exchange.agent
        if self._uncut:
            context = arrange(ranked, self._turns)
        else:
            context = fit(ranked, self._turns, self._budget, self._count)
        lines = [
            snippet.text
            for snippet in context.snippets
            # Every request is billed for the system prompt, so a memory's own copy is left out.
            if snippet.sources or not snippet.text.startswith(SYSTEM_LABEL)
        ]
        for message in exchange.messages:
            if message.at and date_line(message.at.date()) not in lines:
                lines.append(date_line(message.at.date()))
            lines.append(message.line)
        same = common_length(lines, self._last_lines.get(agent, ()))
        self._last_lines[agent] = lines
        return self._count("\n".join(lines)), self._count("\n".join(lines[:same]))


class Transcript:
    """Full history, from running totals: writing each prompt out would take quadratic time."""

    def __init__(self, count_tokens: TokenCounter) -> None:
        self._size = _Size(count_tokens)
        self._day: date | None = None
        self._sent: dict[int, int] = {}

    def observe(self, turn: Turn) -> None:
        self._size = self._with(turn)
        self._day = turn.at.date() if turn.at else self._day

    def send(self, exchange: Exchange) -> tuple[int, int]:
        shared, before = self._sent.get(exchange.agent, 0), (self._size, self._day)
        for message in exchange.messages:
            self.observe(message)
        tokens = self._sent[exchange.agent] = self._size.tokens
        self._size, self._day = before
        return tokens, shared

    def _with(self, turn: Turn) -> "_Size":
        size = self._size
        if turn.at and turn.at.date() != self._day:
            size = size.plus(date_line(turn.at.date()))
        return size.plus(turn.line)


@dataclass(frozen=True, slots=True)
class _Size:
    """The tokens of lines joined by newlines, without the lines."""

    count: TokenCounter
    tokens: int = 0
    words: int = 0
    characters: int = 0

    def plus(self, line: str) -> "_Size":
        text = f"\n{line}" if self.characters else line
        words, characters = self.words + len(text.split()), self.characters + len(text)
        if self.count is estimate_tokens:  # it rounds once for the whole text, so no sum gives it
            tokens = estimate_from(words, characters)
        else:
            tokens = self.tokens + self.count(text)
        return _Size(self.count, tokens, words, characters)
