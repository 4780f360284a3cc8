"""The one replay: a conversation as steps, each with every set-up's request."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from memdash.conversation.exchanges import Exchange, cast_of, exchanges
from memdash.conversation.model import Query, Scenario
from memdash.core import Turn
from memdash.replay.parts import Parts
from memdash.replay.request import Request
from memdash.replay.session import Session
from memdash.replay.spec import SetUp, Spec

_SHORT_CACHE, _LONG_CACHE = 300, 3600  # seconds


@dataclass(frozen=True, slots=True)
class Step:
    """One request of the conversation, or one written question."""

    exchange: Exchange | None  # with the logged reply; None if nobody is billed for this step
    query: Query | None  # what it is scored on, if anything
    requests: Mapping[SetUp, Request]


class Replay:
    """Plays one conversation through some set-ups. `session` is at the step last yielded."""

    def __init__(
        self,
        scenario: Scenario,
        set_ups: Sequence[SetUp],
        spec: Spec,
        parts: Parts,
        agents: Sequence[str] = (),
        timed: bool = False,
    ) -> None:
        self._scenario, self._cast = scenario, cast_of(scenario, agents)
        self.session = Session(
            scenario,
            set_ups,
            spec,
            parts,
            is_loop=is_agent_loop(scenario),
            agents=self._cast.agents,
            cache_seconds=cache_seconds(scenario),
            timed=timed,
        )

    def steps(self, *, billed: bool = True, asked: bool = True) -> Iterator[Step]:
        """Every hindsight test; if `billed`, every request; if `asked`, the written questions."""
        scenario, session = self._scenario, self.session
        sent = exchanges(scenario, self._cast) if billed else ()
        exchange_at = {each.messages[-1].number: each for each in sent}
        test_at = {each.messages[-1]: each for each in scenario.hindsight}
        for entry in scenario.entries:
            if isinstance(entry, Turn):
                session.observe(entry)
                exchange, test = exchange_at.get(entry.number), test_at.get(entry.number)
                if exchange or test:
                    yield Step(exchange, test, session.requests(exchange.agent if exchange else 0))
            elif asked:
                yield Step(
                    None, entry, session.requests_for(entry.number, entry.speaker, entry.text)
                )
        session.catch_up()


def is_agent_loop(scenario: Scenario) -> bool:
    """Whether it has tool calls, is an agent's run that made none, or has hindsight tests."""
    if any(turn.calls for turn in scenario.turns):
        return True
    roles = {turn.role for turn in scenario.turns}
    is_a_run = scenario.tools or scenario.session_key or scenario.succeeded is not None
    return bool(is_a_run or scenario.hindsight) and roles >= {"user", "assistant"}


def cache_seconds(scenario: Scenario) -> int:
    """How long the log's cache lasted: an hour, if it wrote for one or hit after a long pause."""
    replies = [(turn.at, turn.usage) for turn in scenario.turns if turn.usage and turn.at]
    outlasted = (
        (at - before).total_seconds() > 2 * _SHORT_CACHE and usage.read > 0.8 * earlier.prompt
        for (before, earlier), (at, usage) in pairwise(replies)
    )
    is_long = any(usage.written_1h for _, usage in replies) or any(outlasted)
    return _LONG_CACHE if is_long else _SHORT_CACHE
