"""Bills in words and rows, the same for the page, the command line and the memo."""

import math
from collections import Counter
from collections.abc import Sequence

from memdash.bench.run import Spec
from memdash.cost.bills import Bill, Winner, ranking
from memdash.cost.cache import ASSUMED_GAP, CACHING
from memdash.cost.formula import Chat
from memdash.cost.kv_cache import ModelShape
from memdash.cost.pricing import Pricing
from memdash.cost.rules import duration
from memdash.cost.senders import BASELINE
from memdash.report.style import label, shorten
from memdash.scenario.exchanges import cast_of
from memdash.scenario.model import Scenario

LEVEL = 0.02  # bills this close are called about the same


def dollars(usd: float) -> str:
    """Three significant figures, and never an exponent."""
    if usd <= 0:
        return "$0"
    places = 0 if usd >= 100 else 2 if usd >= 1 else min(2 - math.floor(math.log10(usd)), 8)
    return f"${usd:,.{places}f}"


def byte_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def bill_finding(bills: Sequence[Bill], spec: Spec) -> str:
    if not any(bill.requests for bill in bills):
        return "Nothing is billed: no turn is answered by an agent, or every memory failed."
    ranked = ranking(bills)
    if not ranked:
        return "No memory can be ranked: each is a ceiling, or outgrows the context limit."
    best = ranked[0]
    level = [label(bill.memory, spec) for bill in ranked if bill.usd <= best.usd * (1 + LEVEL)]
    dearer = ranked[len(level) :]
    cost = f"{dollars(best.monthly_usd)} a month"
    names = " and ".join(level) if len(level) < 3 else f"{level[0]} and {len(level) - 1} others"
    if not dearer:
        same = f"{names} cost about the same: {cost}."
        return same if len(level) > 1 else f"{names} costs {cost}{_cached(best)}."
    rival = next((bill for bill in dearer if bill.memory == BASELINE), dearer[0])
    return (
        f"{names} {'is cheapest at' if len(level) == 1 else 'are cheapest at about'} {cost}, "
        f"{1 - best.usd / rival.usd:.0%} less than {label(rival.memory, spec)} "
        f"({dollars(rival.monthly_usd)}{_cached(rival)})."
    )


def bill_detail(
    scenarios: Sequence[Scenario], bills: Sequence[Bill], spec: Spec, pricing: Pricing
) -> str:
    count, tariff = len(scenarios), pricing.tariff
    subject = f'"{shorten(scenarios[0].name, 40)}"' if count == 1 else f"{count:,} conversations"
    requests = max(bill.requests for bill in bills)
    prices = f"the prices of {tariff.day}" if tariff.day else "your prices"
    tests = sum(len(scenario.queries) for scenario in scenarios)
    among = f" ({tests:,} for test questions)" if tests else ""
    detail = f"From {subject}, replayed as {requests:,} requests a memory{among}, at {prices}."
    detail += " The ranking ignores accuracy."
    if len(scored := [bill for bill in ranking(bills) if bill.right_answers]) > 1:
        best = min(scored, key=lambda bill: bill.right_answer_usd or 0)
        usd = dollars(best.right_answer_usd or 0)
        detail += f" A right answer costs least with {label(best.memory, spec)}: {usd}."
    return detail


def winner_finding(winners: Sequence[Winner], spec: Spec) -> str:
    wins = [winner for winner in winners if winner.memory == BASELINE]
    if not wins:
        return (
            f"Against a budget of {spec.budget:,} tokens, full history is never the cheapest. "
            "Larger budgets favour it."
        )
    if len(wins) == len(winners):
        return "Full history is the cheapest at every one of these lengths and gaps."
    longest = max(winner.turns for winner in wins)
    gap = max(winner.gap for winner in wins if winner.turns == longest)
    return (
        f"Full history is the cheapest at {longest:,} turns, "
        f"with requests up to {duration(gap)} apart."
    )


def window_finding(bills: Sequence[Bill], pricing: Pricing, shape: ModelShape, spec: Spec) -> str:
    largest = max(bills, key=lambda bill: bill.peak_prompt)
    tokens, limit = largest.peak_prompt, pricing.tariff.context_limit
    share = f"{tokens / limit:.1%} of the {limit:,}-token window and " if limit else ""
    sentence = (
        f"Cached or not, {label(largest.memory, spec)} reaches {tokens:,} tokens a request: "
        f"{share}{byte_size(shape.kv_bytes(tokens))} of KV cache."
    )
    return f"{sentence} {_overflow(largest, spec)}." if largest.overflow_turn else sentence


def chat_finding(chat: Chat) -> str:
    change = "less" if chat.saving >= 0 else "more"
    return (
        f"Over {chat.turns:,} turn{'s' * (chat.turns != 1)}, full history sends "
        f"{chat.input_tokens:,} input tokens. A warm cache bills them as "
        f"{chat.cached_equivalent_tokens:,.1f}, or {abs(chat.saving):.0%} {change}."
    )


def assumptions(scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing) -> dict[str, str]:
    """What the bills rest on, under a heading each."""
    rules = pricing.tariff.rules
    steps = f" in steps of {rules.cache_step}" if rules.cache_step > 1 else ""
    gaps = f"The turns' own times, or {duration(ASSUMED_GAP)} a request where there are none."
    counted = f"Counted with {spec.tokenizer}" if spec.tokenizer else "Estimated"
    system = "" if pricing.system is None else f" The system prompt is {pricing.system:,}."
    return {
        "Prices": _prices(pricing),
        "Cache": f"Holds prefixes from {rules.min_cacheable:,} tokens{steps}, "
        f"for {duration(rules.ttl)} after each use. Each conversation starts cold.",
        "Gaps": gaps if pricing.gap is None else f"{duration(pricing.gap)} between requests.",
        "Agents": _agents(scenarios, pricing.agents),
        "Tokens": f"{counted}, with a budget of {spec.budget:,} for each context.{system}",
        "Upkeep": _upkeep(spec, pricing),
    }


def bill_rows(bills: Sequence[Bill], spec: Spec) -> list[dict[str, str]]:
    """A row for each memory that has figures. Dollars are for one conversation, on average."""
    rows = [
        {
            "Memory": label(bill.memory, spec),
            "Uncached": dollars(bill.uncached_usd / bill.conversations),
            "Cached": dollars(bill.cached_usd / bill.conversations),
            "Cache hits": f"{bill.read_share:.0%}",
            "Cheapest with": CACHING[bill.caching],
            "A month": dollars(bill.monthly_usd),
            "Break-even": _break_even(bill),
            "A right answer": _right_answer_cost(bill),
        }
        for bill in bills
        if not bill.error
    ]
    if all(bill.right_answers is None for bill in bills):
        for row in rows:
            del row["A right answer"]
    return rows


def bill_figures(bill: Bill) -> dict[str, object]:
    """For JSON and CSV. Dollars are for all the conversations together unless the name says not."""
    figures = {
        "uncached_usd": bill.uncached_usd,
        "cached_usd": bill.cached_usd,
        "cache_read_share": bill.read_share,
        "best_usd": bill.usd,
        "best_caching": bill.caching,
        "conversation_usd": bill.conversation_usd,
        "monthly_usd": bill.monthly_usd,
        "right_answer_usd": bill.right_answer_usd,
        "usd_by_kind": dict(bill.usd_by_kind),
        "tokens_by_kind": dict(bill.tokens_by_kind),
        "requests": bill.requests,
        "break_even_turn": bill.break_even_turn,
        "peak_prompt_tokens": bill.peak_prompt,
        "overflow_turn": bill.overflow_turn,
    }
    known = dict.fromkeys(figures) if bill.error else figures
    return {"memory": bill.memory, **known, "error": bill.error}


def _right_answer_cost(bill: Bill) -> str:
    if bill.right_answer_usd is None:
        return "–" if bill.right_answers is None else "none right"
    return f"{dollars(bill.right_answer_usd)} ({bill.right_answers:,} right)"


def bill_warnings(bills: Sequence[Bill], spec: Spec) -> list[str]:
    failed = (f"{label(b.memory, spec)} has no bill. {b.error}" for b in bills if b.error)
    too_long = (
        f"{_overflow(bill, spec)}. It is billed as if it fitted, and not ranked."
        for bill in bills
        if bill.overflow_turn
    )
    return [*failed, *too_long]


def _cached(bill: Bill) -> str:
    return ", which caching would not lower" if bill.caching == "off" else " with caching"


def _overflow(bill: Bill, spec: Spec) -> str:
    return f"{label(bill.memory, spec)} outgrows the context limit at turn {bill.overflow_turn:,}"


def _break_even(bill: Bill) -> str:
    if bill.memory == BASELINE:
        return "–"
    return f"turn {bill.break_even_turn:,}" if bill.break_even_turn else "not reached"


def _prices(pricing: Pricing) -> str:
    tariff = pricing.tariff
    tiers = "; ".join(
        (f"above {tier.above:,} tokens, " if tier.above else "")
        + f"{_price(tier.input)} input, {_price(tier.read)} read, {_price(tier.write)} write, "
        + (f"{_price(tier.output)} output" if tier.output else "output not billed")
        for tier in tariff.tiers
    )
    storage = tariff.rules.storage_price
    stored = f"; {_price(storage)} an hour stored" if storage else ""
    origin = f"{tariff.model}, {tariff.source}" if tariff.model else tariff.source.capitalize()
    return f"{origin}. A million tokens: {tiers}{stored}."


def _agents(scenarios: Sequence[Scenario], chosen: Sequence[str]) -> str:
    casts = [cast_of(scenario, chosen) for scenario in scenarios]
    if len(set(casts)) == 1:
        names = shorten(", ".join(casts[0].agents), 80)
        return f"{names}: {casts[0].rule}." if names else f"{casts[0].rule.capitalize()}."
    rules = Counter(cast.rule for cast in casts)
    counted = (f"{rule} (in {count:,} of {len(casts):,})" for rule, count in rules.items())
    return f"{'; '.join(counted).capitalize()}."


def _price(usd: float) -> str:
    """A listed price, with all its digits."""
    return f"${usd:.2f}" if math.isclose(usd, round(usd, 2)) else f"${usd:g}"


def _upkeep(spec: Spec, pricing: Pricing) -> str:
    prices = "{} input and {} output".format(*map(_price, pricing.upkeep_prices(pricing.tariff)))
    if set(spec.model_roles) - {"reader"}:
        return f"What the model spent on writing memory, at {prices}."
    if pricing.upkeep:
        return f"Estimated for a model that extracts, summarises and reflects, at {prices}."
    return "None: rules do the extraction, summaries and reflection."
