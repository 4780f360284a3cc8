"""What `memdash cost` works out and prints. Apart from its flags, so that start-up stays quick."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from memdash.cli import output
from memdash.cli.engine import working
from memdash.conversation.exchanges import cast_of
from memdash.conversation.model import Scenario
from memdash.cost.bills import Bill, price_requests, winners
from memdash.cost.formula import Chat
from memdash.cost.kv_cache import ModelShape
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import logged_bill, reconcile
from memdash.cost.spend import Spend, spend_of
from memdash.replay.spec import Spec
from memdash.report.cost import spend as spend_text
from memdash.report.cost import text as cost_text
from memdash.report.cost.assumptions import assumptions
from memdash.report.cost.recorded import (
    recorded_detail,
    recorded_figures,
    recorded_finding,
    recorded_warnings,
    unlisted_warnings,
)
from memdash.report.cost.text import dollars
from memdash.sweep.compare import request_logs
from memdash.sweep.plan import with_tests


def print_chat(sizes: Mapping[str, Any], pricing: Pricing, as_json: bool) -> None:
    rates = pricing.tariff.tiers[0]
    given = {
        "read_multiplier": pricing.read_multiplier,
        "write_multiplier": pricing.write_multiplier,
    }
    if pricing.model and rates.input:
        given["read_multiplier"] = rates.read / rates.input
        given["write_multiplier"] = rates.write / rates.input
    chat = Chat(**{name: value for name, value in {**sizes, **given}.items() if value is not None})
    uncached = chat.usd(chat.input_tokens, rates.input, rates.output)
    cached = chat.usd(chat.cached_equivalent_tokens, rates.input, rates.output)
    if as_json:
        output.print_json(
            {
                "input_tokens": chat.input_tokens,
                "processed_tokens": chat.processed_tokens,
                "cached_equivalent_tokens": chat.cached_equivalent_tokens,
                "uncached_usd": uncached,
                "cached_usd": cached,
            }
        )
        return
    output.print_text(f"{cost_text.chat_finding(chat)}\n")
    processed = f"{chat.processed_tokens:,}"
    output.print_table(
        ("Full history", "Input billed as", "Tokens processed", "Cost"),
        [
            ("No cache", f"{chat.input_tokens:,.1f}", processed, dollars(uncached)),
            ("Warm cache", f"{chat.cached_equivalent_tokens:,.1f}", processed, dollars(cached)),
        ],
    )
    output.print_text(
        f"Tokens: system {chat.system:,}, user {chat.user:,}, assistant {chat.assistant:,}. "
        f"A million cost ${rates.input:g} in and ${rates.output:g} out; a cache read costs "
        f"{chat.read_multiplier:g}× and a write {chat.write_multiplier:g}×."
    )


def print_replay(
    scenarios: Sequence[Scenario],
    spec: Spec,
    pricing: Pricing,
    shape: ModelShape,
    score: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    tariff = pricing.for_conversations(scenarios).tariff  # before the slow work, as it may fail
    has_usage = any(turn.usage for scenario in scenarios for turn in scenario.turns)
    spend = spend_of(with_tests(scenarios, spec), pricing) if has_usage else None
    if spend and not as_json:
        _print_spend(spend)
    with working("Replaying the requests") as report:
        logs = request_logs(scenarios, spec, pricing, report, jobs)
        run = None
        if score:
            from memdash.sweep.compare import run_benchmark

            run = run_benchmark(scenarios, spec, report, jobs=jobs or 1)
    bills = price_requests(logs, pricing, spec.memories, run)
    checked = reconcile(logs, pricing)
    warnings = cost_text.bill_warnings(bills, spec) + unlisted_warnings(scenarios, pricing)
    for warning in warnings + (recorded_warnings(checked) if checked else []):
        output.note(f"Warning: {warning}")

    if as_json:
        output.print_json(
            {
                "rows": [
                    cost_text.bill_figures(bill) | {"kv_bytes": shape.kv_bytes(bill.peak_prompt)}
                    for bill in bills
                ],
                "winners": [asdict(winner) for winner in winners(logs, pricing)],
                "agents": {each.name: cast_of(each, pricing.agents).agents for each in scenarios},
                "tariff": asdict(tariff) | {"day": tariff.day and tariff.day.isoformat()},
            }
            | ({"recorded": recorded_figures(checked)} if checked else {})
            | ({"spend": spend_text.spend_figures(spend)} if spend else {})
        )
        return
    output.print_text(cost_text.bill_finding(bills, spec, logged_bill(logs, pricing)))
    output.print_text(f"{cost_text.bill_detail(scenarios, bills, spec)}\n")
    if checked:
        output.print_text(f"{recorded_finding(checked)} {recorded_detail(checked)}\n")
    if billed := [bill for bill in bills if bill.requests]:
        _print_bills(billed, spec)
        output.print_text(cost_text.window_finding(billed, shape, spec))
    for heading, text in assumptions(scenarios, spec, pricing).items():
        output.print_text(f"{heading}: {text}")


def _print_spend(spend: Spend) -> None:
    output.print_text(f"{spend_text.spend_finding(spend)} {spend_text.need_finding(spend)}\n")
    for by in spend_text.SPLITS:
        output.print_rows(spend_text.split_rows(spend, by))
    for title, _, rows in spend_text.costliest(spend):
        output.print_rows(rows, title)


def _print_bills(bills: Sequence[Bill], spec: Spec) -> None:
    title = f"One session, and {cost_text.month_basis(bills)}"
    output.print_rows(cost_text.bill_rows(bills, spec), title)
    output.print_rows(cost_text.token_rows(bills, spec), "Tokens, for all the conversations")
    output.print_text(f"{cost_text.tokens_explained(bills[0])}\n")
