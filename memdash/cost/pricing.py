"""The user's choice of model, overrides and volume, and the tariff that follows from it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Usage
from memdash.cost.checks import require_range
from memdash.cost.logged import priced_name
from memdash.cost.price_list import PriceList
from memdash.cost.rules import GENERIC_RULES, HOUR, CacheRules, duration, rules_for
from memdash.cost.tariff import TYPED_RATES, Rates, Tariff

DEFAULT_MODEL = "anthropic:claude-sonnet-4-6"
DEFAULT_VOLUME = 10_000
UNLISTED = "an unlisted model"  # its own name is the log's text, which a memo may leave out

_RULES = ("ttl", "min_cacheable", "cache_step", "storage_price")
_RATES = (
    *("input_price", "output_price", "read_multiplier", "write_multiplier"),
    *("tier_above", "tier_input_price", "tier_output_price"),
)
_WORKLOAD = ("gap", "system", "upkeep_input_price", "upkeep_output_price")


@dataclass(frozen=True)
class Pricing:
    """Plain values, named as the flags of `memdash cost` are. None keeps the model's own.

    Prices are USD a million tokens. With no model, each request is billed at the model that its
    log names, or at the default one if it names none. An input price without a model bills input
    alone.

    >>> Pricing("gpt-4o", input_price=2).tariff.tiers[0].read
    1.0
    """

    model: str | None = None
    price_date: date | None = None  # None is today
    input_price: float | None = None
    output_price: float | None = None
    read_multiplier: float | None = None
    write_multiplier: float | None = None
    tier_above: int | None = None
    tier_input_price: float | None = None
    tier_output_price: float | None = None
    ttl: float | None = None
    min_cacheable: int | None = None
    cache_step: int | None = None
    storage_price: float | None = None  # an hour
    context_limit: int | None = None
    gap: float | None = None  # seconds from one request to the next, in place of the real ones
    system: int | None = None  # tokens of system prompt and tools, in place of the file's
    agents: tuple[str, ...] = ()  # the speakers whose turns a model writes
    upkeep: bool = False  # a model does the extraction, summaries and reflection
    upkeep_input_price: float | None = None
    upkeep_output_price: float | None = None
    volume: int = DEFAULT_VOLUME  # sessions a month, each with its sub-agents
    price_list: PriceList | None = None  # a saved run's; it has no flag

    def __post_init__(self) -> None:
        require_range(self, ("tier_above", "cache_step", "context_limit", "volume"), least=1)
        require_range(self, (*_RATES, *_RULES, *_WORKLOAD))

    @cached_property
    def tariff(self) -> Tariff:
        listed = self._listed_tariff()
        _require_sold(self.ttl, listed.rules)
        rules = {name: value for name in _RULES if (value := getattr(self, name)) is not None}
        tiers = self._tiers(listed.tiers)
        # The provider sells each of its lifetimes, so choosing one changes no rule.
        sold: dict[str, Any] = (
            {"ttl": listed.rules.ttl} if self.ttl in listed.rules.lifetimes else {}
        )
        same_rules = replace(listed.rules, **rules | sold) == listed.rules
        changed = listed.day and not (same_rules and tiers == listed.tiers)
        return replace(
            listed,
            tiers=tiers,
            rules=replace(listed.rules, **rules),
            context_limit=self.context_limit or listed.context_limit,
            source=listed.source + (", with your changes" if changed else ""),
        )

    def upkeep_prices(self, tariff: Tariff) -> tuple[float, float]:
        """For input and output: the tariff's, unless upkeep is given to a model of its own."""
        base, given = tariff.tiers[0], (self.upkeep_input_price, self.upkeep_output_price)
        if not tariff.priced:
            return base.input, base.output
        return (
            base.input if given[0] is None else given[0],
            base.output if given[1] is None else given[1],
        )

    @property
    def day(self) -> date:
        return self.listed.day

    @property
    def listed(self) -> PriceList:
        """The list prices that apply: a saved run's, unless another day's are asked for."""
        if self.price_list and self.price_date in (None, self.price_list.day):
            return self.price_list
        return PriceList(self.price_date or datetime.now(UTC).date())

    def listed_for(self, scenarios: Iterable[Scenario]) -> PriceList:
        """A copy of every list price that a bill for these conversations can use."""
        models = {self.model or DEFAULT_MODEL}
        for scenario in scenarios:
            used = (*((t.model, t.usage) for t in scenario.turns), *scenario.side_requests)
            models |= {priced_name(model, usage) for model, usage in used if model}
        # A typed price is applied to the log's model under its name in the list.
        models |= {self.listed.tariff(m, None).model or m for m in models if self.listed.lists(m)}
        return PriceList.of(self.day, models, self.ttl)

    @property
    def follows_log(self) -> bool:
        """Neither a model nor an input price is chosen, so a log's own model applies."""
        return self.model is None and self.input_price is None

    def for_request(self, model: str | None, long_lived: bool) -> "Pricing":
        """These settings, with the model and the one-hour cache of a log where they name none."""
        pricing = self
        if self.follows_log and model:
            kind = Pricing if self.listed.lists(model) else _Unpriced
            given = {each.name: getattr(self, each.name) for each in fields(self)}
            pricing = replace(kind(**given), model=model)
        if long_lived and self.ttl is None and HOUR in pricing.tariff.rules.lifetimes:
            return replace(pricing, ttl=HOUR)
        return pricing

    def as_applied(self, scenarios: Iterable[Scenario]) -> list["Pricing"]:
        """What `for_request` gives for the replies of these conversations, the most used first."""
        used: Counter[Pricing] = Counter()
        for scenario in scenarios:
            long_lived = wrote_for_an_hour(turn.usage for turn in scenario.turns if turn.usage)
            models = Counter(priced_name(t.model, t.usage) for t in scenario.turns if t.model)
            for model, replies in models.items() or [("", len(scenario.turns) // 2)]:
                used[self.for_request(model, long_lived)] += replies
        return [pricing for pricing, _ in used.most_common()] or [self]

    def for_conversations(self, scenarios: Iterable[Scenario]) -> "Pricing":
        """The settings that apply to most of these conversations' replies, for display."""
        return self.as_applied(scenarios)[0]

    def _listed_tariff(self) -> Tariff:
        typed = (TYPED_RATES,)
        if self.model is None and self.input_price is not None:
            return Tariff(typed, GENERIC_RULES)
        model = DEFAULT_MODEL if self.model is None else self.model
        if None not in (self.input_price, self.output_price) and not self.listed.lists(model):
            return Tariff(typed, rules_for(model), model)
        return self.listed.tariff(model, self.ttl)

    def _tiers(self, listed: tuple[Rates, ...]) -> tuple[Rates, ...]:
        # A new base price moves the long-context prices with it.
        base, *long = (
            self._repriced(
                tier,
                _scaled(tier.input, listed[0].input, self.input_price),
                _scaled(tier.output, listed[0].output, self.output_price),
            )
            for tier in listed
        )
        if (self.tier_above, self.tier_input_price, self.tier_output_price) == (None,) * 3:
            return (base, *long)
        tier = long[0] if long else base
        above = self.tier_above or tier.above
        if not above:
            raise MemdashError(
                "A long-context price is set, but not the length at which it starts. "
                'Set "tier-above" too.'
            )
        tier = self._repriced(
            replace(tier, above=above),
            tier.input if self.tier_input_price is None else self.tier_input_price,
            tier.output if self.tier_output_price is None else self.tier_output_price,
        )
        return (base, tier)

    def _repriced(self, rates: Rates, input_price: float, output_price: float) -> Rates:
        def cache_price(listed: float, multiplier: float | None) -> float:
            if multiplier is None:
                return _scaled(listed, rates.input, input_price)
            return input_price * multiplier

        return Rates(
            input_price,
            output_price,
            cache_price(rates.read, self.read_multiplier),
            cache_price(rates.write, self.write_multiplier),
            rates.above,
        )


class _Unpriced(Pricing):
    """The settings for a log's model that is on no list. Its tokens are counted, and cost $0."""

    @cached_property
    def tariff(self) -> Tariff:
        given = {name: value for name in _RULES if (value := getattr(self, name)) is not None}
        rules = replace(rules_for(self.model or ""), **given)
        free = (TYPED_RATES.times(0),)
        return Tariff(free, rules, UNLISTED, self.context_limit, source="no price", priced=False)


def wrote_for_an_hour(usages: Iterable[Usage]) -> bool:
    """Whether most of what these requests wrote went to the one-hour cache."""
    return sum(usage.written_1h - usage.written for usage in usages) > 0


def _require_sold(ttl: float | None, rules: CacheRules) -> None:
    if ttl and rules.lifetimes and ttl > max(rules.lifetimes):
        sold = " or ".join(f"{seconds:g} ({duration(seconds)})" for seconds in rules.lifetimes)
        raise MemdashError(
            f"No cache lifetime of {duration(ttl)} is sold for this model ({rules.name} rules). "
            f'Set "ttl" to {sold}.'
        )


def _scaled(price: float, old_base: float, new_base: float | None) -> float:
    """`price`, kept in proportion as its base changes."""
    if new_base is None or new_base == old_base:
        return price
    return price / old_base * new_base if old_base else new_base
