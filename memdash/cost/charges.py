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

    pricing: Pricing
    requests: np.ndarray  # a mask

    @property
    def tariff(self) -> Tariff:
        return self.pricing.tariff


@dataclass(frozen=True, eq=False)
class Charges:
    """For each request, by kind of token."""

    tokens: dict[str, np.ndarray]
    usd: dict[str, np.ndarray]

    @property
    def total(self) -> np.ndarray:
        return np.sum([*self.usd.values()], axis=0)


def shares(sent: Requests, pricing: Pricing) -> list[Share]:
    """The requests by tariff, the most used first. Logs may use several models or lifetimes."""
    found: dict[Tariff, Share] = {}
    for model, long_lived in sorted(
        {*zip(sent.model.tolist(), sent.long_lived.tolist(), strict=True)}
    ):
        applied = pricing.for_request(model, long_lived)
        mask = (sent.model == model) & (sent.long_lived == long_lived)
        if same := found.get(applied.tariff):
            mask |= same.requests
        found[applied.tariff] = Share(applied, mask)
    most_first = sorted(found.values(), key=lambda share: -share.requests.sum())
    return most_first or [Share(pricing, np.zeros(0, bool))]


def charges(sent: Requests, by_tariff: Sequence[Share], caching: str, copies: float = 0) -> Charges:
    """What each request is billed, with `caching` and `copies` as `simulate` takes them."""
    tokens: dict[str, np.ndarray] = {}
    usd: dict[str, np.ndarray] = {}
    for share in by_tariff:
        usage = simulate(sent, share.tariff.rules, caching, copies)
        for kind in BILLED_TOKENS:
            tokens[kind] = np.where(share.requests, getattr(usage, kind), tokens.get(kind, 0))
        for kind, charged in charge(usage, share.tariff).items():
            usd[kind] = np.where(share.requests, charged, usd.get(kind, 0))
    return Charges(tokens, usd)


def charge(usage: Usage, tariff: Tariff) -> dict[str, np.ndarray]:
    """USD a request, by kind of token."""
    prompt = usage.plain + usage.read + usage.written
    tier = np.searchsorted([rates.above for rates in tariff.tiers[1:]], prompt, side="left")
    table = np.array([(r.input, r.read, r.write, r.output) for r in tariff.tiers]) / 1e6
    plain, read, write, output = table[tier].T
    return {
        "plain": usage.plain * plain,
        "read": usage.read * read,
        "written": usage.written * write,
        "storage": usage.stored_hours * tariff.rules.storage_price / 1e6,
        "output": usage.output * output,
    }
