"""What the bills rest on, in words."""

from collections import Counter
from collections.abc import Sequence

from memdash.conversation.exchanges import cast_of
from memdash.conversation.model import Scenario
from memdash.cost.cache import ASSUMED_GAP
from memdash.cost.pricing import Pricing
from memdash.cost.rules import duration
from memdash.cost.tariff import Tariff
from memdash.replay.spec import Spec
from memdash.report.cost.text import model_list, price
from memdash.report.style import shorten


def assumptions(scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing) -> dict[str, str]:
    """What the bills of these conversations rest on, under a heading each."""
    applied = pricing.as_applied(scenarios)
    tariffs = [each.tariff for each in applied]
    recorded = sum(any(turn.usage for turn in each.turns) for each in scenarios)
    gaps = f"The turns' own times, or {duration(ASSUMED_GAP)} a request where there are none."
    return {
        "Prices": " ".join(dict.fromkeys(map(_prices, tariffs))),
        "Cache": _cache(tariffs, pricing, recorded > 0),
        "Gaps": gaps if pricing.gap is None else f"{duration(pricing.gap)} between requests.",
        "Agents": _agents(scenarios, pricing.agents),
        "Tokens": _tokens(spec, pricing, recorded, len(scenarios)),
        "Upkeep": _upkeep(spec, applied[0]),
    }


def _prices(tariff: Tariff) -> str:
    if not tariff.priced:
        return f"There is no price for {tariff.model}."
    tiers = "; ".join(
        (f"above {tier.above:,} tokens, " if tier.above else "")
        + f"{price(tier.input)} input, {price(tier.read)} read, {price(tier.write)} write, "
        + (f"{price(tier.output)} output" if tier.output else "output not billed")
        for tier in tariff.tiers
    )
    storage = tariff.rules.storage_price
    stored = f"; {price(storage)} an hour stored" if storage else ""
    origin = f"{tariff.model}, {tariff.source}" if tariff.model else tariff.source.capitalize()
    return f"{origin}. A million tokens: {tiers}{stored}."


def _cache(tariffs: Sequence[Tariff], pricing: Pricing, recorded: bool) -> str:
    models: dict[str, list[Tariff]] = {}
    for tariff in tariffs:
        rules = tariff.rules
        steps = f" in steps of {rules.cache_step}" if rules.cache_step > 1 else ""
        rule = f"from {rules.min_cacheable:,} tokens{steps}, for {duration(rules.ttl)}"
        models.setdefault(rule, []).append(tariff)
    usual, *others = models
    exceptions = "".join(f" On {model_list(models[rule])}: {rule}." for rule in others)
    warm = f"The month's {pricing.volume:,} sessions help to keep a system prompt warm"
    if recorded and pricing.system is None and pricing.gap is None:
        warm += "; a log with usage starts as warm as it recorded"
    marked = any(tariff.rules.breakpoints for tariff in tariffs)
    reads = " A prefix is read only at a breakpoint that an earlier request set." * marked
    misses = " Each log's own rate of misses applies to every memory." * recorded
    return f"Holds prefixes {usual} after each use.{exceptions}{reads} {warm}.{misses}"


def _tokens(spec: Spec, pricing: Pricing, recorded: int, conversations: int) -> str:
    text = f"Counted with {spec.tokenizer}." if spec.tokenizer else "Estimated."
    if recorded:
        where = f" in {recorded:,} of {conversations:,} logs" if recorded < conversations else ""
        text += f" Every memory's requests are then fitted to the usage recorded{where}."
    return text + ("" if pricing.system is None else f" The system prompt is {pricing.system:,}.")


def _agents(scenarios: Sequence[Scenario], chosen: Sequence[str]) -> str:
    casts = [cast_of(scenario, chosen) for scenario in scenarios]
    if len(set(casts)) == 1:
        names = shorten(", ".join(casts[0].agents), 80)
        return f"{names}: {casts[0].rule}." if names else f"{casts[0].rule.capitalize()}."
    rules = Counter(cast.rule for cast in casts)
    counted = (f"{rule} (in {count:,} of {len(casts):,})" for rule, count in rules.items())
    return f"{'; '.join(counted).capitalize()}."


def _upkeep(spec: Spec, pricing: Pricing) -> str:
    prices = "{} input and {} output".format(*map(price, pricing.upkeep_prices(pricing.tariff)))
    if set(spec.model_roles) - {"reader"}:
        return f"What the model spent on writing memory, at {prices}."
    graph = " So is the graph, for its extraction." * pricing.upkeep
    return f"A memory that needs a model is billed an estimate for it, at {prices}.{graph}"
