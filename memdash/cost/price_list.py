"""The list prices of one day, kept with a saved run so that its bill outlasts a new list."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memdash.cost.tariff import Tariff, is_listed, model_tariff


@dataclass(frozen=True)
class PriceList:
    """Stands in for genai-prices and the table of cache rules, for the models that it names."""

    day: date
    tariffs: tuple[tuple[str, float | None, Tariff], ...] = ()  # by name and cache lifetime
    unlisted: tuple[str, ...] = ()

    @classmethod
    def of(cls, day: date, models: Iterable[str], ttl: float | None = None) -> "PriceList":
        """The installed prices of these models, for `ttl` and every lifetime that is sold."""
        names = sorted(set(models))
        tariffs = tuple(
            (name, lifetime, model_tariff(name, day, lifetime))
            for name in names
            if is_listed(name, day)
            for lifetime in dict.fromkeys((None, ttl, *model_tariff(name, day).rules.lifetimes))
        )
        return cls(day, tariffs, tuple(name for name in names if not is_listed(name, day)))

    def lists(self, model: str) -> bool:
        is_kept = any(name == model for name, _, _ in self.tariffs)
        return is_kept or (model not in self.unlisted and is_listed(model, self.day))

    def tariff(self, model: str, ttl: float | None) -> Tariff:
        """A lifetime that is not kept has the prices of the next longer one."""
        kept = {lifetime: tariff for name, lifetime, tariff in self.tariffs if name == model}
        if not kept:
            return model_tariff(model, self.day, ttl)
        longer = (each for each in kept if ttl and each and each >= ttl)
        return kept[min(longer, default=None)]
