"""The flags of a bill: one for each field of `Pricing`, under the same name."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from memdash.cli.flags import Flags, flag
from memdash.conversation.model import Scenario
from memdash.replay.spec import Spec

if TYPE_CHECKING:
    from memdash.cost.pricing import Pricing

_USD = "USD_PER_M"
_FLAGS = (
    ("model", str, "NAME", "Whose prices apply. [default: the log's, or claude-sonnet-4-6]"),
    ("price_date", datetime, "YYYY-MM-DD", "The day whose prices apply. [default: today]"),
    ("input_price", float, _USD, "Without --model or --output-price, only input is billed."),
    ("output_price", float, _USD, "The price of replies."),
    ("read_multiplier", float, "X", "A cache read, times input."),
    ("write_multiplier", float, "X", "A cache write, times input."),
    ("ttl", float, "SECONDS", "The cache's lifetime after a use."),
    ("min_cacheable", int, "N", "The shortest prefix that is cached."),
    ("cache_step", int, "N", "Prefixes are cached in steps of N tokens."),
    ("storage_price", float, _USD, "For an hour in the cache."),
    ("tier_above", int, "N", "Longer prompts pay long-context prices."),
    ("tier_input_price", float, _USD, "Long-context input."),
    ("tier_output_price", float, _USD, "Long-context output."),
    ("gap", float, "SECONDS", "Between requests, in place of the turns' times."),
    ("system", int, "N", "Tokens of system prompt. [default: the file's; the calculator's, 2000]"),
    ("agents", list[str], "A,B", "The speakers whose turns a model writes."),
    ("upkeep", bool, None, "Bill extraction and summaries as done by a model."),
    ("upkeep_input_price", float, _USD, "The input price, if another model does the upkeep."),
    ("upkeep_output_price", float, _USD, "That model's output price."),
    ("volume", int, "N", "Sessions a month, each with its sub-agents. [default: 10000]"),
)


@dataclass(frozen=True)
class PriceFlags:
    given: dict[str, Any]

    def pricing(self, scenarios: Sequence[Scenario], spec: Spec) -> "Pricing":
        """The prices for these conversations. An unknown model is refused here, before the work."""
        from memdash.conversation.exchanges import find_agents
        from memdash.cost.pricing import Pricing

        given: dict[str, Any] = dict(
            self.given, agents=find_agents(scenarios, self.given.get("agents", ()))
        )
        pricing = Pricing(**given, context_limit=spec.context_limit)
        _ = pricing.for_conversations(scenarios).tariff
        return pricing


def _given(price_date: datetime | None, **others: Any) -> PriceFlags:
    values = {"price_date": price_date and price_date.date(), **others}
    return PriceFlags({name: value for name, value in values.items() if value is not None})


_PARAMETERS = [
    flag(
        name,
        kind | None,
        None,
        f"--{name.replace('_', '-')}",
        metavar=metavar,
        help=text,
        formats=["%Y-%m-%d"],
    )
    for name, kind, metavar, text in _FLAGS
]
Prices = Annotated[PriceFlags, Flags(_PARAMETERS, _given)]
