"""All that a conversation's requests have in common, whichever memory fills them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from memdash.conversation.bundled import bundled_agent_logs
from memdash.conversation.exchanges import Exchange, cast_of, exchanges
from memdash.conversation.model import Scenario
from memdash.core import TokenCounter, Turn, Usage
from memdash.cost.as_run import Recorded, last_bodies
from memdash.cost.cache import UNKNOWN, Requests
from memdash.cost.fit import Fit, fit_prompts, restarts
from memdash.cost.logged import Logged, ModelUsage, priced_name
from memdash.cost.pricing import wrote_for_an_hour
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay
from memdash.text import estimate_tokens


@dataclass(frozen=True, eq=False, kw_only=True)
class Traffic:
    """A conversation as requests. Where it has usage, sizes are fitted to what was recorded."""

    scenario: Scenario
    exchanges: tuple[Exchange, ...]
    count_tokens: TokenCounter
    scale: float  # billed tokens for each counted one
    history: Requests  # as full history sends them
    recorded: Recorded | None

    @classmethod
    def of(
        cls,
        scenario: Scenario,
        agents: Sequence[str] = (),
        count_tokens: TokenCounter = estimate_tokens,
    ) -> "Traffic":
        """The traffic of `agents`, or else of the speakers that `cast_of` takes for agents."""
        answered = tuple(exchanges(scenario, cast_of(scenario, agents)))
        counted = _whole([*_full_history(scenario, agents, count_tokens)])
        measured = np.array([_usage(each) is not None for each in answered], dtype=bool)
        replies = [each.reply for each in answered if each.reply and _usage(each)]
        prompts = _whole([reply.usage.prompt for reply in replies if reply.usage])
        cut = restarts(prompts) | _after_compaction(scenario, replies)
        fit = fit_prompts(counted[measured], prompts, cut) if replies else None
        scale = fit.scale if fit else 1.0
        history = _history(scenario, answered, _whole(scale * counted), fit, count_tokens)
        recorded = None
        if fit:
            logged = _logged(scenario, history, measured, replies, cut)
            usual, late = (np.full(len(history), rate) for rate in logged.miss_rates())
            history = replace(history, miss_rate=usual, late_miss_rate=late)
            recorded = Recorded.of(history, measured, logged, fit, _is_bundled(scenario))
        return cls(
            scenario=scenario,
            exchanges=answered,
            count_tokens=count_tokens,
            scale=scale,
            history=history,
            recorded=recorded,
        )

    @property
    def session(self) -> str:
        return self.scenario.session_key or self.scenario.name

    def sized(self, counted: Sequence[tuple[int, int, int]]) -> Requests:
        """These requests with another memory's tokens: `body`, `stable` and `shared` of each."""
        body, stable, shared = _whole(self.scale * np.reshape(counted, (-1, 3))).T
        return replace(self.history, body=body, stable=stable, shared=shared)


def _full_history(
    scenario: Scenario, agents: Sequence[str], count_tokens: TokenCounter
) -> Iterator[int]:
    """The tokens of each request, if nothing is ever left out."""
    whole = SetUp("history", None)
    replay = Replay(scenario, [whole], Spec(), Parts(count_tokens, reader=None), agents)
    return (step.requests[whole].tokens for step in replay.steps(asked=False) if step.exchange)


def _history(
    scenario: Scenario,
    answered: Sequence[Exchange],
    body: np.ndarray,
    fit: Fit | None,
    count_tokens: TokenCounter,
) -> Requests:
    def for_each(value: object) -> np.ndarray:
        return np.full(len(answered), value)

    def output(reply: Turn | None) -> float:
        if reply and reply.usage:  # it includes reasoning, which no transcript shows
            return reply.usage.output
        return count_tokens(reply.body) * (fit.scale if fit else 1) if reply else 0

    lead = "\n".join(filter(None, (scenario.system, *scenario.tools)))
    agent = _whole([each.agent for each in answered])
    usages = [usage for each in answered if (usage := _usage(each))]
    warm = for_each(0 if fit else UNKNOWN)
    if fit:
        warm[0] = min(usages[0].read, fit.prefix)
    return Requests(
        turn=_whole([each.messages[-1].number for each in answered]),
        agent=agent,
        gap=np.array([each.gap for each in answered], dtype=float),
        body=body,
        stable=body,
        shared=last_bodies(agent, body),
        output=_whole([output(each.reply) for each in answered]),
        system=for_each(fit.prefix if fit else count_tokens(lead) if lead else 0),
        system_id=crc32(lead.encode("utf-8", "replace")) + agent,
        warm=warm,
        model=np.array(_models(answered), dtype=object),  # fixed-width text is far larger
        long_lived=for_each(wrote_for_an_hour(usages)),
        miss_rate=for_each(0.0),
        late_miss_rate=for_each(0.0),
    )


def _models(answered: Sequence[Exchange]) -> list[str]:
    """A reply that names no model is taken to be by the one before, or else by the first."""
    named = [
        priced_name(each.reply.model if each.reply else None, _usage(each)) for each in answered
    ]
    model = next(filter(None, named), "")
    return [model := name or model for name in named]


def _usage(exchange: Exchange) -> Usage | None:
    usage = exchange.reply.usage if exchange.reply else None
    return usage if usage and usage.prompt else None


def _after_compaction(scenario: Scenario, replies: Sequence[Turn]) -> np.ndarray:
    """Which of these replies, but for the first, follow a compaction that the log marks."""
    marked = [turn.number for turn in scenario.turns if turn.compaction]
    so_far = np.searchsorted(marked, [reply.number for reply in replies], side="right")
    return np.diff(so_far, prepend=so_far[:1]) > 0


def _logged(
    scenario: Scenario,
    history: Requests,
    measured: np.ndarray,
    replies: Sequence[Turn],
    cut: np.ndarray,
) -> Logged:
    sent = replace(history.take(measured), gap=np.diff(history.clock[measured], prepend=0))
    numbers = [reply.number for reply in replies]
    own = zip(sent.model.tolist(), replies, strict=True)
    usages = [(model, reply.usage) for model, reply in own if reply.usage]
    side = _side_requests(scenario, set(numbers), usages[0][0])
    summaries = {turn.compaction.usage for turn in scenario.turns if turn.compaction}
    compacted = [*cut, *(usage in summaries for _, usage in side)]
    return Logged.of(sent, numbers, [*usages, *side], compacted)


def _side_requests(scenario: Scenario, replayed: set[int], usual_model: str) -> list[ModelUsage]:
    """The requests that were paid for, and that none of the exchanges stands for."""
    others = (t for t in scenario.turns if t.number not in replayed and not t.inherited)
    usages = [(turn.model, turn.usage) for turn in others if turn.usage and turn.usage.prompt]
    usages += scenario.side_requests
    return [(priced_name(model or usual_model, usage), usage) for model, usage in usages]


def _is_bundled(scenario: Scenario) -> bool:
    examples = bundled_agent_logs() if scenario.collection == "agents" else ()
    return any(each.turns == scenario.turns[: len(each.turns)] for each in examples)


def _whole(tokens: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.round(tokens).astype(np.int64)
