"""The bill that logs recorded, beside the one that the replay gives for the same requests."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace

import numpy as np

from memdash.core import Usage as LoggedUsage
from memdash.cost.cache import Usage
from memdash.cost.charges import charge, charges, shares
from memdash.cost.fit import Fit
from memdash.cost.pricing import Pricing
from memdash.cost.senders import RequestLog
from memdash.cost.tariff import is_listed
from memdash.cost.traffic import ModelUsage, Recorded

TOLERANCE = 0.15  # a modelled bill that is further than this from the recorded one gets a warning


@dataclass(frozen=True, kw_only=True)
class Checked:
    """One conversation's recorded and modelled bills."""

    scenario: str
    requests: int
    usage: LoggedUsage
    usd: float
    unreplayed_requests: int  # such as those of an abandoned branch; part of the above
    unreplayed_usd: float
    modelled_usd: float
    fit: Fit | None
    compactions: int

    @property
    def error(self) -> float:
        return _error(self.modelled_usd, self.usd - self.unreplayed_usd)


@dataclass(frozen=True)
class Reconciliation:
    """The conversations that have usage, at the list prices of the models that they used."""

    conversations: tuple[Checked, ...]
    unlisted_models: tuple[str, ...]  # these have no list price, and took the chosen one

    def total(self, name: str) -> float:
        """The sum over the conversations of a field of `Checked`."""
        return sum(getattr(each, name) for each in self.conversations)

    @property
    def usage(self) -> LoggedUsage:
        return _sum(each.usage for each in self.conversations)

    @property
    def error(self) -> float:
        """How far the modelled bill is above the recorded one for the same requests, as a share."""
        return _error(self.total("modelled_usd"), self.total("usd") - self.total("unreplayed_usd"))


def reconcile(logs: Sequence[RequestLog], pricing: Pricing) -> Reconciliation | None:
    """Holds full history's logs against their recorded usage. None if they have none.

    The logs are billed as they ran, so `pricing` gives only the day, and the prices of a model
    that is not listed.
    """
    found = [(log.scenario, log.recorded) for log in logs if log.recorded]
    if not found:
        return None
    models = {model for _, each in found for model, _ in _all_usage(each) if model}
    return Reconciliation(
        tuple(_check(name, recorded, pricing) for name, recorded in found),
        tuple(sorted(model for model in models if not is_listed(model, pricing.day))),
    )


def _check(name: str, recorded: Recorded, pricing: Pricing) -> Checked:
    usages = _all_usage(recorded)
    usage = _sum(each for _, each in usages)
    sent = recorded.as_run
    modelled = 0.0
    caching = "all" if usage.prompt > usage.plain else "off"
    measured = np.array([each is not None for each in recorded.usage], dtype=bool)
    for model in np.unique(sent.model[measured]).tolist():
        by_tariff = shares(sent, _as_run(model, pricing))
        modelled += charges(sent, by_tariff, caching).total[measured & (sent.model == model)].sum()
    return Checked(
        scenario=name,
        requests=len(usages),
        usage=usage,
        usd=_recorded_usd(usages, pricing),
        unreplayed_requests=len(recorded.unreplayed),
        unreplayed_usd=_recorded_usd(recorded.unreplayed, pricing),
        modelled_usd=float(modelled),
        fit=recorded.fit,
        compactions=recorded.compactions,
    )


def _all_usage(recorded: Recorded) -> list[ModelUsage]:
    return [*filter(None, recorded.usage), *recorded.unreplayed]


def _as_run(model: str | None, pricing: Pricing) -> Pricing:
    if model and is_listed(model, pricing.day):
        return Pricing(model, pricing.price_date)
    return replace(pricing, ttl=None)


def _recorded_usd(usages: Sequence[ModelUsage], pricing: Pricing) -> float:
    usd = 0.0
    for model in dict.fromkeys(model for model, _ in usages):
        rows = [asdict(usage).values() for name, usage in usages if name == model]
        plain, read, written, written_1h, output = np.array([[*row] for row in rows]).T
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


def _error(modelled: float, recorded: float) -> float:
    return modelled / recorded - 1 if recorded else 0.0
