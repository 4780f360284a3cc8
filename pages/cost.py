"""Where a log's money went, each memory's bill, and why re-sent history costs what it does."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from memdash.cost.bills import Bill, price_requests, winners
from memdash.cost.kv_cache import ModelShape
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import Reconciliation, logged_bill, reconcile
from memdash.replay.spec import Spec
from memdash.report.cost import charts as cost_charts
from memdash.report.cost import recorded
from memdash.report.cost import text as cost_text
from memdash.report.cost.assumptions import assumptions, prices_in_words
from memdash.scoring.run import Run
from memdash.ui import calculator, frame, spend, state, widgets
from memdash.ui.pricing import billed_spec, controls, current_pricing, request_logs

MOST_REPLAYED_TURNS = 50_000
VALUE_BYTES = (0.25, 0.5, 1, 2, 4)
REPEAT = state.Kept("repeat", int, 1, "page")


def show_bills(bills: tuple[Bill, ...], spec: Spec) -> None:
    month, running = st.columns(2)
    with month:
        widgets.section(
            "A month, by kind of token",
            "Each memory is cached in the way that costs it least. Upkeep is what a model spends "
            "on extraction, summaries and reflection.",
        )
        widgets.chart(cost_charts.monthly_bills(bills, spec), "monthly_bills")
    with running:
        widgets.section(
            "Cost so far",
            "The average over the conversations. A ring marks the break-even: the turn from "
            "which a memory stays cheaper than cached history.",
        )
        widgets.chart(cost_charts.cost_so_far(bills, spec), "cost_so_far")
    widgets.section(
        "One session",
        "Cache hits are the share of input that is read from the cache when whole prompts are "
        "cached. The cost of a right answer is the whole bill, divided by the right answers.",
    )
    widgets.table(cost_text.bill_rows(bills, spec))


def show_tokens(bills: tuple[Bill, ...], spec: Spec) -> None:
    billed = next(bill for bill in bills if bill.requests)
    widgets.section(
        "Check the bill by hand",
        "The tokens of all the selected conversations, with each memory's cheapest caching.",
    )
    widgets.table(cost_text.token_rows(bills, spec))
    prices = " ".join(dict.fromkeys(map(prices_in_words, billed.tariffs)))
    st.caption(widgets.escape(f"{cost_text.tokens_explained(billed)} {prices}"))
    widgets.download_csv(pd.json_normalize(cost_text.bill_sheet(bills, spec)), "memdash-cost.csv")


def show_recorded(checked: Reconciliation) -> None:
    with st.container(border=True):
        st.markdown(f"**{widgets.escape(recorded.recorded_finding(checked))}**")
        st.caption(widgets.escape(recorded.recorded_detail(checked)))
        for warning in recorded.recorded_warnings(checked):
            st.warning(widgets.escape(warning))


def show_winners(run: Run, spec: Spec, pricing: Pricing) -> None:
    widgets.section(
        "Who is cheapest, by length and gap",
        "The bill if every conversation ended at that turn, with requests that far apart. "
        "Percentages compare it with full history, cached where that pays.",
    )
    sentence, choice = st.columns([3, 1], vertical_alignment="center")
    turns = sum(len(scenario.entries) for scenario in run.scenarios)
    offered = [times for times in (1, 3, 10) if times == 1 or times * turns <= MOST_REPLAYED_TURNS]
    times = choice.segmented_control(
        "Play each conversation",
        offered,
        default=1,
        required=True,
        format_func="{}×".format,
        help="Repeats it end to end, to show a longer one.",
        **REPEAT.widget(offered),
    )
    # What a real model spent and replied is known for one playing only.
    played = spec if times == 1 else replace(spec, model=None, model_roles=())
    logs = request_logs(run.scenarios, played, pricing, times)
    won = winners(logs, pricing, run if times == 1 else None)
    sentence.markdown(widgets.escape(cost_text.winner_finding(won, spec)))
    widgets.chart(cost_charts.winner_map(won, spec), "winner_map")


def show_window(bills: tuple[Bill, ...], spec: Spec) -> None:
    widgets.section(
        "Caching frees no room",
        "The KV cache is the accelerator memory that a prompt takes while the model works on it: "
        "2 × layers × KV heads × head size × bytes, for each token.",
    )
    sentence = st.container()
    chart, form = st.columns([3, 1])
    with chart:
        limit = next(bill for bill in bills if bill.requests).tariffs[0].context_limit
        widgets.chart(cost_charts.window_use(bills, spec, limit), "window")
    usual = ModelShape()
    value_bytes = state.Kept("kv_bytes", int | float, usual.value_bytes, "page")

    def shown(name: str, size: int) -> dict[str, Any]:
        return state.Kept(name, int, size, "page").widget(range(1, 10_001))

    with form:
        st.caption("Model shape (at first, Llama 3 8B)")
        left, right = st.columns(2, gap="xsmall")
        shape = ModelShape(
            left.number_input("Layers", 1, 10_000, **shown("kv_layers", usual.layers)),
            right.number_input("KV heads", 1, 10_000, **shown("kv_heads", usual.kv_heads)),
            left.number_input("Head size", 1, 10_000, **shown("kv_head_size", usual.head_size)),
            right.selectbox("Bytes", VALUE_BYTES, **value_bytes.widget(VALUE_BYTES)),
        )
        st.caption(f"{shape.kv_bytes(1):,.0f} bytes a token")
    sentence.markdown(widgets.escape(cost_text.window_finding(bills, shape, spec)))


def show_replay(run: Run, spec: Spec) -> None:
    top = st.container()
    pricing = controls(run.scenarios)
    with top:
        logs = request_logs(run.scenarios, spec, pricing)
        bills = price_requests(logs, pricing, spec.memories, run)
        widgets.finding(
            cost_text.bill_finding(bills, spec, logged_bill(logs, pricing)),
            cost_text.bill_detail(run.scenarios, bills, spec),
        )
    if checked := reconcile(logs, pricing):
        show_recorded(checked)
    warnings = recorded.unlisted_warnings(run.scenarios, pricing)
    for warning in warnings + cost_text.bill_warnings(bills, spec):
        st.warning(widgets.escape(warning))
    if any(bill.requests for bill in bills):
        show_bills(bills, spec)
        show_tokens(bills, spec)
        show_winners(run, spec, pricing)
        show_window(bills, spec)
    widgets.section("What this assumes")
    assumed = assumptions(run.scenarios, spec, pricing)
    st.markdown(
        "\n".join(f"- **{name}.** {widgets.escape(text)}" for name, text in assumed.items())
    )


selected = state.selected_scenarios()
has_usage = any(turn.usage for scenario in selected for turn in scenario.turns)
with frame.errors_as_messages():
    if has_usage:
        st.caption("First the bill as logged. [Each memory's bill is below.](#bills)")
        spend.draw(selected, state.current_spec(), current_pricing())
    else:
        st.caption("First an example chat. [Your conversations' bill is below.](#bills)")
        calculator.draw(selected)
st.html('<hr id="bills"><p class="md-part">Each memory on your conversations</p>')
with frame.errors_as_messages():
    run = state.current_run()
    if run.spec.protocol == "article":
        st.info(
            "The article's protocol makes no requests to bill. These bills follow the fair one, "
            f"with a budget of {run.spec.budget:,} tokens."
        )
    show_replay(run, billed_spec(run))
if has_usage:
    st.html('<hr><p class="md-part">Why it costs that much: an example chat</p>')
    with frame.errors_as_messages():
        calculator.draw(selected)
