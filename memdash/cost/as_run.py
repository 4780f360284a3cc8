"""A log's requests as its agent sent them: full history, with its compactions and rewinds."""

from dataclasses import dataclass, replace

import numpy as np

from memdash.cost.cache import Requests
from memdash.cost.fit import Fit
from memdash.cost.logged import Logged


@dataclass(frozen=True, eq=False, kw_only=True)
class Recorded:
    """What a log says that it was billed, and the replay to hold against that."""

    logged: Logged
    fit: Fit
    sent: Requests  # one for each of full history's
    measured: np.ndarray  # which of those have usage
    side: Requests  # those that left no turn
    invented: bool  # a bundled example, which no provider ever billed

    @classmethod
    def of(
        cls, history: Requests, measured: np.ndarray, logged: Logged, fit: Fit, invented: bool
    ) -> "Recorded":
        """`measured` says which of full history's requests are the replies in `logged`."""
        places, replies = np.flatnonzero(measured), logged.reply > 0
        cut = logged.compacted[replies]
        sent = _restarted(history, places[cut], logged.prompt[replies][cut])
        sent.warm[places[0]] = logged.read[0]  # a fork finds its parent's turns in the cache too
        side = _side_requests(sent, logged)
        return cls(
            logged=logged, fit=fit, sent=sent, measured=measured, side=side, invented=invented
        )

    @property
    def summarisers(self) -> Requests:
        """The requests that wrote its summaries, where the log has their usage."""
        return self.side.take(self.logged.compacted[self.logged.reply == 0])

    @property
    def as_run(self) -> Requests:
        """What other set-ups are held against. None of them pays for rewinds or advisors."""
        return self.sent.plus(self.summarisers)

    @property
    def compactions(self) -> int:
        return int(self.logged.compacted[self.logged.reply > 0].sum())


def last_bodies(agent: np.ndarray, body: np.ndarray) -> np.ndarray:
    """For each request, the body of the same agent's last one: full history starts with it."""
    shared = np.zeros_like(body)
    for number in np.unique(agent):
        own = np.flatnonzero(agent == number)
        shared[own[1:]] = body[own[:-1]]
    return shared


def _restarted(history: Requests, places: np.ndarray, prompts: np.ndarray) -> Requests:
    """Full history, but at each of these places a summary brings the prompt to the given size."""
    body = history.body.copy()
    for place, prompt in zip(places, prompts, strict=True):
        body[place:] += max(prompt - history.system[place], 0) - body[place]
    shared = last_bodies(history.agent, body)
    shared[places] = 0
    return replace(history, body=body, stable=body, shared=shared, warm=history.warm.copy())


def _side_requests(sent: Requests, logged: Logged) -> Requests:
    """Each request that left no turn branches off the replayed request nearest to it in size."""
    side = logged.reply == 0
    prompt, model = logged.prompt[side], logged.model[side]
    places = np.array([np.abs(sent.prompt - size).argmin() for size in prompt], dtype=int)
    near = sent.take(places)
    model = np.where(model == "", near.model, model)
    system = np.minimum(near.system, prompt)
    return replace(
        near,
        agent=sent.agent.max() + 1 + np.arange(len(near)),
        gap=np.zeros(len(near)),
        system=system,
        body=prompt - system,
        stable=prompt - system,
        shared=np.zeros_like(prompt),
        warm=np.where(model == near.model, near.system + near.shared, 0),
        model=model,
        output=logged.counts[side, -1],
    )
