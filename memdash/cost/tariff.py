"""What a provider charges, from the prices that ship inside genai-prices. Nothing is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING

from memdash.core import MemdashError
from memdash.cost.rules import (
    LONG_WRITE_MULTIPLIER,
    READ_MULTIPLIER,
    RULES_DATE,
    WRITE_MULTIPLIER,
    CacheRules,
    fast_multiplier,
    input_limit,
    rules_for,
)

if TYPE_CHECKING:
    from decimal import Decimal

    from genai_prices.types import ModelInfo, ModelPrice, Provider

FAST = "-fast"  # ends the name of a Claude model in fast mode

_MAKERS = ("anthropic", "openai", "google", "deepseek", "mistral", "x-ai")
_FAST_VARIANT = {"speed": "fast"}
_SELF_HOSTED = ("ollama", "hosted_vllm", "vllm", "lm_studio")  # no maker's price applies
_BEDROCK_ID = re.compile(r"([a-z-]+\.)?(anthropic|amazon|meta|mistral|openai|deepseek|qwen)\.")


@dataclass(frozen=True)
class Rates:
    """USD a million tokens, for all of a request whose prompt is longer than `above`."""

    input: float
    output: float
    read: float
    write: float
    above: int = 0

    def times(self, factor: float) -> Rates:
        prices = (self.input, self.output, self.read, self.write)
        plain, output, read, write = (factor * price for price in prices)
        return Rates(plain, output, read, write, self.above)


@dataclass(frozen=True)
class Tariff:
    tiers: tuple[Rates, ...]  # by ascending `above`, from 0
    rules: CacheRules
    model: str | None = None
    context_limit: int | None = None  # the longest prompt
    day: date | None = None
    source: str = "your own prices"
    priced: bool = True  # False: the model is on no list, and the user has given no price

    def in_tokens(self) -> Tariff:
        """This tariff with a plain input token as its unit, in place of a dollar."""
        base = self.tiers[0] if self.tiers[0].input else TYPED_RATES
        return replace(self, tiers=(replace(base, output=0).times(1e6 / base.input),), priced=False)


TYPED_RATES = Rates(1, 0, READ_MULTIPLIER, WRITE_MULTIPLIER)  # a typed price scales these


@lru_cache(maxsize=256)
def model_tariff(name: str, day: date, ttl: float | None = None) -> Tariff:
    """The tariff of `model` or `provider:model` on a day."""
    fast = name.endswith(FAST) and "claude" in name
    provider, model = _find(name.removesuffix(FAST) if fast else name)
    # Some prices depend on the hour, so fix one.
    prices = model.get_prices(datetime.combine(day, time(12), UTC))
    if prices.input_mtok is None or prices.output_mtok is None:
        raise MemdashError(
            f'"{name}" has no input and output price by the token. '
            "Choose a chat model, or give an input price in place of a model."
        )
    rules = rules_for(model.id)
    long_lived = rules.breakpoints and (ttl or 0) > rules.ttl
    tiers = _tiers(prices, long_lived)
    if fast:
        listed = (each.prices for each in model.price_variants or () if each.when == _FAST_VARIANT)
        if variant := next(listed, None):
            tiers = _tiers(variant, long_lived)
        else:
            tiers = tuple(tier.times(fast_multiplier(model.id)) for tier in tiers)
    return Tariff(
        tiers,
        rules,
        f"{provider.id}:{model.id}{FAST * fast}",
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
    from genai_prices.data_snapshot import find_provider_by_id, get_snapshot

    snapshot = get_snapshot()
    wanted = name.strip().lower()
    for host, model_ref in _readings(wanted):
        if host is None:
            with suppress(LookupError):
                return snapshot.find_provider_model(model_ref, None, None, None)
        elif provider := find_provider_by_id(snapshot.providers, host):
            # A model's own id does not always match its patterns.
            exact = (model for model in provider.models if model.id.lower() == model_ref)
            model = next(exact, None) or provider.find_model(
                model_ref, all_providers=snapshot.providers
            )
            if model:
                return provider, model
    known = [known.partition(":")[2] for known in model_names()]
    near = get_close_matches(wanted.rpartition(":")[2], known)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise MemdashError(
        f'There are no prices for the model "{name}".{hint} '
        "Name it as provider:model, or give its input and output prices."
    )


def _readings(name: str) -> Iterator[tuple[str | None, str]]:
    """The hosts and models that a name may stand for, the most exact first.

    Gateways put a route before a name, as in "vertex_ai/…", "models/…" or a Bedrock ARN.
    """
    if name.startswith(_SELF_HOSTED):
        return
    if _BEDROCK_ID.match(name):
        yield "aws", name
    host, *model = re.split("[:/]", name, maxsplit=1)
    if model:
        yield host, model[0]
    if "/" in name:
        yield "openrouter", name
        yield from _readings(name.partition("/")[2])
    else:
        yield None, name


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
        if long_lived and prices.cache_write_1h_mtok is None:
            write = plain * LONG_WRITE_MULTIPLIER
        tiers.append(Rates(plain, output, read, write, start))
    return tuple(tiers)
