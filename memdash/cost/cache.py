"""A provider's prefix cache, played over stored requests."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from memdash.cost.rules import CacheRules

ASSUMED_GAP = 30.0  # seconds from one request to the next, where the turns have no times

# What a team can ask to have cached, and its name on screen.
CACHING = {"off": "no caching", "system": "system prompt cached", "all": "whole prompt cached"}


@dataclass(frozen=True, eq=False)
class Requests:
    """The sizes of requests, in order: all that a price needs.

    `body` and `shared` leave out the system prompt, which leads every request.
    """

    turn: np.ndarray  # the turn that is answered
    agent: np.ndarray  # a number for each agent
    gap: np.ndarray  # seconds since the request before, whoever sent it; NaN if unknown
    body: np.ndarray  # tokens of context and message
    shared: np.ndarray  # those that also led the same agent's last request
    output: np.ndarray
    system: np.ndarray

    @classmethod
    def joined(cls, conversations: Sequence["Requests"]) -> "Requests":
        """One after another, each with agents of its own, so that none shares a cache."""
        columns = {
            field.name: np.concatenate([getattr(each, field.name) for each in conversations])
            for field in fields(cls)
        }
        conversation = np.repeat(range(len(conversations)), [len(each) for each in conversations])
        columns["agent"] = columns["agent"] * len(conversations) + conversation
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.turn)

    @property
    def prompt(self) -> np.ndarray:
        return self.system + self.body

    @cached_property
    def previous(self) -> np.ndarray:
        """The index of the same agent's last request, or -1."""
        order = np.argsort(self.agent, kind="stable")
        same = self.agent[order[1:]] == self.agent[order[:-1]]
        previous = np.full(len(self), -1)
        previous[order[1:][same]] = order[:-1][same]
        return previous

    def assuming(self, system: int | None, gap: float | None) -> "Requests":
        """The same requests behind another system prompt, or at another pace."""
        return replace(
            self,
            system=self.system if system is None else np.full(len(self), system),
            gap=self.gap if gap is None else np.full(len(self), float(gap)),
        )


@dataclass(frozen=True, eq=False)
class Usage:
    """Tokens a request. Every token of a prompt is exactly one of plain, read and written."""

    plain: np.ndarray
    read: np.ndarray
    written: np.ndarray
    output: np.ndarray
    stored_hours: np.ndarray  # token-hours in the cache, until the next use or expiry


def simulate(requests: Requests, rules: CacheRules, caching: str = "all") -> Usage:
    def cacheable(tokens: np.ndarray) -> np.ndarray:
        extra = tokens - rules.min_cacheable
        return np.where(extra >= 0, tokens - extra % rules.cache_step, 0)

    prompt, previous = requests.prompt, requests.previous
    offered = {"off": np.zeros_like(prompt), "system": requests.system, "all": prompt}
    cached = cacheable(offered[caching])

    # Any gap past the lifetime is as cold as any other, and an endless one would spoil the sums.
    gaps = np.minimum(np.nan_to_num(requests.gap, nan=ASSUMED_GAP), rules.ttl + 1)
    clock = np.cumsum(gaps)
    idle = (clock - clock[previous]).round(3)
    warm = (previous >= 0) & (idle <= rules.ttl) & (rules.ttl > 0)

    reusable = np.minimum(cacheable(requests.system + requests.shared), cached[previous])
    read = np.where(warm, np.minimum(reusable, cached), 0)

    kept = np.full(len(requests), float(rules.ttl))
    kept[previous[warm]] = idle[warm]
    return Usage(prompt - cached, read, cached - read, requests.output, cached * kept / 3600)
