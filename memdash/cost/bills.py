"""Bills from stored requests. This is arithmetic alone, so a new price reruns no memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from memdash.cost.cache import CACHING, Requests
from memdash.cost.charges import BILLED_TOKENS, Charges, Share, charges, shares, tier_of
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE, RequestLog
from memdash.cost.tariff import Tariff
from memdash.memories.registry import memory_kind

GAPS = (10, 60, 600, 3600, 86_400)  # seconds
_LENGTHS = 6
_PLACES = 10  # beyond these, sums of the same charges in another order differ


class Counts(Protocol):
    """What a scored run adds to its bills. Each is by the names of conversation and memory."""

    @property
    def right_answers(self) -> Mapping[tuple[str, str], int]: ...

    @property
    def upkeep_tokens(self) -> Mapping[tuple[str, str], tuple[int, int]]: ...


@dataclass(frozen=True)
class Item:
    """One line of a bill: tokens of one kind at one price."""

    model: str | None
    ttl: float  # its cache's lifetime
    above: int  # the length at which its price tier starts
    kind: str  # one of KINDS
    tokens: int  # token-hours, for storage
    price: float  # USD a million

    @property
    def usd(self) -> float:
        return self.tokens * self.price / 1e6


@dataclass(frozen=True, eq=False)
class Bill:
    """One memory's bill for all the conversations together.

    Where it is not `priced`, every amount is in plain input tokens and not in dollars.
    """

    memory: str
    conversations: int
    volume: int  # sessions a month
    sessions: int = 1  # a conversation and its sub-agents are one
    error: str | None = None  # the memory raised, and has no figures
    requests: int = 0
    turns: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # those answered
    so_far: Mapping[str, np.ndarray] = field(default_factory=dict)  # USD at each, by caching
    prompts: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # the largest at each
    read_share: float = 0  # of its input, read from the cache when whole prompts are cached
    caching: str = "off"  # the cheapest way to cache, which the figures below assume
    usd_by_kind: Mapping[str, float] = field(default_factory=dict)
    tokens_by_kind: Mapping[str, int] = field(default_factory=dict)
    break_even_turn: int | None = None  # from here on it stays below cached history
    overflow_turn: int | None = None  # the first prompt that is longer than the context limit
    right_answers: int | None = None  # None: no answer was scored
    tariffs: tuple[Tariff, ...] = ()  # those that apply, the most used first
    by_conversation: np.ndarray = field(default_factory=lambda: np.zeros(0))  # USD
    items: tuple[Item, ...] = ()  # they add up to `usd`

    @property
    def priced(self) -> bool:
        return not self.tariffs or self.tariffs[0].priced

    @property
    def usd(self) -> float:
        return self.usd_with(self.caching)

    @property
    def uncached_usd(self) -> float:
        return self.usd_with("off")

    @property
    def cached_usd(self) -> float:
        return self.usd_with("all")

    @property
    def conversation_usd(self) -> float:
        """The mean cost of a conversation with its sub-agents."""
        return self.usd / self.sessions

    @property
    def monthly_usd(self) -> float:
        return self.conversation_usd * self.volume

    @property
    def right_answer_usd(self) -> float | None:
        return self.usd / self.right_answers if self.right_answers else None

    @property
    def peak_prompt(self) -> int:
        return int(self.prompts.max(initial=0))

    def usd_with(self, caching: str) -> float:
        return float(self.so_far[caching][-1]) if self.requests else 0.0


@dataclass(frozen=True)
class Winner:
    """The cheapest memory if conversations ended at `turns`, with requests `gap` seconds apart."""

    turns: int
    gap: float
    memory: str | None  # None: every prompt is too long by then
    saving: float  # as a share of full history's bill, cached as best suits it


def price_requests(
    logs: Sequence[RequestLog],
    pricing: Pricing,
    memories: Sequence[str] | None = None,
    run: Counts | None = None,
) -> tuple[Bill, ...]:
    """A bill for each memory. A run adds its right answers, and what its model spent on upkeep."""
    bills = {
        name: bill_of([log for log in logs if log.memory == name], pricing, run)
        for name in dict.fromkeys(log.memory for log in logs)
    }
    return tuple(
        replace(bills[name], break_even_turn=_break_even(bills[name], bills[BASELINE]))
        for name in memories or bills
    )


def bill_of(
    logs: Sequence[RequestLog],
    pricing: Pricing,
    run: Counts | None = None,
    *,
    joined: Requests | None = None,
    caching: str | None = None,
) -> Bill:
    """The bill for one memory's logs, a conversation each. Every bill in memdash comes from here.

    It has no break-even, as that takes full history's logs too: see `price_requests`. A caller
    that bills the same logs again and again may keep their requests `joined`, to save time.
    Without `caching`, the cheapest way is taken.
    """
    name = logs[0].memory
    if broken := next((log for log in logs if log.error), None):
        return Bill(name, len(logs), pricing.volume, error=f"{broken.scenario}: {broken.error}")

    sent = Requests.joined([log.requests for log in logs]) if joined is None else joined
    sent = sent.assuming(pricing.system, pricing.gap, one_model=not pricing.follows_log)
    by_tariff = shares(sent, pricing)
    sessions = len({log.session for log in logs})
    copies = (pricing.volume - 1) / sessions
    charged = {way: charges(sent, by_tariff, way, copies) for way in CACHING}

    upkeep = np.concatenate([_upkeep_tokens(log, run) for log in logs])
    upkeep_prices = pricing.upkeep_prices(by_tariff[0].tariff)
    upkeep_usd = upkeep @ np.array(upkeep_prices) / 1e6
    turns, place = np.unique(sent.turn, return_inverse=True)
    so_far = {
        way: np.bincount(place, each.total + upkeep_usd).cumsum() for way, each in charged.items()
    }
    best = caching or min(CACHING, key=lambda way: round(so_far[way][-1:].sum(), _PLACES))

    prompts = np.zeros(len(turns), dtype=np.int64)
    np.maximum.at(prompts, place, sent.prompt)
    limit = np.select(
        [share.requests for share in by_tariff],
        [share.tariff.context_limit or np.inf for share in by_tariff],
    )
    too_long = sent.turn[sent.prompt > limit]
    usd = charged[best].usd | {"upkeep": upkeep_usd}
    tokens = {kind: charged[best].tokens[kind] for kind in BILLED_TOKENS} | {"upkeep": upkeep}
    items = [*_items(sent, by_tariff, charged[best])]
    for spent, price in zip(upkeep.sum(axis=0), upkeep_prices, strict=True):
        items.append(Item(None, 0, 0, "upkeep", round(spent), price))
    conversation = np.repeat(range(len(logs)), [len(log.requests) for log in logs])
    right = run.right_answers if run else {}
    scored = [right[key] for log in logs if (key := (log.scenario, log.memory)) in right]
    return Bill(
        name,
        len(logs),
        pricing.volume,
        sessions,
        requests=len(sent),
        turns=turns,
        so_far=so_far,
        prompts=prompts,
        read_share=float(charged["all"].tokens["read"].sum() / max(sent.prompt.sum(), 1)),
        caching=best,
        usd_by_kind={kind: float(each.sum()) for kind, each in usd.items()},
        tokens_by_kind={kind: round(each.sum()) for kind, each in tokens.items()},
        overflow_turn=int(too_long.min()) if len(too_long) else None,
        right_answers=sum(scored) if scored else None,
        tariffs=tuple(share.tariff for share in by_tariff),
        by_conversation=np.bincount(conversation, charged[best].total + upkeep_usd, len(logs)),
        items=tuple(item for item in items if item.tokens),
    )


def ranking(bills: Sequence[Bill]) -> list[Bill]:
    """The bills, cheapest first, without ceilings, failures and prompts that are too long."""
    able = [bill for bill in bills if _is_ranked(bill) and bill.overflow_turn is None]
    return sorted(able, key=lambda bill: round(bill.usd, _PLACES))


def winners(
    logs: Sequence[RequestLog], pricing: Pricing, run: Counts | None = None
) -> tuple[Winner, ...]:
    """Who is cheapest at several lengths, up to the longest conversation's, and several gaps."""
    found = []
    for gap in GAPS:
        bills = {b.memory: b for b in price_requests(logs, replace(pricing, gap=gap), run=run)}
        turns = bills[BASELINE].turns
        for length in _lengths(turns):
            at = int(np.searchsorted(turns, length, side="right")) - 1
            costs = {
                name: round(min(usd[at] for usd in bill.so_far.values()), _PLACES)
                for name, bill in bills.items()
                if _is_ranked(bill)
            }
            fitting = (name for name in costs if (bills[name].overflow_turn or np.inf) > length)
            name = min(fitting, key=costs.__getitem__, default=None)
            saving = 1 - costs[name] / costs[BASELINE] if name and costs[BASELINE] else 0
            found.append(Winner(length, gap, name, float(saving)))
    return tuple(found)


def _is_ranked(bill: Bill) -> bool:
    return bool(bill.requests) and not memory_kind(bill.memory).ceiling


def _lengths(turns: np.ndarray) -> list[int]:
    """Round numbers that lead up to the whole length."""
    if not len(turns):
        return []
    steps = (step * 10**power for power in range(1, 7) for step in (1, 3))
    return [*(step for step in steps if turns[0] <= step < turns[-1]), int(turns[-1])][-_LENGTHS:]


def _upkeep_tokens(log: RequestLog, run: Counts | None) -> np.ndarray:
    """What a real model spent, spread evenly over the requests; or else the estimate."""
    spent = run.upkeep_tokens.get((log.scenario, log.memory)) if run else None
    if spent and len(log.requests):
        return np.tile(spent, (len(log.requests), 1)) / len(log.requests)
    return log.upkeep


def _items(sent: Requests, by_tariff: Sequence[Share], charged: Charges) -> Iterator[Item]:
    for share in by_tariff:
        tariff, tier = share.tariff, tier_of(share.tariff, sent.prompt)
        for place, rates in enumerate(tariff.tiers):
            rows = share.requests & (tier == place)
            listed = (rates.input, rates.read, rates.write, rates.output)
            prices = dict(zip(BILLED_TOKENS, listed, strict=True))
            if tariff.rules.storage_price:
                prices["storage"] = tariff.rules.storage_price
            for kind, price in prices.items():
                tokens = round(charged.tokens[kind][rows].sum())
                yield Item(tariff.model, tariff.rules.ttl, rates.above, kind, tokens, price)


def _break_even(bill: Bill, history: Bill) -> int | None:
    if bill.memory == BASELINE or not bill.requests:
        return None
    not_below = np.flatnonzero(bill.so_far[bill.caching] > history.so_far["all"] - 10**-_PLACES)
    first = not_below[-1] + 1 if len(not_below) else 0
    return int(bill.turns[first]) if first < len(bill.turns) else None
