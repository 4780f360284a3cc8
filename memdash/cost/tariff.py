"""What a provider charges, from the prices that ship inside genai-prices. Nothing is fetched."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING

from memdash.core import MemdashError
from memdash.cost.rules import RULES_DATE, CacheRules, input_limit, rules_for

if TYPE_CHECKING:
    from decimal import Decimal

    from genai_prices.types import ModelInfo, ModelPrice, Provider

_MAKERS = ("anthropic", "openai", "google", "deepseek", "mistral", "x-ai")
_SHORT_TTL = 300  # a longer lifetime takes the one-hour write price, where there is one


@dataclass(frozen=True)
class Rates:
    """USD a million tokens, for all of a request whose prompt is longer than `above`."""

    input: float
    output: float
    read: float
    write: float
    above: int = 0


@dataclass(frozen=True)
class Tariff:
    tiers: tuple[Rates, ...]  # by ascending `above`, from 0
    rules: CacheRules
    model: str | None = None
    context_limit: int | None = None  # the longest prompt
    day: date | None = None
    source: str = "your own prices"


@lru_cache(maxsize=256)
def model_tariff(name: str, day: date, ttl: float | None = None) -> Tariff:
    """The tariff of `model` or `provider:model` on a day."""
    provider, model = _find(name)
    # Some prices depend on the hour, so fix one.
    prices = model.get_prices(datetime.combine(day, time(12), UTC))
    if prices.input_mtok is None or prices.output_mtok is None:
        raise MemdashError(
            f'"{name}" has no input and output price by the token. '
            "Choose a chat model, or give an input price in place of a model."
        )
    rules = rules_for(model.id)
    long_lived = (ttl or 0) > _SHORT_TTL
    return Tariff(
        _tiers(prices, long_lived),
        rules,
        f"{provider.id}:{model.id}",
        input_limit(model.id, model.context_window),
        day,
        f"prices on {day} from genai-prices {version('genai-prices')}, "
        f"{rules.name} cache rules of {RULES_DATE}",
    )


@lru_cache(maxsize=256)
def is_listed(name: str, day: date) -> bool:
    """Whether `model_tariff` has prices for this model."""
    try:
        model_tariff(name, day)
    except MemdashError:
        return False
    return True


@cache
def model_names() -> tuple[str, ...]:
    """The current chat models of the main makers. `model_tariff` knows many more."""
    from genai_prices.data import providers

    now = datetime.now(UTC)
    return tuple(
        f"{provider.id}:{model.id}"
        for maker in _MAKERS
        for provider in providers
        if provider.id == maker
        for model in provider.models
        if not model.deprecated
        and (prices := model.get_prices(now)).input_mtok
        and prices.output_mtok
        and prices.cache_read_mtok
    )


def _find(name: str) -> tuple[Provider, ModelInfo]:
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    wanted = name.strip().lower()
    for provider in snapshot.providers:
        for separator in ":/":
            model_ref = wanted.removeprefix(provider.id + separator)
            if model_ref == wanted:
                continue
            # A model's own id does not always match its patterns.
            exact = (model for model in provider.models if model.id.lower() == model_ref)
            model = next(exact, None) or provider.find_model(
                model_ref, all_providers=snapshot.providers
            )
            if model:
                return provider, model
    try:
        return snapshot.find_provider_model(wanted, None, None, None)
    except LookupError:
        known = [known.partition(":")[2] for known in model_names()]
        near = get_close_matches(wanted.rpartition(":")[2], known)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise MemdashError(
            f'There are no prices for the model "{name}".{hint} '
            "Name it as provider:model, or give its input and output prices."
        ) from None


def _tiers(prices: ModelPrice, long_lived: bool) -> tuple[Rates, ...]:
    from genai_prices.types import TieredPrices, calc_unit_price

    def first(*candidates: str) -> Decimal | TieredPrices:
        return next(price for key in candidates if (price := getattr(prices, key)) is not None)

    writes = ("cache_write_1h_mtok", "cache_write_mtok") if long_lived else ("cache_write_mtok",)
    columns = (
        prices.input_mtok,
        prices.output_mtok,
        first("cache_read_mtok", "input_mtok"),
        first(*writes, "input_mtok"),
    )
    starts = {
        tier.start for price in columns if isinstance(price, TieredPrices) for tier in price.tiers
    }
    tiers = []
    for start in sorted({0, *starts}):
        plain, output, read, write = (
            float(calc_unit_price(price, 1, start + 1, 1)) for price in columns
        )
        tiers.append(Rates(plain, output, read, write, start))
    return tuple(tiers)
