"""A provider's prefix cache, played over stored requests."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from memdash.cost.rules import CacheRules

ASSUMED_GAP = 30.0  # seconds from one request to the next, where the turns have no times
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
    def repeated(self) -> np.ndarray:
        """The tokens of each body that the agent's next request starts with."""
        follows = np.flatnonzero(self.previous >= 0)
        before = self.previous[follows]
        repeated = self.stable.copy()
        repeated[before] = np.minimum(self.shared[follows], self.body[before])
        # Nobody knows that a request is the last, so it leaves the same tail as the one before.
        last = np.setdiff1d(follows, before, assume_unique=True)
        tail = (self.body - repeated)[self.previous[last]]
        repeated[last] = np.clip(self.body[last] - tail, self.shared[last], self.body[last])
        return repeated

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
        return replace(self, **changes)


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

    def cacheable(tokens: np.ndarray) -> np.ndarray:
        extra = tokens - rules.min_cacheable
        return np.where(extra >= 0, tokens - extra % rules.cache_step, 0)

    prompt, previous = requests.prompt, requests.previous
    if caching == "off":
        nothing = np.zeros_like(prompt)
        return Usage(prompt, nothing, nothing, requests.output, nothing)
    offered = {"system": 0, "all": requests.stable, "repeated": requests.repeated}[caching]
    cached = cacheable(requests.system + offered)

    # Any gap past the lifetime is as cold as any other, and an endless one would spoil the sums.
    gaps = np.minimum(np.where(np.isnan(requests.gap), ASSUMED_GAP, requests.gap), rules.ttl + 1)
    clock = np.cumsum(gaps)
    idle = (clock - clock[previous]).round(3)
    warm = (previous >= 0) & (idle <= rules.ttl) & (rules.ttl > 0)
    kept = np.full(len(requests), float(rules.ttl))
    kept[previous[warm]] = idle[warm]

    own = np.minimum(cacheable(requests.system + requests.shared), cached[previous])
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
