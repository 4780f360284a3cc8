"""The bill that logs recorded, beside the one that the replay gives for the same requests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from memdash.core import Usage as LoggedUsage
from memdash.cost.as_run import ModelUsage, Recorded
from memdash.cost.cache import Usage
from memdash.cost.charges import charge, charges, shares
from memdash.cost.fit import Fit
from memdash.cost.pricing import Pricing
from memdash.cost.senders import RequestLog
from memdash.cost.tariff import is_listed

TOLERANCE = 0.15  # a modelled bill that is further than this from the recorded one gets a warning
_COLUMNS = attrgetter("plain", "read", "written", "written_1h", "output")
_SUMMED = ("requests", "usd", "side_requests", "modelled_usd", "compactions")


@dataclass(frozen=True, kw_only=True)
class Checked:
    """The recorded and the modelled bill of one conversation, or of several together."""

    scenario: str
    requests: int
    usage: LoggedUsage
    usd: float
    side_requests: int  # those that left no turn, such as an abandoned branch's
    modelled_usd: float
    fit: Fit | None  # None for several conversations, as each has its own
    compactions: int
    invented: bool

    @property
    def error(self) -> float:
        """How far the modelled bill is above the recorded one, as a share of it."""
        return self.modelled_usd / self.usd - 1 if self.usd else 0.0


@dataclass(frozen=True)
class Reconciliation:
    """The conversations that have usage, at the list prices of the models that they used."""

    conversations: tuple[Checked, ...]

    @cached_property
    def total(self) -> Checked:
        each = self.conversations
        return Checked(
            scenario="",
            usage=_sum(one.usage for one in each),
            fit=each[0].fit if len(each) == 1 else None,
            invented=any(one.invented for one in each),
            **{name: sum(getattr(one, name) for one in each) for name in _SUMMED},
        )


def reconcile(logs: Sequence[RequestLog], pricing: Pricing) -> Reconciliation | None:
    """Holds full history's logs against their recorded usage. None if they have none.

    The logs are billed as they ran, so `pricing` gives only the day, and the prices of a model
    that is not listed.
    """
    found = tuple(_check(log.scenario, log.recorded, pricing) for log in logs if log.recorded)
    return Reconciliation(found) if found else None


def _check(name: str, recorded: Recorded, pricing: Pricing) -> Checked:
    usage = _sum(each for _, each in recorded.usage)
    sent, measured = recorded.as_run, recorded.measured
    caching = "all" if usage.prompt > usage.plain else "off"
    modelled = 0.0
    for model in np.unique(sent.model[measured]).tolist():
        by_tariff = shares(sent, _as_run(model, pricing))
        modelled += charges(sent, by_tariff, caching).total[measured & (sent.model == model)].sum()
    return Checked(
        scenario=name,
        requests=len(recorded.usage),
        usage=usage,
        usd=_recorded_usd(recorded.usage, pricing),
        side_requests=recorded.side_requests,
        modelled_usd=float(modelled),
        fit=recorded.fit,
        compactions=recorded.compactions,
        invented=recorded.invented,
    )


def _as_run(model: str | None, pricing: Pricing) -> Pricing:
    if model and is_listed(model, pricing.day):
        return Pricing(model, pricing.price_date)
    return replace(pricing, ttl=None)


def _recorded_usd(usages: Sequence[ModelUsage], pricing: Pricing) -> float:
    usd = 0.0
    for model in dict.fromkeys(model for model, _ in usages):
        rows = [_COLUMNS(usage) for name, usage in usages if name == model]
        plain, read, written, written_1h, output = np.array(rows).T
        tokens = Usage(plain, read, written + written_1h, output, np.zeros(len(rows)))
        as_run = _as_run(model, pricing)
        charged = charge(tokens, as_run.tariff)
        for_an_hour = charge(tokens, as_run.for_request(model, long_lived=True).tariff)["written"]
        dearer = (for_an_hour - charged["written"]) * written_1h / np.maximum(tokens.written, 1)
        usd += float(np.sum([*charged.values(), dearer]))
    return usd


def _sum(usages: Iterable[LoggedUsage]) -> LoggedUsage:
    listed = list(usages)
    names = (field.name for field in fields(LoggedUsage))
    return LoggedUsage(**{name: sum(getattr(each, name) for each in listed) for name in names})
