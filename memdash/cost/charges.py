"""From tokens to dollars. Each request is priced apart, so that no sum crosses a tier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memdash.cost.cache import Requests, Usage, simulate
from memdash.cost.pricing import Pricing
from memdash.cost.tariff import Tariff

# The kinds of token on a bill, and their names on screen.
KINDS = {
    "plain": "Plain input",
    "read": "Cache reads",
    "written": "Cache writes",
    "storage": "Cache storage",
    "output": "Output",
    "upkeep": "Memory upkeep",
}

BILLED_TOKENS = ("plain", "read", "written", "output")


@dataclass(frozen=True, eq=False)
class Share:
    """The requests that one tariff applies to."""

    tariff: Tariff
    requests: np.ndarray  # a mask


@dataclass(frozen=True, eq=False)
class Charges:
    """For each request, by kind of token. Storage is counted in token-hours."""

    tokens: dict[str, np.ndarray]
    usd: dict[str, np.ndarray]

    @property
    def total(self) -> np.ndarray:
        return np.sum([*self.usd.values()], axis=0)


def shares(sent: Requests, pricing: Pricing) -> list[Share]:
    """The requests by tariff, the most used first. Logs may use several models or lifetimes.

    If the most used model has no price, every tariff counts input tokens in place of dollars.
    """
    masks: dict[Tariff, np.ndarray] = {}
    for model, long_lived in sorted(
        {*zip(sent.model.tolist(), sent.long_lived.tolist(), strict=True)}
    ):
        tariff = pricing.for_request(model, long_lived).tariff
        mask = (sent.model == model) & (sent.long_lived == long_lived)
        masks[tariff] = mask | masks.get(tariff, False)
    most_first = sorted(masks, key=lambda tariff: -masks[tariff].sum())
    if not most_first:
        return [Share(pricing.tariff, np.zeros(0, bool))]
    priced = most_first[0].priced
    return [Share(each if priced else each.in_tokens(), masks[each]) for each in most_first]


def charges(sent: Requests, by_tariff: Sequence[Share], caching: str, copies: float = 0) -> Charges:
    """What each request is billed, with `caching` and `copies` as `simulate` takes them."""
    tokens: dict[str, np.ndarray] = {}
    usd: dict[str, np.ndarray] = {}
    for share in by_tariff:
        usage = simulate(sent, share.tariff.rules, caching, copies)
        counts = {kind: getattr(usage, kind) for kind in BILLED_TOKENS}
        for kind, count in (counts | {"storage": usage.stored_hours}).items():
            tokens[kind] = np.where(share.requests, count, tokens.get(kind, 0))
        for kind, charged in charge(usage, share.tariff).items():
            usd[kind] = np.where(share.requests, charged, usd.get(kind, 0))
    return Charges(tokens, usd)


def tier_of(tariff: Tariff, prompts: np.ndarray) -> np.ndarray:
    return np.searchsorted([rates.above for rates in tariff.tiers[1:]], prompts, side="left")


def rates_at(tariff: Tariff, prompts: np.ndarray) -> np.ndarray:
    """USD a token for prompts of these sizes: a row each for plain, read, written and output."""
    table = np.array([(r.input, r.read, r.write, r.output) for r in tariff.tiers]) / 1e6
    return table[tier_of(tariff, prompts)].T


def charge(usage: Usage, tariff: Tariff) -> dict[str, np.ndarray]:
    """USD a request, by kind of token."""
    plain, read, write, output = rates_at(tariff, usage.plain + usage.read + usage.written)
    return {
        "plain": usage.plain * plain,
        "read": usage.read * read,
        "written": usage.written * write,
        "storage": usage.stored_hours * tariff.rules.storage_price / 1e6,
        "output": usage.output * output,
    }
