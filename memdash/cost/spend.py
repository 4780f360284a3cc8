"""Where the bill that logs recorded went: by source, by cause, by session and by tool result."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memdash.conversation.model import Scenario
from memdash.cost.logged import Logged
from memdash.cost.pricing import Pricing
from memdash.cost.prompts import OUTPUT, SIDE, SUMMARY, SYSTEM, Prompts
from memdash.cost.recorded import LoggedPrices
from memdash.cost.traffic import Traffic

NEW, RESENT = "new input", "re-sent input"
EXPIRED, MISSED = "writes after an expired cache", "other misses"
COMPACTIONS, SUB_AGENTS = "compactions", "sub-agents"
_MOST_RESULTS = 10


@dataclass(frozen=True, kw_only=True)
class SessionSpend:
    name: str  # of its main conversation
    requests: int
    sub_agents: int
    usd: float


@dataclass(frozen=True, kw_only=True)
class ResultSpend:
    """One tool result, charged for every request that carried it."""

    conversation: str
    turn: int
    tool: str
    arguments: str
    tokens: int
    requests: int
    usd: float
    last_needed: int  # the last reply that took something from it, or else the one that it got
    usd_after: float  # in the requests after that one


@dataclass(frozen=True, kw_only=True)
class Spend:
    """`by_source`, `by_cause` and `sessions` each add up to the bill. The costliest comes first."""

    by_source: dict[str, float]
    by_cause: dict[str, float]
    sessions: tuple[SessionSpend, ...]
    results: tuple[ResultSpend, ...]  # the costliest few
    usd_after_need: float  # `usd_after` of all results
    prompts: dict[str, Prompts]  # by conversation
    priced: bool  # False: amounts are in plain input tokens

    @property
    def usd(self) -> float:
        return sum(self.by_cause.values())


def spend_of(scenarios: Sequence[Scenario], pricing: Pricing) -> Spend | None:
    """Splits the recorded bill. None if no log has usage.

    The hindsight tests of `scenarios` tell when each result was last needed.
    """
    traffics = (Traffic.of(each, pricing.agents) for each in scenarios)
    found = [(each, each.recorded) for each in traffics if each.recorded]
    if not found:
        return None
    prices = LoggedPrices.of([recorded.logged for _, recorded in found], pricing)
    sources: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    sessions: dict[str, list[tuple[Scenario, int, float]]] = {}
    results: list[ResultSpend] = []
    prompts: dict[str, Prompts] = {}
    after_need = 0.0
    for traffic, recorded in found:
        scenario, charged = traffic.scenario, prices.charged(recorded.logged)
        usd = float(charged.sum())
        prompts[scenario.name] = Prompts.of(scenario, recorded)
        by_source, own_results = _by_source(scenario, prompts[scenario.name], charged)
        sources.update(by_source)
        causes.update(
            {SUB_AGENTS: usd} if scenario.sub_agent else _by_cause(recorded.logged, charged)
        )
        sessions.setdefault(traffic.session, []).append((scenario, len(charged), usd))
        after_need += sum(result.usd_after for result in own_results)
        results = sorted([*results, *own_results], key=lambda each: -each.usd)[:_MOST_RESULTS]
    return Spend(
        by_source=dict((+sources).most_common()),
        by_cause=dict((+causes).most_common()),
        sessions=tuple(sorted(map(_session, sessions.values()), key=lambda each: -each.usd)),
        results=tuple(results),
        usd_after_need=after_need,
        prompts=prompts,
        priced=prices.priced,
    )


def _session(parts: Sequence[tuple[Scenario, int, float]]) -> SessionSpend:
    scenarios, requests, usd = zip(*parts, strict=True)
    return SessionSpend(
        name=min(scenarios, key=lambda each: each.sub_agent).name,
        requests=sum(requests),
        sub_agents=sum(each.sub_agent for each in scenarios),
        usd=sum(usd),
    )


def _input_usd(charged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each request paid for the tokens that it read from the cache, and for the others."""
    read = charged[:, 1]
    return read, charged[:, :-1].sum(axis=1) - read


def _by_cause(logged: Logged, charged: np.ndarray) -> dict[str, float]:
    read_usd, other_usd = _input_usd(charged)
    output_usd = charged[:, -1]
    each_token = other_usd / np.maximum(logged.prompt - logged.read, 1)
    missed = logged.missed * each_token
    uncached = np.maximum(logged.carried - logged.read - logged.missed, 0) * each_token
    side, cut = logged.reply == 0, logged.compacted
    whole = charged.sum(axis=1)
    parts = {
        NEW: (other_usd - missed - uncached)[~side & ~cut],
        RESENT: (read_usd + uncached)[~side],
        EXPIRED: missed[logged.expired],
        MISSED: missed[~logged.expired],
        COMPACTIONS: np.where(side, whole, other_usd)[cut],
        SIDE: whole[side & ~cut],
        OUTPUT: output_usd[~side],
    }
    return {cause: float(usd.sum()) for cause, usd in parts.items()}


def _by_source(
    scenario: Scenario, prompts: Prompts, charged: np.ndarray
) -> tuple[dict[str, float], list[ResultSpend]]:
    logged = prompts.logged
    read_usd, other_usd = _input_usd(charged)
    last_needed = _last_needed(scenario, logged)
    usd, usd_after, carried = np.zeros((3, len(scenario.turns)))
    totals = defaultdict(float, {OUTPUT: float(charged[:, -1].sum())})
    totals[SIDE] = float((read_usd + other_usd)[logged.reply == 0].sum())
    for row, (turns, tokens) in enumerate(prompts):
        # A cache holds the start of a prompt, so the oldest parts are those that were read.
        read = np.diff(np.minimum(tokens.cumsum(), logged.read[row]), prepend=0)
        cost = read * read_usd[row] / max(logged.read[row], 1)
        cost += (tokens - read) * other_usd[row] / max(logged.prompt[row] - logged.read[row], 1)
        totals[SYSTEM] += cost[0]
        totals[SUMMARY] += cost[1]
        usd[turns] += cost[2:]
        usd_after[turns] += cost[2:] * (last_needed[turns] < logged.reply[row])
        carried[turns] += 1
    for source, spent in zip(prompts.sources, usd.tolist(), strict=True):
        totals[source] += spent
    calls = {call.id: call.arguments for turn in scenario.turns for call in turn.calls if call.id}
    results = [
        ResultSpend(
            conversation=scenario.name,
            turn=turn.number,
            tool=prompts.sources[place],
            arguments=calls.get(turn.call_id or "", ""),
            tokens=round(prompts.sizes[place]),
            requests=int(carried[place]),
            usd=float(usd[place]),
            last_needed=int(last_needed[place]),
            usd_after=float(usd_after[place]),
        )
        for place, turn in enumerate(scenario.turns)
        if turn.role == "tool" and carried[place]
    ]
    return totals, results


def _last_needed(scenario: Scenario, logged: Logged) -> np.ndarray:
    """For each turn, the number of the last reply that needed it."""
    replies = logged.reply[logged.reply > 0]
    numbers = [turn.number for turn in scenario.turns]
    following = np.minimum(np.searchsorted(replies, numbers, side="right"), len(replies) - 1)
    needed = dict(zip(numbers, replies[following].tolist(), strict=True))
    for test in scenario.hindsight:
        for number in (*test.stood_in, *(source[0] for source in test.sources)):
            needed[number] = max(needed[number], test.number)
    return np.array([needed[number] for number in numbers])
