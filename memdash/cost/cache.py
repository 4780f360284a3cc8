"""A provider's prefix cache, played over stored requests."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from memdash.cost.breakpoints import Marks
from memdash.cost.rules import HOUR, CacheRules

ASSUMED_GAP = 30.0  # seconds from one request to the next, where the turns have no times
LONG_IDLE = HOUR  # a cache that is sold for longer than this is lost far more often past it
UNKNOWN = -1
_MONTH = 30 * 86_400

# Where a team can put the cache point, and its name on screen. Of equals, the first is chosen.
CACHING = {
    "off": "no caching",
    "system": "system prompt cached",
    "all": "whole prompt cached",
    "repeated": "repeated prefix cached",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Requests:
    """The sizes of requests, in order: all that a price needs. Each field has one value for each.

    `body`, `stable` and `shared` leave out the system prompt, which leads every request.
    """

    turn: np.ndarray  # the turn that is answered
    agent: np.ndarray  # a number for each agent
    gap: np.ndarray  # seconds since the request before, whoever sent it; NaN if unknown
    body: np.ndarray  # tokens of context and messages
    stable: np.ndarray  # those before any lines that were appended for this request alone
    shared: np.ndarray  # those that also led the same agent's last request
    output: np.ndarray
    system: np.ndarray  # tokens of system prompt and tool definitions
    system_id: np.ndarray  # the same for requests that start with the same system prompt
    warm: np.ndarray  # tokens that other conversations had cached, if the log says; else UNKNOWN
    model: np.ndarray  # the name of the model that the log used, or ""
    long_lived: np.ndarray  # the log wrote to the one-hour cache
    miss_rate: np.ndarray  # the share of a live cache that the log's requests failed to read
    late_miss_rate: np.ndarray  # the same, after more than LONG_IDLE

    @classmethod
    def joined(cls, conversations: Sequence["Requests"]) -> "Requests":
        """One after another, each with agents of its own, so that none shares a history."""
        columns = {
            field.name: np.concatenate([getattr(each, field.name) for each in conversations])
            for field in fields(cls)
        }
        conversation = np.repeat(range(len(conversations)), [len(each) for each in conversations])
        columns["agent"] = columns["agent"] * len(conversations) + conversation
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.turn)

    def take(self, rows: np.ndarray | Sequence[int]) -> "Requests":
        """The requests at these indices, or where this mask is true."""
        return Requests(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    def plus(self, more: "Requests") -> "Requests":
        """These requests, and then more of the same conversation."""
        names = (field.name for field in fields(self))
        return Requests(**{n: np.append(getattr(self, n), getattr(more, n)) for n in names})

    @cached_property
    def clock(self) -> np.ndarray:
        """Seconds from the start. An endless gap would spoil the sums, so it counts as a month."""
        return np.minimum(np.where(np.isnan(self.gap), ASSUMED_GAP, self.gap), _MONTH).cumsum()

    @cached_property
    def prompt(self) -> np.ndarray:
        return self.system + self.body

    @cached_property
    def previous(self) -> np.ndarray:
        """The index of the same agent's last request to the same model, or -1."""
        order = np.lexsort((self.model, self.agent))
        earlier, later = order[:-1], order[1:]
        same = (self.agent[later] == self.agent[earlier]) & (
            self.model[later] == self.model[earlier]
        )
        previous = np.full(len(self), -1)
        previous[later[same]] = earlier[same]
        return previous

    @cached_property
    def read_marks(self) -> dict[str, np.ndarray]:
        """By way of caching, the furthest breakpoint in each body that an earlier request wrote."""
        previous, shared = self.previous.tolist(), self.shared.tolist()
        found = {"system": np.zeros_like(self.body)}
        for caching in ("all", "repeated"):
            marks = [Marks()] * (len(self) + 1)  # the last stands for no request
            for row, end in enumerate(self.offered(caching).tolist()):
                marks[row] = marks[previous[row]].after(shared[row], end)
            found[caching] = np.array([each.read for each in marks[:-1]], dtype=np.int64)
        return found

    def offered(self, caching: str) -> np.ndarray:
        """The tokens of each body that this way of caching asks the provider to keep."""
        if caching == "repeated":
            return np.minimum(self.shared, self.stable)
        return self.stable if caching == "all" else np.zeros_like(self.body)

    @cached_property
    def system_group(self) -> np.ndarray:
        return np.unique(self.system_id, return_inverse=True)[1]

    def assuming(self, system: int | None, gap: float | None, one_model: bool) -> "Requests":
        """The same requests behind another system prompt, at another pace, or to one model."""
        changes = {}
        if system is not None:
            changes["system"] = np.full(len(self), system)
        if gap is not None:
            changes["gap"] = np.full(len(self), float(gap))
        if changes:  # what the log found cached no longer applies
            changes["warm"] = np.full(len(self), UNKNOWN)
        if one_model:
            changes["model"] = np.full(len(self), "")
        return replace(self, **changes) if changes else self


@dataclass(frozen=True, eq=False)
class Usage:
    """Tokens a request. Every token of a prompt is exactly one of plain, read and written."""

    plain: np.ndarray
    read: np.ndarray
    written: np.ndarray
    output: np.ndarray
    stored_hours: np.ndarray  # token-hours in the cache, until the next use or expiry


def simulate(
    requests: Requests, rules: CacheRules, caching: str = "all", copies: float = 0
) -> Usage:
    """How the tokens of each request are billed, with the cache point that `caching` names.

    `copies` is how often these requests are sent in a month by other conversations, which keep
    the system prompt warm.
    """
    prompt, previous, cacheable = requests.prompt, requests.previous, rules.cacheable
    if caching == "off":
        nothing = np.zeros_like(prompt)
        return Usage(prompt, nothing, nothing, requests.output, nothing)
    cached = cacheable(requests.system + requests.offered(caching))

    idle = (requests.clock - requests.clock[previous]).round(3)
    warm = (previous >= 0) & (idle <= rules.ttl) & (rules.ttl > 0)
    kept = np.full(len(requests), float(rules.ttl))
    kept[previous[warm]] = idle[warm]

    found = requests.read_marks[caching] if rules.breakpoints else requests.shared
    hit_rate = 1 - np.where(idle > LONG_IDLE, requests.late_miss_rate, requests.miss_rate)
    readable = np.minimum(cacheable(requests.system + found), cached[previous])
    own = (readable * hit_rate).round().astype(np.int64)
    by_others = np.where(
        requests.warm == UNKNOWN,
        (cacheable(requests.system) * _chance_warm(requests, kept, copies)).round(),
        cacheable(requests.warm),
    ).astype(np.int64)
    read = np.minimum(np.where(warm, own, by_others), cached)
    return Usage(prompt - cached, read, cached - read, requests.output, cached * kept / 3600)


def _chance_warm(requests: Requests, kept: np.ndarray, copies: float) -> np.ndarray:
    """The chance that another conversation holds a request's system prompt in the cache.

    Conversations start at random over the month. If on average n of them hold it at any moment,
    then none does with probability exp(−n).
    """
    holders = np.bincount(requests.system_group, kept) * copies / _MONTH
    return -np.expm1(-holders[requests.system_group])
