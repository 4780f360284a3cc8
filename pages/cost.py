"""What each memory would cost on the selected conversations, and a calculator beside it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from memdash.bench.run import Run, Spec
from memdash.cost.bills import Bill, winners
from memdash.cost.kv_cache import ModelShape
from memdash.cost.pricing import Pricing
from memdash.cost.requests import context_sizes
from memdash.report.cost import charts as cost_charts
from memdash.report.cost import text as cost_text
from memdash.ui import calculator, frame, state, widgets
from memdash.ui.pricing import billed_spec, controls, current_bills, current_pricing, request_logs

MOST_REPLAYED_TURNS = 50_000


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
        "One conversation",
        "Cache hits are the share of input that is read from the cache when whole prompts are "
        "cached. The cost of a right answer is the whole bill, divided by the right answers.",
    )
    st.dataframe(cost_text.bill_rows(bills, spec), hide_index=True)


def show_winners(run: Run, spec: Spec, pricing: Pricing) -> None:
    widgets.section(
        "Who is cheapest, by length and gap",
        "The bill if every conversation ended at that turn, with requests that far apart. "
        "Percentages compare it with full history, cached where that pays.",
    )
    sentence, choice = st.columns([3, 1], vertical_alignment="center")
    turns = sum(len(scenario.entries) for scenario in run.scenarios)
    times = choice.segmented_control(
        "Play each conversation",
        [times for times in (1, 3, 10) if times == 1 or times * turns <= MOST_REPLAYED_TURNS],
        default=1,
        required=True,
        format_func="{}×".format,
        key="repeat",
        help="Repeats it end to end, to show a longer one.",
    )
    # What a real model spent and replied is known for one playing only.
    played = spec if times == 1 else replace(spec, model=None, model_roles=())
    logs = request_logs(run.scenarios, played, pricing, times)
    won = winners(logs, pricing, run if times == 1 else None)
    sentence.markdown(widgets.escape(cost_text.winner_finding(won, spec)))
    widgets.chart(cost_charts.winner_map(won, spec), "winner_map")


def show_window(bills: tuple[Bill, ...], spec: Spec, pricing: Pricing) -> None:
    widgets.section(
        "Caching frees no room",
        "The KV cache is the accelerator memory that a prompt takes while the model works on it: "
        "2 × layers × KV heads × head size × bytes, for each token.",
    )
    sentence = st.container()
    chart, form = st.columns([3, 1])
    with chart:
        widgets.chart(cost_charts.window_use(bills, spec, pricing.tariff.context_limit), "window")
    usual = ModelShape()
    with form:
        st.caption("Model shape (at first, Llama 3 8B)")
        left, right = st.columns(2, gap="xsmall")
        shape = ModelShape(
            left.number_input("Layers", 1, 10_000, usual.layers, key="kv_layers"),
            right.number_input("KV heads", 1, 10_000, usual.kv_heads, key="kv_heads"),
            left.number_input("Head size", 1, 10_000, usual.head_size, key="kv_head_size"),
            right.number_input("Bytes", 0.25, 8.0, float(usual.value_bytes), 0.5, "%g", "kv_bytes"),
        )
        st.caption(f"{shape.kv_bytes(1):,.0f} bytes a token")
    sentence.markdown(widgets.escape(cost_text.window_finding(bills, pricing, shape, spec)))


def show_replay(run: Run, spec: Spec) -> None:
    top = st.container()
    pricing = controls(run.scenarios)
    with top:
        bills = current_bills(run)
        widgets.finding(
            cost_text.bill_finding(bills, spec),
            cost_text.bill_detail(run.scenarios, bills, spec, pricing),
        )
    for warning in cost_text.bill_warnings(bills, spec):
        st.warning(widgets.escape(warning))
    if any(bill.requests for bill in bills):
        show_bills(bills, spec)
        show_winners(run, spec, pricing)
        show_window(bills, spec, pricing)
    widgets.section("What this assumes")
    assumed = cost_text.assumptions(run.scenarios, spec, pricing)
    st.markdown(
        "\n".join(f"- **{name}.** {widgets.escape(text)}" for name, text in assumed.items())
    )
    widgets.download_csv(
        pd.json_normalize([cost_text.bill_figures(bill) for bill in bills]), "memdash-cost.csv"
    )


run = state.current_run()
spec = billed_spec(run)
replay_tab, calculator_tab = st.tabs(
    ["Your conversations", "Calculator"], key="view", bind="query-params"
)
with replay_tab, frame.errors_as_messages():
    show_replay(run, spec)
with calculator_tab:
    calculator.draw(context_sizes(request_logs(run.scenarios, spec, current_pricing())), spec)
