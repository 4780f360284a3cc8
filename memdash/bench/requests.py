"""A conversation replayed as the requests that each memory would send. Only sizes are kept."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from memdash.bench.context import arrange, fit
from memdash.bench.exchanges import Exchange, cast_of, exchanges
from memdash.bench.parts import Parts, build_memory
from memdash.bench.run import Spec
from memdash.bench.upkeep import estimate_upkeep
from memdash.core import ItemError, Progress, TokenCounter, Turn, no_progress
from memdash.cost.cache import Requests
from memdash.memories.registry import memory_kind
from memdash.scenario.model import Query, Scenario
from memdash.text import estimate_tokens

BASELINE = "history"
_SYSTEM_LABEL = "system: "
_TURNS_A_REPORT = 500


@dataclass(frozen=True, eq=False)
class RequestLog:
    """What one memory sent in one conversation."""

    scenario: str
    memory: str
    requests: Requests
    upkeep: np.ndarray  # a row for each request: a model's input and output tokens
    context: np.ndarray  # the tokens of each request that the memory supplied
    error: str | None = None  # the memory raised, and has no requests


def replay_requests(
    scenarios: Sequence[Scenario],
    spec: Spec,
    parts: Parts,
    agents: Sequence[str] = (),
    upkeep: bool = False,
    progress: Progress = no_progress,
) -> tuple[RequestLog, ...]:
    """A log for each conversation and memory. Full history is the baseline, so it is always in."""
    names = dict.fromkeys((BASELINE, *spec.memories))
    total = len(names) * sum(len(scenario.entries) for scenario in scenarios)
    logs, done = [], 0
    for scenario in scenarios:
        answered = tuple(exchanges(scenario, cast_of(scenario, agents)))
        for name in names:
            replay = _Replay(scenario, answered, name, spec, parts, upkeep)
            for start in range(0, len(scenario.entries), _TURNS_A_REPORT):
                progress((done + start) / total, f"{scenario.name}: {memory_kind(name).label}")
                replay.play(scenario.entries[start : start + _TURNS_A_REPORT])
            logs.append(replay.log())
            done += len(scenario.entries)
    return tuple(logs)


def context_sizes(logs: Sequence[RequestLog]) -> dict[str, float]:
    """The mean context of each memory but the baseline, once it has had half of a conversation."""
    sizes: dict[str, list[np.ndarray]] = {}
    for log in logs:
        if log.memory != BASELINE and len(log.requests):
            sizes.setdefault(log.memory, []).append(log.context[len(log.context) // 2 :])
    return {name: float(np.concatenate(halves).mean()) for name, halves in sizes.items()}


class _Replay:
    def __init__(
        self,
        scenario: Scenario,
        answered: Sequence[Exchange],
        name: str,
        spec: Spec,
        parts: Parts,
        upkeep: bool,
    ) -> None:
        self._scenario, self._name, self._count = scenario, name, parts.count_tokens
        self._answered = {exchange.message.number: exchange for exchange in answered}
        self._sizes: list[tuple[int, int]] = []
        self._error: str | None = None
        self._spent = np.zeros((len(scenario.entries) + 1, 2), dtype=np.int64)
        try:
            self._sender: _Transcript | _Recalling = (
                _Transcript(self._count)
                if name == BASELINE
                else _Recalling(scenario, name, spec, parts)
            )
            if upkeep and memory_kind(name).model_roles:
                self._spent = estimate_upkeep(scenario, name, spec, parts)
        except Exception as error:  # a plug-in may raise anything
            self._error = f"{type(error).__name__}: {error}"

    def play(self, entries: Sequence[Turn | Query]) -> None:
        if self._error:
            return
        try:
            for entry in entries:
                if exchange := self._answered.get(entry.number):
                    self._sizes.append(self._sender.send(entry, exchange.agent))
                if isinstance(entry, Turn):
                    self._sender.observe(entry)
        except Exception as error:
            self._error = f"Turn {entry.number}: {type(error).__name__}: {error}"

    def log(self) -> RequestLog:
        answered = [] if self._error else list(self._answered.values())
        sizes = np.array(self._sizes[: len(answered)], dtype=np.int64).reshape(-1, 2)
        system = self._scenario.system
        requests = Requests(
            turn=np.array([each.message.number for each in answered], dtype=np.int64),
            agent=np.array([each.agent for each in answered], dtype=np.int64),
            gap=np.array([each.gap for each in answered], dtype=float),
            body=sizes[:, 0],
            shared=sizes[:, 1],
            output=np.array(
                [self._count(each.reply.body) if each.reply else 0 for each in answered],
                dtype=np.int64,
            ),
            system=np.full(len(answered), self._count(system) if system else 0),
        )
        spent = self._spent[requests.turn]
        spent[-1:] = self._spent[-1]  # the turns after the last request are written too
        upkeep = np.diff(spent, axis=0, prepend=0)
        context = requests.body - [self._count(each.message.line) for each in answered]
        return RequestLog(self._scenario.name, self._name, requests, upkeep, context, self._error)


class _Recalling:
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

    def send(self, message: Turn | Query, agent: int) -> tuple[int, int]:
        """The request's tokens, and those that it shares with the agent's last."""
        ranked = self._memory.recall(message.body if isinstance(message, Turn) else message.text)
        if self._uncut:
            context = arrange(ranked, self._turns)
        else:
            context = fit(ranked, self._turns, self._budget, self._count)
        lines = [
            snippet.text
            for snippet in context.snippets
            # Every request is billed for the system prompt, so a memory's own copy is left out.
            if snippet.sources or not snippet.text.startswith(_SYSTEM_LABEL)
        ]
        if isinstance(message, Turn) and message.at and _date_line(message.at) not in lines:
            lines.append(_date_line(message.at))
        lines.append(message.line)
        same = _common_length(lines, self._last_lines.get(agent, ()))
        self._last_lines[agent] = lines
        return self._count("\n".join(lines)), self._count("\n".join(lines[:same]))


class _Transcript:
    """Full history, from running totals: writing each prompt out would take quadratic time."""

    def __init__(self, count_tokens: TokenCounter) -> None:
        self._size = _Size(count_tokens)
        self._day: date | None = None
        self._sent: dict[int, int] = {}

    def observe(self, turn: Turn) -> None:
        self._size = self._with(turn)
        self._day = turn.at.date() if turn.at else self._day

    def send(self, message: Turn | Query, agent: int) -> tuple[int, int]:
        shared = self._sent.get(agent, 0)
        if isinstance(message, Turn):
            tokens = self._sent[agent] = self._with(message).tokens
        else:  # a question is not stored, so the next request shares only what came before it
            tokens, self._sent[agent] = self._size.plus(message.line).tokens, self._size.tokens
        return tokens, shared

    def _with(self, turn: Turn) -> "_Size":
        size = self._size
        if turn.at and turn.at.date() != self._day:
            size = size.plus(_date_line(turn.at))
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
            tokens = max(words, round(characters / 4))
        else:
            tokens = self.tokens + self.count(text)
        return _Size(self.count, tokens, words, characters)


def _date_line(at: datetime) -> str:
    return f"[{at.date().isoformat()}]"


def _common_length(lines: Sequence[str], others: Sequence[str]) -> int:
    pairs = enumerate(zip(lines, others, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(lines), len(others)))
