"""Bills in words and rows, the same for the page, the command line and the memo."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from memdash.conversation.model import Scenario
from memdash.cost.bills import Bill, Winner, ranking
from memdash.cost.cache import CACHING
from memdash.cost.charges import KINDS
from memdash.cost.formula import Chat
from memdash.cost.kv_cache import ModelShape
from memdash.cost.pricing import Pricing
from memdash.cost.rules import duration
from memdash.cost.senders import BASELINE
from memdash.cost.tariff import Tariff
from memdash.english.counts import counted
from memdash.replay.spec import Spec
from memdash.report.style import label, shorten

LEVEL = 0.02  # bills this close are called about the same


def dollars(usd: float) -> str:
    """Three significant figures, and never an exponent."""
    if usd <= 0:
        return "$0"
    places = 0 if usd >= 100 else 2 if usd >= 1 else min(2 - math.floor(math.log10(usd)), 8)
    return f"${usd:,.{places}f}"


def byte_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def price(usd: float) -> str:
    """A listed price, with all its digits."""
    return f"${usd:.2f}" if math.isclose(usd, round(usd, 2)) else f"${usd:g}"


def model_list(tariffs: Iterable[Tariff]) -> str:
    return ", ".join(dict.fromkeys(tariff.model for tariff in tariffs if tariff.model))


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
    count = len(scenarios)
    subject = f'"{shorten(scenarios[0].name, 40)}"' if count == 1 else f"{count:,} conversations"
    requests = max(bill.requests for bill in bills)
    detail = (
        f"From {subject}, replayed as {counted(requests, 'request')} a memory, "
        f"at {_whose_prices(bills)} and {pricing.volume:,} conversations a month."
    )
    history = next((bill for bill in bills if bill.memory == BASELINE), None)
    if history and history.requests and history.caching == "off":
        detail += (
            f" Caching does not pay for full history here: {history.read_share:.0%} of its "
            "input would hit, as the requests are short or far apart."
        )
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


def window_finding(bills: Sequence[Bill], shape: ModelShape, spec: Spec) -> str:
    largest = max(bills, key=lambda bill: bill.peak_prompt)
    tokens, limit = largest.peak_prompt, largest.tariffs[0].context_limit
    share = f"{tokens / limit:.1%} of the {limit:,}-token limit and " if limit else ""
    sentence = (
        f"Cached or not, {label(largest.memory, spec)} reaches {tokens:,} tokens a request: "
        f"{share}{byte_size(shape.kv_bytes(tokens))} of KV cache."
    )
    return f"{sentence} {_overflow(largest, spec)}." if largest.overflow_turn else sentence


def chat_detail(chat: Chat, input_price: float, output_price: float) -> str:
    uncached, cached = (
        dollars(chat.usd(tokens, input_price, output_price))
        for tokens in (chat.input_tokens, chat.cached_equivalent_tokens)
    )
    return (
        "A model's API remembers nothing, so each request carries the whole conversation again. "
        f"A cache charges {chat.read_multiplier:g}× for the start that it has already seen. With "
        f"the replies, this conversation costs {uncached} without one and {cached} with one."
    )


def chat_finding(chat: Chat) -> str:
    change = "less" if chat.saving >= 0 else "more"
    billed = f"{chat.cached_equivalent_tokens:,.1f}".removesuffix(".0")
    return (
        f"Re-sending the history for {counted(chat.turns, 'turn')} takes "
        f"{chat.input_tokens:,} input tokens. A prefix cache bills them as {billed}: "
        f"{abs(chat.saving):.0%} {change}."
    )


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


def token_rows(bills: Sequence[Bill], spec: Spec) -> list[dict[str, str]]:
    """The tokens behind each bill and their cost, for all the conversations together."""
    billed = [bill for bill in bills if bill.requests]
    kinds = [kind for kind in KINDS if any(bill.tokens_by_kind.get(kind) for bill in billed)]
    return [
        {"Memory": label(bill.memory, spec), "Requests": f"{bill.requests:,}"}
        | {KINDS[kind]: f"{bill.tokens_by_kind[kind]:,}" for kind in kinds}
        | {"Cost": dollars(bill.usd), "A month": dollars(bill.monthly_usd)}
        for bill in billed
    ]


def bill_sheet(bills: Sequence[Bill], spec: Spec) -> list[dict[str, object]]:
    """For a CSV file: each bill's figures, and its prices if one tariff covers it."""
    rows = [bill_figures(bill) | {"budget": spec.budget} for bill in bills]
    for row, bill in zip(rows, bills, strict=True):
        if len(bill.tariffs) == 1:
            tariff = bill.tariffs[0]
            row |= {"price_date": tariff.day, "ttl": tariff.rules.ttl}
            for tier in tariff.tiers:
                rates = {name: usd for name, usd in asdict(tier).items() if name != "above"}
                row["usd_per_million" + (f"_above_{tier.above}" if tier.above else "")] = rates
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
        "conversations": bill.conversations,
        "volume": bill.volume,
        "model": model_list(bill.tariffs) or None,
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
    unsold = dict.fromkeys(
        f"A cache lifetime of {duration(rules.ttl)} is not sold for {tariff.model}, only "
        f"{' and '.join(map(duration, rules.lifetimes))}. It is billed at the price of the next "
        "longer one."
        for bill in bills
        for tariff in bill.tariffs
        if (rules := tariff.rules).ttl and rules.lifetimes and rules.ttl not in rules.lifetimes
    )
    return [*failed, *too_long, *unsold]


def _whose_prices(bills: Sequence[Bill]) -> str:
    models = model_list(tariff for bill in bills for tariff in bill.tariffs)
    return f"the prices of {models}" if models else "your prices"


def _cached(bill: Bill) -> str:
    return " uncached" if bill.caching == "off" else " with caching"


def _overflow(bill: Bill, spec: Spec) -> str:
    return f"{label(bill.memory, spec)} outgrows the context limit at turn {bill.overflow_turn:,}"


def _break_even(bill: Bill) -> str:
    if bill.memory == BASELINE:
        return "–"
    return f"turn {bill.break_even_turn:,}" if bill.break_even_turn else "not reached"
