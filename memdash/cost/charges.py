"""From tokens to dollars. Each request is priced apart, so that no sum crosses a tier."""

import numpy as np

from memdash.cost.cache import Usage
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
