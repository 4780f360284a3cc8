"""How each memory builds its prompt, which one wins, why, and at what cost."""

import streamlit as st

from memdash.english.counts import counted
from memdash.report import charts, findings, published, tables, usage
from memdash.report.caveats import failures, provenance
from memdash.report.overview.charts import measures_chart
from memdash.report.overview.ladder_text import (
    EXPLANATION,
    OUTDATED_MEANING,
    ladder_finding,
    ladder_rows,
)
from memdash.report.style import label
from memdash.scoring import summary
from memdash.studies.ladder import climb
from memdash.ui import state, widgets
from memdash.ui.cache import cached
from memdash.ui.example import STYLE, worked_example

run = state.current_run()
spec, measures = run.spec, summary.scored_measures(run)
digests = [each.digest for each in run.scenarios]


def show_whole(rows: list[dict[str, str]]) -> None:
    """A table whose cells wrap, where `widgets.table` would cut them."""
    st.table([{name: widgets.escape(cell) for name, cell in row.items()} for row in rows])


def show_published() -> None:
    widgets.section("Beside the published table")
    widgets.table(published.beside_published(run))
    st.caption(widgets.escape(published.credit(run)))
    widgets.section("Why the two protocols differ")
    st.markdown("\n".join(f"- {reason}" for reason in published.WHY_PROTOCOLS_DIFFER))


def show_by_type(measure: str) -> None:
    widgets.chart(charts.accuracy_by_type(run, measure), f"by_type_{measure}")
    if len(rows := tables.type_rows(run, measure)) * len(spec.memories) > charts.MOST_BARS:
        widgets.table(rows)


def show_result() -> None:
    if spec.protocol == "fair" and any(each.has_stale for each in run.outcomes):
        widgets.chart(measures_chart(run), "measures")
    show_by_type(measures[0])
    if rows := tables.lost_rows(run):
        widgets.section("What each request lost")
        widgets.table(rows)
        st.caption(tables.PARTS_EXPLAINED)


def show_trade_offs() -> None:
    # Imported here, so that the prices load after the first chart is on the screen.
    from memdash.cost.bills import Bill, price_requests
    from memdash.report.overview.trade_offs import trade_off_rows
    from memdash.ui.pricing import billed_spec, current_pricing, request_logs

    widgets.section("The trade-offs")
    bills: tuple[Bill, ...] = ()
    note = "The article's protocol asks questions and makes no requests to bill."
    if spec.protocol != "article":
        billed, pricing = billed_spec(), current_pricing()
        logs = request_logs(state.selected_scenarios(), billed, pricing)
        bills = price_requests(logs, pricing, billed.memories, run)
        note = (
            f"The bill is for {pricing.volume:,} such sessions a month, each memory cached "
            "as suits it best; the Cost page has the prices."
        )
    show_whole(trade_off_rows(run, bills))
    outdated = OUTDATED_MEANING * any(each.has_stale for each in run.outcomes)
    st.caption(f"{outdated} Tokens and time are for one question. {note}")
    st.page_link("pages/memo.py", label="Decide the memory and the budget together →")


def show_causes() -> None:
    meanings = (f"- **{tables.CAUSE_LABELS[c]}**: {m}" for c, m in tables.CAUSE_MEANINGS.items())
    widgets.section("Why it missed", "\n".join(meanings))
    st.caption("Click a bar to see those questions.")
    for memory, cause in widgets.chart(charts.causes(run), "causes", clickable=True):
        filters = {"memory": label(memory, spec), "result": tables.CAUSE_LABELS[cause]}
        state.go_to("queries", filters)


def show_statistics() -> None:
    with st.expander("All figures, and how sure they are"):
        st.markdown(widgets.escape(verdict.detail))
        widgets.table(tables.accuracy_rows(run))
        widgets.table(tables.comparison_rows(run))
        st.caption(
            "**Evidence found**: the prompt held all that the question needs. **Answered**: a "
            "reader then gave the right answer from it. The range beside a rate is its 95% "
            "interval. A win is a question that only the first memory got."
        )
        for measure in measures[1:]:
            show_by_type(measure)
        widgets.table(tables.risk_rows(run))


def show_unscored() -> None:
    widgets.table(tables.speed_rows(run))
    for column, field in zip(st.columns(2), ("tokens", "latency_ms"), strict=True):
        with column:
            widgets.chart(charts.per_question(run.outcomes, spec, field), field)
    st.caption(findings.counting(spec))
    st.page_link("pages/ask.py", label="Make a few tests to get scores", icon=":material/edit:")


def scope_sentence() -> str:
    scored = counted(len(summary.deciding(run)), findings.counted_as(run).removesuffix("s"))
    rules = (
        "the article's rules"
        if spec.protocol == "article"
        else f"a budget of {spec.budget:,} tokens"
    )
    tested = len({each.scenario for each in summary.deciding(run)})
    some = f"{tested:,} of " if tested < len(run.scenarios) else ""
    return f"Of {scored} in {some}{counted(len(run.scenarios), 'conversation')}, with {rules}."


verdict = findings.overall(run)
st.html(STYLE)
if st.button("Bring your own log", "bring", type="primary", icon=":material/upload:"):
    st.switch_page("pages/scenarios.py")
headline = st.empty()
with headline:
    widgets.finding(verdict.headline, scope_sentence() if measures else verdict.detail)
if notes := failures(run):
    st.warning("  \n".join(map(widgets.escape, notes)), icon=":material/warning:")
if measures:
    if spec.protocol == "article":
        show_published()
    else:
        worked_example(run)
    show_result()
if notes := provenance(run):
    st.caption(f":material/info: {widgets.escape(' '.join(notes))}")
if measures:
    # Today's memories may not be those that a saved run ran.
    key, doing = ("ladder", spec, *digests), "Switching the graph's parts off"
    ladder = None if state.opened_run() else cached(key, lambda report: climb(run, report), doing)
    if ladder and ladder_finding(ladder):
        with headline:
            widgets.finding(verdict.headline, ladder_finding(ladder))
    # From the top down: any further chart that is sent early holds up the first in the browser.
    show_trade_offs()
    if ladder:
        widgets.section("What each part of the graph adds", EXPLANATION)
        show_whole(ladder_rows(ladder))
    if tables.cause_rows(run):
        show_causes()
    show_statistics()
    st.caption(widgets.escape(findings.method(run)))
elif run.outcomes:
    show_unscored()
if run.spec.model_roles:  # a reopened run that a command saved
    widgets.section(f"Tokens used by {run.spec.model}", usage.EXPLANATION)
    widgets.table(usage.usage_rows(run))
