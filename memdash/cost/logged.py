"""The usage that a log recorded, as a table, with what each request found in the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memdash.core import Usage
from memdash.cost.cache import LONG_IDLE, Requests
from memdash.cost.rules import HOUR, rules_for
from memdash.cost.tariff import FAST

ModelUsage = tuple[str, Usage]
COUNTS = ("plain", "read", "written", "written_1h", "output")


@dataclass(frozen=True, eq=False, kw_only=True)
class Logged:
    """A row for each request that was paid for: first the replies, then those that left no turn."""

    reply: np.ndarray  # the reply's turn number; 0 for a request that left no turn
    model: np.ndarray
    counts: np.ndarray  # a column for each of COUNTS
    carried: np.ndarray  # tokens that the same agent's last request had sent too
    readable: np.ndarray  # those of them that it had left in the cache
    idle: np.ndarray  # seconds since that request
    expired: np.ndarray  # the cache's lifetime had passed
    switched: np.ndarray  # that request went to another model
    compacted: np.ndarray  # it wrote a summary, or is the first to send one

    @classmethod
    def of(
        cls,
        sent: Requests,
        replies: Sequence[int],
        usages: Sequence[ModelUsage],
        compacted: Sequence[bool],
    ) -> "Logged":
        """`sent` and `replies` go with the first `usages`. The others left no turn."""
        uses_cache = any(usage.prompt > usage.plain for _, usage in usages)
        carried, readable, idle, expired, switched = np.zeros((5, len(usages)))
        last_of_agent: dict[int, int] = {}
        clock = sent.clock
        for row, agent in enumerate(sent.agent.tolist()):
            last, last_of_agent[agent] = last_of_agent.get(agent), row
            if last is None or compacted[row]:
                continue
            (last_model, before), (model, usage) = usages[last], usages[row]
            rules = rules_for(last_model)
            carried[row] = min(before.prompt, usage.prompt)
            if rules.breakpoints:
                readable[row] = min(before.prompt - before.plain, usage.prompt)
            elif uses_cache:
                readable[row] = rules.cacheable(carried[row])
            idle[row] = clock[row] - clock[last]
            expired[row] = idle[row] > (HOUR if sent.long_lived[row] else rules.ttl)
            switched[row] = model != last_model
        return cls(
            reply=np.array([*replies, *[0] * (len(usages) - len(replies))]),
            model=np.array([model for model, _ in usages], dtype=str),
            counts=np.array([[getattr(usage, name) for name in COUNTS] for _, usage in usages]),
            carried=carried,
            readable=readable,
            idle=idle,
            expired=expired.astype(bool),
            switched=switched.astype(bool),
            compacted=np.array(compacted, dtype=bool),
        )

    def __len__(self) -> int:
        return len(self.reply)

    @cached_property
    def prompt(self) -> np.ndarray:
        return self.counts[:, :-1].sum(axis=1)

    @property
    def read(self) -> np.ndarray:
        return self.counts[:, COUNTS.index("read")]

    @cached_property
    def missed(self) -> np.ndarray:
        """The tokens that were left in the cache, and were paid for again."""
        return np.maximum(self.readable - self.read, 0)

    def miss_rates(self) -> tuple[float, float]:
        """The share of a live cache that was not read: after a short wait, and after a long one."""

        def rate(rows: np.ndarray, otherwise: float) -> float:
            readable = self.readable[rows].sum()
            return float(self.missed[rows].sum() / readable) if readable else otherwise

        live, late = ~self.expired & ~self.switched, self.idle > LONG_IDLE
        usual = rate(live & ~late, 0)
        return usual, rate(live & late, usual)


def priced_name(model: str | None, usage: Usage | None) -> str:
    """The name that a request is priced under. Fast mode has its own prices, and its own cache."""
    name = model or ""
    return name.removesuffix(FAST) + FAST if name and usage and usage.fast else name
