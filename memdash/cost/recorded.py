"""The bill that logs recorded, beside the one that the replay gives for the same requests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memdash.core import Usage
from memdash.cost.as_run import Recorded
from memdash.cost.bills import Bill, bill_of
from memdash.cost.charges import Share, charges, rates_at
from memdash.cost.fit import Fit
from memdash.cost.logged import COUNTS, Logged
from memdash.cost.pricing import Pricing
from memdash.cost.rules import rules_for
from memdash.cost.senders import BASELINE, RequestLog
from memdash.cost.tariff import Tariff

TOLERANCE = 0.15  # a modelled bill that is further than this from the recorded one gets a warning
_SUMMED = ("requests", "usd", "side_requests", "modelled_usd", "compactions", "readable", "missed")


@dataclass(frozen=True, kw_only=True)
class Checked:
    """The recorded and the modelled bill of one conversation, or of several together."""

    scenario: str
    requests: int
    usage: Usage
    usd: float
    side_requests: int  # those that left no turn, such as an abandoned branch's
    modelled_usd: float
    fit: Fit | None  # None for several conversations, as each has its own
    compactions: int
    readable: int  # tokens that were in a live cache
    missed: int  # those of them that were not read
    invented: bool

    @property
    def error(self) -> float:
        """How far the modelled bill is above the recorded one, as a share of it."""
        return self.modelled_usd / self.usd - 1 if self.usd else 0.0

    @property
    def miss_rate(self) -> float:
        return self.missed / self.readable if self.readable else 0.0


@dataclass(frozen=True)
class LoggedPrices:
    """The list prices of the models that some logs used.

    The user's settings give only the day, and the prices of a model that is not listed.
    """

    pricing: Pricing
    models: tuple[str, ...]  # the most used first

    @classmethod
    def of(cls, tables: Sequence[Logged], pricing: Pricing) -> "LoggedPrices":
        names, uses = np.unique(np.concatenate([each.model for each in tables]), return_counts=True)
        return cls(pricing, tuple(names[np.argsort(-uses, kind="stable")].tolist()))

    @cached_property
    def priced(self) -> bool:
        """False if the most used model has no price. Amounts are then in input tokens."""
        return self._settings(self.models[0], long_lived=False).tariff.priced

    def tariff(self, model: str, long_lived: bool = False) -> Tariff:
        tariff = self._settings(model, long_lived).tariff
        return tariff if self.priced else tariff.in_tokens()

    def charged(self, logged: Logged) -> np.ndarray:
        """USD for each of `logged.counts`."""
        rates = np.zeros(logged.counts.shape)
        for model in np.unique(logged.model).tolist():
            rows = logged.model == model
            plain, read, write, output = rates_at(self.tariff(model), logged.prompt[rows])
            write_1h = rates_at(self.tariff(model, long_lived=True), logged.prompt[rows])[2]
            rates[rows] = np.column_stack([plain, read, write, write_1h, output])
        return rates * logged.counts

    def _settings(self, model: str, long_lived: bool) -> Pricing:
        listed = self.pricing.listed
        own = Pricing(price_list=listed) if listed.lists(model) else self.pricing
        return replace(own, ttl=None).for_request(model, long_lived)


@dataclass(frozen=True)
class Reconciliation:
    """The conversations that have usage, at the list prices of the models that they used."""

    conversations: tuple[Checked, ...]
    sessions: int
    prices: LoggedPrices

    @cached_property
    def total(self) -> Checked:
        each = self.conversations
        return Checked(
            scenario="",
            usage=_usage([sum(getattr(one.usage, name) for one in each) for name in COUNTS]),
            fit=each[0].fit if len(each) == 1 else None,
            invented=any(one.invented for one in each),
            **{name: sum(getattr(one, name) for one in each) for name in _SUMMED},
        )


def reconcile(logs: Sequence[RequestLog], pricing: Pricing) -> Reconciliation | None:
    """Holds full history's logs against their recorded usage. None if they have none."""
    found = [(log, log.recorded) for log in logs if log.recorded]
    if not found:
        return None
    prices = LoggedPrices.of([recorded.logged for _, recorded in found], pricing)
    checked = tuple(_check(log.scenario, recorded, prices) for log, recorded in found)
    return Reconciliation(checked, len({log.session for log, _ in found}), prices)


def logged_bill(logs: Sequence[RequestLog], pricing: Pricing) -> Bill | None:
    """The replayed bill as logged, if compactions set it apart from full history's."""
    history = [log for log in logs if log.memory == BASELINE]
    if not any(log.recorded and log.recorded.compactions for log in history):
        return None
    return bill_of([log.as_logged(BASELINE) for log in history], pricing)


def logged_caching(logged: Logged) -> str:
    """Which of `CACHING` the log's agent used."""
    plain = logged.counts[:, 0].sum()
    if plain == logged.prompt.sum():
        return "off"
    cached = logged.prompt - logged.counts[:, 0]
    stays_put = len(logged) > 2 and np.ptp(cached) == 0 and np.ptp(logged.prompt) > 0
    return "system" if stays_put and rules_for(logged.model[0]).breakpoints else "all"


def _usage(counts: Sequence[int]) -> Usage:
    return Usage(fast=False, **dict(zip(COUNTS, counts, strict=True)))


def _check(name: str, recorded: Recorded, prices: LoggedPrices) -> Checked:
    logged, sent = recorded.logged, recorded.sent.plus(recorded.side)
    by_tariff = [
        Share(prices.tariff(model, bool(sent.long_lived[0])), sent.model == model)
        for model in np.unique(sent.model).tolist()
    ]
    live = ~logged.expired & ~logged.switched
    modelled = charges(sent, by_tariff, logged_caching(logged)).total
    modelled = modelled[np.append(recorded.measured, np.ones(len(recorded.side), bool))]
    return Checked(
        scenario=name,
        requests=len(logged),
        usage=_usage(logged.counts.sum(axis=0).tolist()),
        usd=float(prices.charged(logged).sum()),
        side_requests=len(recorded.side),
        modelled_usd=float(modelled.sum()),
        fit=recorded.fit,
        compactions=recorded.compactions,
        readable=int(logged.readable[live].sum()),
        missed=int(logged.missed[live].sum()),
        invented=recorded.invented,
    )
