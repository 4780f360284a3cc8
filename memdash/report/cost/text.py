"""Bills in words and rows, the same for the page, the command line and the memo."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from memdash.conversation.model import Scenario
from memdash.cost.bills import Bill, Item, ranking
from memdash.cost.cache import CACHING
from memdash.cost.charges import KINDS
from memdash.cost.formula import Chat
from memdash.cost.kv_cache import ModelShape
from memdash.cost.rules import duration
from memdash.cost.senders import BASELINE
from memdash.cost.tariff import Tariff
from memdash.english.counts import counted
from memdash.replay.spec import Spec
from memdash.report.style import few, label, shorten
from memdash.report.tables import without_empty_columns

LEVEL = 0.02  # bills this close are called about the same
_UNITS = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"), (1, ""))


def dollars(usd: float) -> str:
    """Three significant figures, and never an exponent."""
    if usd <= 0:
        return "$0"
    places = 0 if usd >= 100 else 2 if usd >= 1 else min(2 - math.floor(math.log10(usd)), 8)
    return f"${usd:,.{places}f}"


def amount(value: float, priced: bool) -> str:
    """Dollars or, for a model with no price, the plain input tokens that would cost as much."""
    if priced:
        return dollars(value)
    size, letter = next(each for each in _UNITS if value >= each[0] or each[0] == 1)
    return f"{value / size:,.{1 if letter else 0}f}{letter} tokens"


def unit(priced: bool) -> str:
    return "USD" if priced else "Input tokens"


def uncached_month(bill: Bill) -> float:
    return bill.uncached_usd / bill.sessions * bill.volume


def month_basis(bills: Sequence[Bill]) -> str:
    """The volume and the models that a month's figure stands for."""
    names = [*dict.fromkeys(_short(each) for bill in bills for each in bill.tariffs if each.model)]
    sessions = counted(bills[0].volume, "session")
    return f"{sessions} a month " + (
        f"on {few(names, 'other models as logged')}" if names else "at your prices"
    )


def price(usd: float) -> str:
    """A listed price, with all its digits."""
    return f"${usd:.2f}" if math.isclose(usd, round(usd, 2)) else f"${usd:g}"


def model_list(tariffs: Iterable[Tariff]) -> str:
    return ", ".join(dict.fromkeys(tariff.model for tariff in tariffs if tariff.model))


def bill_finding(bills: Sequence[Bill], spec: Spec, logged: Bill | None = None) -> str:
    """The cheapest memory, against the bill as `logged` or else against full history's."""
    if not any(bill.requests for bill in bills):
        return "Nothing is billed: no turn is answered by an agent, or every memory failed."
    ranked = ranking(bills)
    if not ranked:
        return "No memory can be ranked: each is a ceiling, or outgrows the context limit."
    best = ranked[0]
    level = [label(bill.memory, spec) for bill in ranked if bill.usd <= best.usd * (1 + LEVEL)]
    dearer = ranked[len(level) :]
    cost = f"{amount(best.usd, best.priced)} on these conversations"
    names = few(level)
    rivals = [logged, *(bill for bill in dearer if bill.memory == BASELINE), *dearer]
    if not (rival := next((bill for bill in rivals if bill and bill.usd), None)):
        return f"{names} {'costs' if len(level) == 1 else 'cost about the same:'} {cost}."
    saving = 1 - best.usd / rival.usd
    name = "as logged" if rival is logged else label(rival.memory, spec)
    return (
        f"{names} {'is cheapest at' if len(level) == 1 else 'are cheapest at about'} {cost}, "
        f"{abs(saving):.0%} {'less' if saving >= 0 else 'more'} than {name} "
        f"({amount(rival.usd, rival.priced)}, {CACHING[rival.caching]})."
    )


def bill_detail(scenarios: Sequence[Scenario], bills: Sequence[Bill], spec: Spec) -> str:
    count = len(scenarios)
    subject = f'"{shorten(scenarios[0].name, 40)}"' if count == 1 else f"{count:,} conversations"
    requests = max(bill.requests for bill in bills)
    detail = f"From {subject}, replayed as {counted(requests, 'request')} a memory"
    detail += f", with a budget of {spec.budget:,} tokens."
    if ranked := ranking(bills):
        month = amount(ranked[0].monthly_usd, ranked[0].priced)
        detail = f"That is {month} for {month_basis(bills)}. {detail}"
    return f"{detail} The ranking ignores accuracy."


def window_finding(bills: Sequence[Bill], shape: ModelShape, spec: Spec) -> str:
    largest = max(bills, key=lambda bill: bill.peak_prompt)
    tokens, limit = largest.peak_prompt, largest.tariffs[0].context_limit
    share = f"{tokens / limit:.1%} of the {limit:,}-token limit and " if limit else ""
    return (
        f"Cached or not, {label(largest.memory, spec)} reaches {tokens:,} tokens a request: "
        f"{share}{shape.kv_bytes(tokens) / 1e9:,.2f} GB of KV cache."
        + " It outgrows the context limit."
        * bool(largest.overflow_turn)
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
    """A row for each memory that has figures. Dollars are for one session, on average."""
    rows = [
        {
            "Memory": label(bill.memory, spec),
            "Uncached": amount(bill.uncached_usd / bill.sessions, bill.priced),
            "Cached": amount(bill.cached_usd / bill.sessions, bill.priced),
            "Cache hits": f"{bill.read_share:.0%}",
            "Cheapest with": CACHING[bill.caching],
            "A month": amount(bill.monthly_usd, bill.priced),
            "Break-even": _break_even(bill),
            "A right answer": _right_answer_cost(bill),
        }
        for bill in bills
        if not bill.error
    ]
    return without_empty_columns(rows)


def token_rows(bills: Sequence[Bill], spec: Spec) -> list[dict[str, str]]:
    """Each bill as tokens × the price of a million, with a row for each model and price tier."""
    kinds = [kind for kind in KINDS if any(i.kind == kind for bill in bills for i in bill.items)]
    rows = []
    for bill in bills:
        groups: dict[str, list[Item]] = {}
        for item in bill.items:
            tier = f" above {item.above:,} tokens" if item.above else ""
            whose = item.model or ("Upkeep" if item.kind == "upkeep" else "Yours")
            if len({each.ttl for each in bill.items if each.model == item.model}) > 1 and item.ttl:
                whose += f", cached for {duration(item.ttl)}"
            groups.setdefault(whose + tier, []).append(item)
        totals = {whose: sum(item.usd for item in items) for whose, items in groups.items()}
        for whose, usd in (totals | ({"All": bill.usd} if len(groups) > 1 else {})).items():
            items = groups.get(whose, [])
            rows.append(
                {"Memory": label(bill.memory, spec), "Prices": whose}
                | {KINDS[kind]: _products(items, kind, bill.priced) for kind in kinds}
                | {"Cost": amount(usd, bill.priced)}
            )
    return rows


def tokens_explained(bill: Bill) -> str:
    """How to get from `token_rows` to a month."""
    rate = "the price of a million" if bill.priced else "their weight beside plain input"
    stored = " Storage is in token-hours." * any(item.kind == "storage" for item in bill.items)
    month = f"{bill.volume:,} ÷ {counted(bill.sessions, 'session')}"
    return f"Each cell is tokens × {rate}.{stored} A month is the cost × {month}."


def _products(items: Sequence[Item], kind: str, priced: bool) -> str:
    rate = price if priced else lambda weight: f"{weight / 1e6:g}"
    products = (f"{item.tokens:,} × {rate(item.price)}" for item in items if item.kind == kind)
    return " + ".join(products) or "–"


def bill_sheet(bills: Sequence[Bill], spec: Spec) -> list[dict[str, object]]:
    """For a CSV file: each bill's figures, and its prices if one tariff covers it."""
    rows = [bill_figures(bill) | {"budget": spec.budget} for bill in bills]
    for row, bill in zip(rows, bills, strict=True):
        if len(bill.tariffs) == 1 and bill.priced:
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
        "sessions": bill.sessions,
        "volume": bill.volume,
        "model": model_list(bill.tariffs) or None,
        "break_even_turn": bill.break_even_turn,
        "peak_prompt_tokens": bill.peak_prompt,
        "overflow_turn": bill.overflow_turn,
    }
    if not bill.priced:
        figures |= {name: None for name in figures if "usd" in name}
    known = dict.fromkeys(figures) if bill.error else figures
    return {"memory": bill.memory, **known, "error": bill.error}


def _right_answer_cost(bill: Bill) -> str:
    if bill.right_answer_usd is None:
        return "–" if bill.right_answers is None else "none right"
    return f"{amount(bill.right_answer_usd, bill.priced)} ({bill.right_answers:,} right)"


def bill_warnings(bills: Sequence[Bill], spec: Spec) -> list[str]:
    failed = (f"{label(b.memory, spec)} has no bill. {b.error}" for b in bills if b.error)
    too_long = (
        f"{label(bill.memory, spec)} outgrows the context limit at turn {bill.overflow_turn:,}. "
        "It is billed as if it fitted, and not ranked."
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


def _short(tariff: Tariff) -> str:
    """A listed model's name without its provider."""
    name = tariff.model or ""
    return shorten(name.partition(":")[2] if tariff.day else name, 50)


def _break_even(bill: Bill) -> str:
    if bill.memory == BASELINE:
        return "–"
    return f"turn {bill.break_even_turn:,}" if bill.break_even_turn else "not reached"
