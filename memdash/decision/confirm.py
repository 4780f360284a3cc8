"""Whether a team's own model repeats its logged calls from a set-up's requests. No tool is run."""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from memdash.chat import chat_messages
from memdash.conversation.model import Scenario
from memdash.conversation.values import arguments_text, json_or_text
from memdash.core import Call, MemdashError, Progress, Turn, no_progress
from memdash.cost.senders import BASELINE
from memdash.decision.interval import Tally
from memdash.english.counts import counted
from memdash.llm.agent import agent_request, chat_tools
from memdash.llm.cache import ReplyCache
from memdash.llm.endpoint import Endpoint
from memdash.llm.messages import AGENT, Action, Reply, Request
from memdash.llm.model import LiveModel, Rehearsal
from memdash.replay.parts import build_parts
from memdash.replay.request import Request as Built
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay
from memdash.scoring.statistics import Comparison, compare
from memdash.sweep.model_run import Estimate, concurrently

DEFAULT_STEPS = 40
_WHOLE = SetUp(BASELINE, None)


@dataclass(frozen=True)
class Asked:
    """One step of a log, as full history and as the set-up would send it."""

    scenario: str
    logged: Turn
    requests: tuple[Request, Request]


@dataclass(frozen=True)
class Sample:
    set_up: SetUp
    steps: list[Asked]
    calling: int  # steps of the logs at which the agent called a tool
    changed: int  # those of them at which the set-up sends something other than full history


@dataclass(frozen=True)
class Attempt:
    """What the model did with one request."""

    calls: tuple[Call, ...]
    text: str
    problem: str | None

    def repeats(self, logged: Turn) -> bool:
        """Whether its first call is a logged one. A model may make parallel calls one by one."""
        return any(_meaning(first) in map(_meaning, logged.calls) for first in self.calls[:1])


@dataclass(frozen=True)
class Confirmation:
    sample: Sample
    model: str
    attempts: list[tuple[Attempt, Attempt]]  # for each step: from full history, from the set-up

    @property
    def answered(self) -> list[tuple[Asked, tuple[Attempt, Attempt]]]:
        """A step at which either request failed counts for neither."""
        steps = zip(self.sample.steps, self.attempts, strict=True)
        return [(step, both) for step, both in steps if not (both[0].problem or both[1].problem)]

    def tally(self, side: int) -> Tally:
        names = [step.scenario for step, _ in self.answered]
        hits = [both[side].repeats(step.logged) for step, both in self.answered]
        conversation = np.unique(names, return_inverse=True)[1].astype(int)
        return Tally(np.bincount(conversation, hits).astype(int), np.bincount(conversation))

    @property
    def compared(self) -> Comparison:
        """From the side of the set-up."""
        return compare(
            (step.scenario, cut.repeats(step.logged), whole.repeats(step.logged))
            for step, (whole, cut) in self.answered
        )


def equipped(
    scenarios: Sequence[Scenario], system: str | None, tools: Sequence[str], ask: tuple[str, str]
) -> list[Scenario]:
    """The conversations with calls, given a `system` and `tools` where their logs have none.

    `ask` says how the user can supply each of the two.
    """
    found = [
        replace(each, system=each.system or system, tools=each.tools or tuple(tools))
        for each in scenarios
        if any(turn.calls for turn in each.turns)
    ]
    if not found:
        raise MemdashError("The role agent repeats a log's tool calls, and these logs have none.")
    lacking = (
        ("system prompt", sum(each.system is None for each in found), ask[0]),
        ("tools' definitions", sum(not chat_tools(each.tools) for each in found), ask[1]),
    )
    if problems := [
        f"The log lacks the {what} in {count:,} of {counted(len(found), 'conversation')}: {fix}."
        for what, count, fix in lacking
        if count
    ]:
        raise MemdashError(" ".join(("No model can stand in for your agent yet.", *problems)))
    return found


def sample_of(
    scenarios: Sequence[Scenario],
    set_up: SetUp,
    spec: Spec,
    size: int = DEFAULT_STEPS,
    progress: Progress = no_progress,
) -> Sample:
    """Steps at which the set-up changes the request. A larger sample holds every smaller one."""
    if not (isinstance(size, int) and size >= 1):
        raise MemdashError(f"The number of steps is {size!r}. Use 1 or more.")
    parts, calling, changed = build_parts(spec, reads=False), 0, 0

    def candidates() -> Iterator[tuple[bytes, Scenario, Turn, Built, Built]]:
        nonlocal calling, changed
        for done, scenario in enumerate(scenarios):
            progress(done / len(scenarios), f"{scenario.name}: choosing steps")
            for step in Replay(scenario, [_WHOLE, set_up], spec, parts).steps(asked=False):
                if not (step.exchange and (reply := step.exchange.reply) and reply.calls):
                    continue
                whole, cut = step.requests[_WHOLE], step.requests[set_up]
                calling += 1
                if whole.messages != cut.messages:
                    changed += 1
                    lot = hashlib.sha256(ascii((scenario.name, reply.number)).encode()).digest()
                    yield lot, scenario, reply, whole, cut

    def asked(scenario: Scenario, reply: Turn, *built: Built) -> Asked:
        sent = (chat_messages(each.messages, scenario.system) for each in built)
        whole, cut = (agent_request(m, chat_tools(scenario.tools), reply.body) for m in sent)
        return Asked(scenario.name, reply, (whole, cut))

    drawn = heapq.nsmallest(size, candidates(), key=lambda each: each[0])
    steps = [asked(*each[1:]) for each in drawn]
    steps.sort(key=lambda step: (step.scenario, step.logged.number))
    return Sample(set_up, steps, calling, changed)


def estimate(samples: Sequence[Sample], endpoint: Endpoint) -> Estimate:
    """What `confirm` would send. Contacts nothing."""
    rehearsal = Rehearsal(ReplyCache(endpoint.url, endpoint.model))
    for request in _requests(samples):
        rehearsal(request)
    return Estimate((rehearsal.demand(AGENT),))


def confirm(
    samples: Sequence[Sample], endpoint: Endpoint, progress: Progress = no_progress
) -> list[Confirmation]:
    calls = estimate(samples, endpoint).calls
    with closing(LiveModel(endpoint)) as model:
        concurrently(model, calls, progress, (partial(model, each) for each in _requests(samples)))

        def both(step: Asked) -> tuple[Attempt, Attempt]:
            return _attempt(model(step.requests[0])), _attempt(model(step.requests[1]))

        return [Confirmation(each, endpoint.model, [*map(both, each.steps)]) for each in samples]


def _requests(samples: Sequence[Sample]) -> list[Request]:
    return [request for each in samples for step in each.steps for request in step.requests]


def _attempt(reply: Reply) -> Attempt:
    if reply.problem:
        return Attempt((), "", reply.problem)
    action = Action.model_validate_json(reply.text)
    calls = tuple(Call(name, arguments_text(arguments)) for name, arguments in action.calls)
    return Attempt(calls, action.text, None)


def _meaning(call: Call) -> tuple[str, object]:
    """A call, whatever the order of its arguments. Free text is offered as a tool's `input`."""
    arguments = json_or_text(call.arguments)
    return call.name, arguments if isinstance(arguments, dict) else {"input": call.arguments}
