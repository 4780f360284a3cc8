"""Where a log's money went, and each memory's bill."""

import pandas as pd
import streamlit as st

from memdash.cost.bills import Bill, price_requests
from memdash.cost.kv_cache import ModelShape
from memdash.cost.recorded import Reconciliation, logged_bill, reconcile
from memdash.replay.spec import Spec
from memdash.report.cost import charts as cost_charts
from memdash.report.cost import recorded
from memdash.report.cost import text as cost_text
from memdash.report.cost.assumptions import assumptions
from memdash.scoring.run import Run
from memdash.ui import frame, spend, state, widgets
from memdash.ui.pricing import billed_spec, controls, current_pricing, request_logs


def show_bills(bills: tuple[Bill, ...], spec: Spec) -> None:
    widgets.chart(cost_charts.monthly_bills(bills, spec), "monthly_bills")
    widgets.section(
        "One session",
        "Cache hits are the share of input that is read from the cache when whole prompts are "
        "cached. From the break-even on, a memory stays cheaper than cached history. The cost of a "
        "right answer is the whole bill, divided by the right answers.",
    )
    widgets.table(cost_text.bill_rows(bills, spec))
    widgets.download_csv(pd.json_normalize(cost_text.bill_sheet(bills, spec)), "memdash-cost.csv")


def show_tokens(bills: tuple[Bill, ...], spec: Spec) -> None:
    billed = next(bill for bill in bills if bill.requests)
    st.caption("The tokens of all the selected conversations, with each one's cheapest caching.")
    widgets.table(cost_text.token_rows(bills, spec))
    st.caption(widgets.escape(cost_text.tokens_explained(billed)))


def show_recorded(checked: Reconciliation) -> None:
    with st.container(border=True):
        st.markdown(f"**{widgets.escape(recorded.recorded_finding(checked))}**")
        st.caption(widgets.escape(recorded.recorded_detail(checked)))
        for warning in recorded.recorded_warnings(checked):
            st.warning(widgets.escape(warning))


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
        st.markdown(widgets.escape(cost_text.window_finding(bills, ModelShape(), spec)))
        with st.expander("Check the bill by hand"):
            show_tokens(bills, spec)
    assumed = assumptions(run.scenarios, spec, pricing)
    st.expander("What this assumes").markdown(
        "\n".join(f"- **{name}.** {widgets.escape(text)}" for name, text in assumed.items())
    )


selected = state.selected_scenarios()
if any(turn.usage for scenario in selected for turn in scenario.turns):
    st.caption("First the bill as logged. [Each memory's bill is below.](#bills)")
    with frame.errors_as_messages():
        spend.draw(selected, state.current_spec(), current_pricing())
    st.html('<hr id="bills"><p class="md-part">Each memory on your conversations</p>')
run = state.current_run()
if run.spec.protocol == "article":
    st.info("The article's protocol makes no requests to bill. These bills follow the fair one.")
show_replay(run, billed_spec())
