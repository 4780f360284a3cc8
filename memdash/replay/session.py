"""Set-ups side by side in one conversation: turns go in, and each one's request comes out."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from time import perf_counter
from typing import cast

from memdash.conversation.model import Scenario
from memdash.core import Message, Policy, Snippet, Turn, date_line
from memdash.dialogue import Dialogue
from memdash.llm.meter import Meter
from memdash.memories.options import MemoryOptions
from memdash.memories.plugins.guard import explain
from memdash.memories.registry import memory_kind
from memdash.memories.windowed import RecentTurns
from memdash.replay.contestant import Contestant
from memdash.replay.context import context_of
from memdash.replay.frame import Frame
from memdash.replay.parts import Parts, memory_options
from memdash.replay.request import Layout, Request
from memdash.replay.spec import SetUp, Spec
from memdash.tally import Tally


class Session:
    """Every request in memdash is built here: to be scored, billed or sent.

    In an agent's loop a request is a list of messages. In a plain chat it is lines of context,
    and then the message being answered. `scenario` gives the system prompt and the corrections;
    its turns are not read. If `timed`, the requests' latencies are fit to compare.
    """

    def __init__(
        self,
        scenario: Scenario,
        set_ups: Sequence[SetUp],
        spec: Spec,
        parts: Parts,
        *,
        is_loop: bool,
        agents: Collection[str] = (),
        cache_seconds: float = MemoryOptions.cache_seconds,
        timed: bool = False,
    ) -> None:
        self.is_loop, self.count_tokens = is_loop, parts.count_tokens
        # A first recall loads things, and one memory would embed a question for all the others.
        self._rehearses, self._always_rehearses = timed, timed and parts.embedder is not None
        self.dialogue = Dialogue(parts.count_tokens, agents)
        self.answering: list[Message] = []  # the last turn; after parallel calls, all the results
        self.contestants: dict[SetUp, Contestant] = {}
        self._kinds = {each: memory_kind(each.memory) for each in set_ups}
        self._frame = Frame(self.dialogue, parts.count_tokens)
        self._turns: dict[int, Turn] = {}
        self._everything: list[Snippet] = []  # full history's request
        self._whole_size = Tally()
        self._day: date | None = None
        self._unseen: list[Turn] = []  # by the memories that rank
        self._windows: dict[SetUp, RecentTurns] = {}
        self._last: dict[tuple[SetUp, int], Request] = {}

        def options_for(set_up: SetUp, writing: Meter) -> MemoryOptions:
            with_model = parts.with_roles(spec.model_roles, writing, Meter())
            is_ceiling = memory_kind(set_up.memory).ceiling
            plain = memory_options(scenario, set_up.applied(spec), with_model, is_ceiling)
            shares = is_loop or memory_kind(set_up.memory).is_policy
            dialogue = self.dialogue if shares else None
            return replace(plain, dialogue=dialogue, cache_seconds=cache_seconds)

        # Set-ups that differ only in the cut, or in a window before it, share one memory.
        built: dict[SetUp, Contestant] = {}
        for each, kind in self._kinds.items():
            stored = memory_kind(kind.recalls_with or kind.name)
            key = SetUp(stored.name, each.budget if stored.sized_by_budget else None)
            if key not in built:
                writing = Meter()
                built[key] = Contestant(stored.factory(options_for(key, writing)), writing)
            self.contestants[each] = built[key]
            if kind.recalls_with:
                self._windows[each] = RecentTurns(options_for(each, Meter()))
        self._policies = [self.contestants[each] for each in set_ups if self.is_policy(each)]
        self._rankers = [each for each in built.values() if each not in self._policies]

    def is_policy(self, set_up: SetUp) -> bool:
        kind = self._kinds[set_up]
        return kind.always_policy or (kind.is_policy and self.is_loop)

    def observe(self, turn: Turn) -> None:
        message = self.dialogue.add(turn)
        is_result = message.turn.role == "tool"
        if not (is_result and self.answering and self.answering[-1].turn.role == "tool"):
            self.catch_up()
            self.answering = []
        self.answering.append(message)
        self._unseen.append(message.turn if self.is_loop else turn)
        self._turns[turn.number] = turn
        self._whole_size.add(message.size)
        if self.is_loop:
            self._frame.observe(message)
        elif turn.at and turn.at.date() != self._day:
            self._day = turn.at.date()
            self._everything.append(Snippet(date_line(self._day), ()))
        self._everything.append(message)
        for policy in self._policies:
            policy.observe(message.turn)

    def catch_up(self) -> None:
        """Shows the last turns to the memories that rank. Until now those were their question."""
        for turn in self._unseen:
            for window in self._windows.values():
                window.observe(turn)
            for each in self._rankers:
                each.observe(turn)
        self._unseen = []

    def requests(self, agent: int = 0) -> dict[SetUp, Request]:
        """What each set-up would send to answer the last turns. Each `agent` has its own cache."""
        self._ask("\n".join(each.turn.body for each in self.answering))
        for each in self._kinds:
            self._last[each, agent] = self._request(each, None, self._last.get((each, agent)))
        return {each: self._last[each, agent] for each in self._kinds}

    def requests_for(self, number: int, speaker: str, question: str) -> dict[SetUp, Request]:
        """What each would send with a written question, which changes nothing in any memory."""
        self.catch_up()
        self._ask(question)
        shown = self.dialogue.message(Turn(number, f"{speaker} (query)", question, role="user"))
        return {each: self._request(each, shown, None) for each in self._kinds}

    def ranking(self, set_up: SetUp) -> Iterable[Snippet]:
        """All that the set-up ranked for the last request, whether it fitted or not."""
        ranking = self.contestants[set_up].ranking
        return self._windows[set_up].around(ranking) if set_up in self._windows else ranking

    def _ask(self, question: str) -> None:
        for each in self._rankers if self._rehearses else ():
            each.ask(question)
            with suppress(Exception):  # the real recall reports it
                next(iter(each.ranking), None)
        self._rehearses = self._always_rehearses
        for each in (*self._rankers, *self._policies):
            each.ask(question)

    def _request(self, set_up: SetUp, question: Message | None, before: Request | None) -> Request:
        answering = [question] if question else self.answering
        contestant, started, error = self.contestants[set_up], perf_counter(), None
        try:
            if self.is_policy(set_up):
                layout = _ending_with(cast(Policy, contestant.memory).request(question), answering)
                contestant.ranking.seconds = perf_counter() - started
            else:
                layout = self._from_ranking(set_up, question)
        except Exception as raised:  # a plug-in may raise anything
            layout, error = self._whole(question), explain(raised)
        latency_ms = contestant.ranking.seconds * 1000
        return Request.of(layout, before, self.count_tokens, latency_ms, error)

    def _from_ranking(self, set_up: SetUp, question: Message | None) -> Layout:
        kind, budget = self._kinds[set_up], set_up.budget or 0
        if kind.uncut and (self.is_loop or not question):
            return self._whole(question)
        answering = [question] if question else self.answering
        if not self.is_loop:
            cut = context_of(self.ranking(set_up), kind, self._turns, budget, self.count_tokens)
            return _after_lines(list(cut.snippets), answering)
        if kind.framed and not question and self._whole_size.tokens <= budget:
            return self._whole(None)  # leaving anything out could only break the cache
        notes_lead = not (kind.retrieves or kind.recalls_with)
        return self._frame.fill(
            self.ranking(set_up), budget, answering, framed=kind.framed, notes_lead=notes_lead
        )

    def _whole(self, question: Message | None) -> Layout:
        if question:
            return _ending_with([*self._everything, question], [question])
        layout = _ending_with(self._everything, self.answering)
        is_dated = layout.context and not self._everything[layout.context - 1].sources
        return layout._replace(context=layout.context - bool(is_dated))


def _ending_with(snippets: list[Snippet], answering: Sequence[Message]) -> Layout:
    """A whole request. A message being answered that it edits or moves counts as context."""
    context = len(snippets)
    for message in reversed(answering):
        if not context or snippets[context - 1].text != message.text:
            break
        context -= 1
    return Layout(snippets, context, len(snippets))


def _after_lines(snippets: list[Snippet], answering: Sequence[Message]) -> Layout:
    """A chat's request: lines of context, and then the messages, dated if the day is new."""
    context = len(snippets)
    tail = next((place for place, each in enumerate(snippets) if each.appended), None)
    for message in answering:
        if message.turn.at and (dated := Snippet(date_line(message.turn.at.date()), ())):
            snippets += [] if dated in snippets else [dated]
        snippets.append(message)
    return Layout(snippets, context, len(snippets) if tail is None else tail)
