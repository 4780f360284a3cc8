"""A log's requests as its agent sent them: full history, with its compactions and rewinds."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from memdash.core import Usage
from memdash.cost.cache import Requests
from memdash.cost.fit import Fit, restarts

ModelUsage = tuple[str | None, Usage]


@dataclass(frozen=True, eq=False, kw_only=True)
class Recorded:
    """What a log says that it was billed, and the replay to hold against that."""

    usage: tuple[ModelUsage, ...]
    fit: Fit
    as_run: Requests
    measured: np.ndarray  # which of `as_run` have usage
    compactions: int
    side_requests: int
    invented: bool  # a bundled example, which no provider ever billed

    @classmethod
    def of(
        cls,
        history: Requests,
        usages: Sequence[ModelUsage | None],
        side: Sequence[ModelUsage],
        fit: Fit,
        invented: bool,
    ) -> "Recorded":
        """`usages` go with full history's requests. `side` ones were paid for and left no turn."""
        measured = np.array([each is not None for each in usages], dtype=bool)
        prompts = np.array([usage.prompt for _, usage in filter(None, usages)])
        cut = restarts(prompts)
        sent = _restarted(history, np.flatnonzero(measured)[cut], prompts[cut])
        if side:
            sent, measured = _with_abandoned(sent, measured, side)
        return cls(
            usage=(*filter(None, usages), *side),
            fit=fit,
            as_run=sent,
            measured=measured,
            compactions=int(cut.sum()),
            side_requests=len(side),
            invented=invented,
        )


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
    return replace(history, body=body, stable=body, shared=shared)


def _with_abandoned(
    sent: Requests, measured: np.ndarray, side: Sequence[ModelUsage]
) -> tuple[Requests, np.ndarray]:
    """Each side request becomes a first attempt at the replayed request nearest to it in size."""
    places = [int(np.abs(sent.prompt - usage.prompt).argmin()) for _, usage in side]
    columns = {field.name: getattr(sent, field.name) for field in fields(sent)}
    attempts = {name: column[places] for name, column in columns.items()}
    attempts["output"] = np.array([usage.output for _, usage in side])
    attempts["model"] = np.array(
        [name or own for (name, _), own in zip(side, attempts["model"], strict=True)]
    )
    order = np.argsort([*places, *range(len(sent))], kind="stable")
    merged = {name: np.concatenate([attempts[name], columns[name]])[order] for name in columns}
    merged["gap"][1:][np.diff(merged["turn"]) == 0] = 0  # the wait came before the first attempt
    return Requests(**merged), np.concatenate([np.ones(len(side), bool), measured])[order]
