"""One conversation through one memory at every budget, scored and sized in a single pass."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.core import ItemError, Memory, Snippet, Turn
from memdash.cost.senders import BASELINE, Recorder, RequestLog, history_log
from memdash.cost.traffic import Traffic
from memdash.cost.upkeep import estimate_upkeep
from memdash.decision.plan import Plan, SetUp
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import memory_kind
from memdash.memories.windowed import RecentTurns
from memdash.replay.context import arrange, shortlist
from memdash.replay.parts import Parts, build_memory, memory_options
from memdash.replay.request import request_context
from memdash.replay.spec import Spec
from memdash.scoring.evidence import Evidence
from memdash.scoring.run import Outcome
from memdash.scoring.summary import MEASURES, result
from memdash.scoring.tasks import Task

PASSED, FAILED, UNSCORED = 1, 0, -1


@dataclass(frozen=True, eq=False)
class Trial:
    """One set-up in one conversation. It keeps no context and no price."""

    log: RequestLog
    marks: Mapping[str, np.ndarray]  # by measure: one for each of the conversation's queries
    missing: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # values, by query

    @classmethod
    def of(cls, log: RequestLog, outcomes: Sequence[Outcome]) -> "Trial":
        """From a run's outcomes for this memory and conversation."""
        marks = {name: _marks(result(each, name) for each in outcomes) for name in MEASURES}
        return cls(log, marks, {each.turn: each.missing for each in outcomes if each.missing})


@dataclass(frozen=True)
class Pass:
    """A job for a worker: one conversation through one of a plan's families."""

    scenario: Scenario
    plan: Plan

    @property
    def spec(self) -> Spec:
        return self.plan.spec

    @property
    def title(self) -> str:
        return f"{memory_kind(self.spec.memories[0]).label}: {self.scenario.name}"

    def run(self, parts: Parts) -> dict[SetUp, Trial]:
        """The results that `memdash run` and `memdash cost` give at each set-up."""
        traffic = Traffic.of(self.scenario, self.plan.agents, parts.count_tokens)
        set_ups = [each for name in self.spec.memories for each in self.plan.set_ups(name)]
        if self.spec.memories == (BASELINE,):
            return self._fully_scored({set_ups[0]: history_log(traffic)}, parts)
        try:
            trials = _Replay(traffic, set_ups, self.plan, parts).trials()
        except Exception as error:  # a plug-in may raise anything
            log = replace(history_log(traffic), error=explain(error), recorded=None)
            return {each: Trial(replace(log, memory=each.memory), {}) for each in set_ups}
        if self.plan.read or self.spec.context_limit:
            return self._fully_scored({each: trials[each].log for each in trials}, parts)
        return trials

    def _fully_scored(self, logs: Mapping[SetUp, RequestLog], parts: Parts) -> dict[SetUp, Trial]:
        """By the benchmark's own replay, which also reads answers and applies the limit."""
        trials = {}
        for name in self.spec.memories:
            budgets = {each: each.budget or self.spec.budget for each in self.plan.set_ups(name)}
            task = Task(self.scenario, memory_kind(name), self.spec, tuple(budgets.values()))
            replays = task.run(parts)
            for each, budget in budgets.items():
                trials[each] = Trial.of(logs[each], replays[budget].outcomes[budget])
        return trials


class _Replay:
    """Set-ups side by side. Those that differ only in the cut share a memory and its ranking."""

    def __init__(self, traffic: Traffic, set_ups: list[SetUp], plan: Plan, parts: Parts) -> None:
        self._traffic, self._plan, self._parts = traffic, plan, parts
        self._scenario = scenario = traffic.scenario
        self._kinds = {each: memory_kind(each.memory) for each in set_ups}
        self._sharing: dict[SetUp, list[SetUp]] = {}  # a memory to build, and who uses it
        self._windows: dict[SetUp, RecentTurns] = {}
        for each, kind in self._kinds.items():
            stored = memory_kind(kind.recalls_with or kind.name)
            built = SetUp(stored.name, each.budget if stored.sized_by_budget else None)
            self._sharing.setdefault(built, []).append(each)
            if kind.recalls_with:
                options = memory_options(scenario, each.applied(plan.spec), parts, labelled=False)
                self._windows[each] = RecentTurns(options)
        self._memories: dict[SetUp, Memory] = {
            built: build_memory(built.memory, scenario, built.applied(plan.spec), parts)
            for built in self._sharing
        }
        self._found: dict[SetUp, list[bool | None]] = {each: [] for each in set_ups}
        self._missing: dict[SetUp, dict[int, tuple[str, ...]]] = {each: {} for each in set_ups}

    def trials(self) -> dict[SetUp, Trial]:
        recorders = {each: Recorder(self._traffic) for each in self._kinds}
        starting = {each.messages[0].number: each for each in self._traffic.exchanges}
        # A hindsight test asks what its request asks, so one cut serves for both.
        asked: tuple[str, dict[SetUp, Sequence[Snippet]]] | None = None
        for entry in self._scenario.in_asking_order():
            if isinstance(entry, Query):
                asked = entry.text, self._contexts(entry.text)
                self._score(entry, asked[1])
                continue
            if exchange := starting.get(entry.number):
                question = exchange.question
                contexts = asked[1] if asked and asked[0] == question else self._contexts(question)
                for each, context in contexts.items():
                    recorders[each].add(exchange, context)
            self._observe(entry)
            asked = None
        upkeep = self._upkeep()
        return {
            each: Trial(
                recorder.log(each.memory, upkeep.get(each)),
                {"evidence": _marks(self._found[each])},
                self._missing[each],
            )
            for each, recorder in recorders.items()
        }

    def _observe(self, turn: Turn) -> None:
        for window in self._windows.values():
            window.observe(turn)
        for memory in self._memories.values():
            with suppress(ItemError):  # the memory has kept the turn by its rules
                memory.observe(turn)

    def _contexts(self, question: str) -> dict[SetUp, Sequence[Snippet]]:
        contexts: dict[SetUp, Sequence[Snippet]] = {}
        for built, users in self._sharing.items():
            memory = self._memories[built]
            for alike in self._by_window(users):
                window = self._windows.get(alike[0])
                ranking = window.recall(memory, question) if window else memory.recall(question)
                contexts.update(self._cuts(ranking, alike))
        return contexts

    def _by_window(self, users: Sequence[SetUp]) -> Iterable[list[SetUp]]:
        """Those with no window get one ranking, and so do those whose windows hold the same."""
        groups: dict[tuple[Snippet, ...] | None, list[SetUp]] = {}
        for each in users:
            window = self._windows.get(each)
            groups.setdefault(tuple(window.snippets()) if window else None, []).append(each)
        return groups.values()

    def _cuts(
        self, ranking: Iterable[Snippet], users: Sequence[SetUp]
    ) -> Iterator[tuple[SetUp, Sequence[Snippet]]]:
        """One ranking at each budget, smallest first. Once all of it fits, more room is no use."""
        turns, count = self._scenario.turn_by_number, self._parts.count_tokens
        most = users[-1].budget
        head = shortlist(ranking, most) if most else list(ranking)
        whole = cache(lambda: arrange(head, turns))
        is_whole = False
        for each in users:
            budget = each.budget or 0
            if not is_whole:
                cut = request_context(head, self._kinds[each], turns, budget, count)
                may_be = each is not users[-1] and len(shortlist(head, budget)) == len(head)
                is_whole = may_be and cut == whole()
            yield each, cut.snippets

    def _score(self, query: Query, contexts: Mapping[SetUp, Sequence[Snippet]]) -> None:
        evidence = Evidence(query, self._scenario)
        for each, context in contexts.items():
            arrival = evidence.arrival(context)
            self._found[each].append(None if query.aside else arrival.found)
            if arrival.missing:
                self._missing[each][query.number] = arrival.missing

    def _upkeep(self) -> dict[SetUp, np.ndarray]:
        spent: dict[SetUp, np.ndarray] = {}
        for built, users in self._sharing.items():
            if self._plan.upkeep and memory_kind(built.memory).model_roles:
                spec = built.applied(self._plan.spec)
                tokens = estimate_upkeep(self._scenario, built.memory, spec, self._parts)
                spent |= dict.fromkeys(users, tokens)
        return spent


def _marks(results: Iterable[bool | None]) -> np.ndarray:
    return np.array([UNSCORED if each is None else each for each in results], dtype=np.int8)
