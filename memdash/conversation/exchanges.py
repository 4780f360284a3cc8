"""Who in a conversation is an agent, and so which of its turns become requests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError, Turn, Usage

_NEVER_AGENTS = frozenset({"user", "human", "customer", "tool", "function", "system"})
_AGENT_NAMES = frozenset({"assistant", "agent", "ai", "bot", "model"})
_MOST_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Cast:
    agents: tuple[str, ...]  # none: one agent, whose replies are not recorded, answers every turn
    rule: str


@dataclass(frozen=True, slots=True)
class Exchange:
    """One request to a model. The memory holds every turn before `messages`."""

    messages: tuple[Turn, ...]  # the turn being answered; after parallel calls, all the results
    reply: Turn | None  # None: the conversation records no replies
    agent: int  # the place of the reply's speaker in the cast
    gap: float  # seconds since the exchange before; NaN if unknown

    @property
    def question(self) -> str:
        """The text that a memory is asked to recall for."""
        return "\n".join(message.body for message in self.messages)


def speakers(scenario: Scenario) -> tuple[str, ...]:
    return tuple(dict.fromkeys(turn.speaker for turn in scenario.turns))


def find_agents(scenarios: Sequence[Scenario], typed: Sequence[str]) -> tuple[str, ...]:
    """The speakers in lists that a user typed. A name may have a comma of its own."""
    names = dict.fromkeys(name for scenario in scenarios for name in speakers(scenario))
    known = {name.casefold() for name in names}
    chosen: list[str] = []
    for text in typed:
        chosen += [text] if text.casefold() in known else map(str.strip, text.split(","))
    for name in chosen:
        if name.casefold() not in known:
            shown = ", ".join(list(names)[:_MOST_NAMES_SHOWN])
            raise MemdashError(f'Nobody called "{name}" speaks. Choose agents from: {shown}.')
    return tuple(chosen)


def cast_of(scenario: Scenario, chosen: Sequence[str] = ()) -> Cast:
    """The chosen speakers if any of them takes part, or else the first rule that applies."""
    everyone = speakers(scenario)
    wanted = {name.casefold() for name in chosen}
    if agents := tuple(name for name in everyone if name.casefold() in wanted):
        return Cast(agents, "the speakers that you chose")
    if agents := tuple(dict.fromkeys(t.speaker for t in scenario.turns if t.role == "assistant")):
        return Cast(agents, "the speakers with the assistant role")
    others = {turn.speaker for turn in scenario.turns if turn.role in _NEVER_AGENTS}
    agents = tuple(n for n in everyone if n not in others and n.casefold() not in _NEVER_AGENTS)
    if not agents:
        return Cast((), "one that answers every turn, as no reply is recorded")
    if agents != everyone:
        return Cast(agents, "everyone but users and tools")
    if len(everyone) != 2:
        return Cast(everyone, "every speaker, as the turns have no roles")
    if agents := tuple(name for name in everyone if name.casefold() in _AGENT_NAMES):
        return Cast(agents, "the speaker that is named like one")
    return Cast(everyone[1:], "the second of two speakers, as the turns have no roles")


def exchanges(scenario: Scenario, cast: Cast) -> Iterator[Exchange]:
    """One for each reply of an agent, also when it only calls a tool. Tests are never traffic."""
    last_time: datetime | None = None
    last_session: str | None = None
    for messages, reply in _answered(scenario.turns, cast):
        time = (reply and reply.at) or messages[-1].at
        session = (reply and reply.session) or messages[-1].session
        if time and last_time and time >= last_time:
            gap = (time - last_time).total_seconds()
        elif session and last_session and session != last_session:
            gap = math.inf  # no cache lasts from one session to the next
        else:
            gap = math.nan
        last_time, last_session = time or last_time, session or last_session
        yield Exchange(messages, reply, cast.agents.index(reply.speaker) if reply else 0, gap)


def _answered(
    turns: tuple[Turn, ...], cast: Cast
) -> Iterator[tuple[tuple[Turn, ...], Turn | None]]:
    """The messages of each request, and its reply."""
    if not cast.agents:
        yield from (((turn,), None) for turn in turns)
        return
    agents = set(cast.agents)
    start = 0
    for place, (before, turn) in enumerate(pairwise(turns), 1):
        if turn.speaker in agents and turn.role != "tool" and not turn.inherited:
            yield turns[start:place], turn
        if not before.role == turn.role == "tool":
            start = place


def repeated(scenario: Scenario, times: int) -> Scenario:
    """The conversation played again and again, to see what a longer one would cost."""
    if times == 1:
        return scenario
    known = [entry.at for entry in scenario.entries if entry.at]
    span = max(known) - min(known) if known else timedelta()
    try:
        entries = tuple(
            replace(
                _unrecorded(entry) if lap else entry,
                number=entry.number + lap * len(scenario.entries),
                at=entry.at and entry.at + lap * span,
            )
            for lap in range(times)
            for entry in scenario.entries
        )
    except OverflowError:
        raise MemdashError(
            f'Played {times} times, "{scenario.name}" runs past the year 9999. Repeat it less.'
        ) from None
    return replace(scenario, entries=entries)


def _unrecorded(entry: Turn | Query) -> Turn | Query:
    """The same reply to a longer prompt than the one that the log recorded."""
    if isinstance(entry, Turn) and entry.usage:
        return replace(entry, usage=Usage(output=entry.usage.output))
    return entry
