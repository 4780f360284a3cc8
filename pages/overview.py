"""How each memory builds its prompt, which one wins, why, and at what cost."""

import streamlit as st

from memdash.english.counts import counted
from memdash.replay.parts import build_parts
from memdash.report import charts, findings, published, tables
from memdash.report.caveats import failures, provenance
from memdash.report.overview import lost_parts
from memdash.report.overview.charts import ladder_chart, measures_chart
from memdash.report.overview.ladder_text import (
    EXPLANATION,
    OUTDATED_MEANING,
    ladder_finding,
    ladder_legend,
)
from memdash.report.style import label
from memdash.scoring import summary
from memdash.studies.ladder import Ladder
from memdash.studies.overflow import overflows
from memdash.ui import comparison, model_panel, state, widgets
from memdash.ui.cache import cached
from memdash.ui.example import STYLE, worked_example

run = state.current_run()
spec, measures = run.spec, summary.scored_measures(run)
digests = [each.digest for each in run.scenarios]


def show_overflow(limit: int) -> None:
    found = cached(
        ("overflow", limit, spec.tokenizer, *digests),
        lambda _: overflows(run.scenarios, limit, build_parts(state.current_spec()).count_tokens),
        "Measuring full history",
    )
    alert = st.warning if found else st.info
    alert(widgets.escape(findings.overflow(found, limit)), icon=":material/data_usage:")


def show_published() -> None:
    widgets.section("Beside the published table")
    widgets.table(published.beside_published(run))
    st.caption(widgets.escape(published.credit(run)))
    widgets.section("Why the two protocols differ")
    st.markdown("\n".join(f"- {reason}" for reason in published.WHY_PROTOCOLS_DIFFER))


def show_result() -> None:
    has_changes = spec.protocol == "fair" and any(each.has_stale for each in run.outcomes)
    if has_changes:
        widgets.chart(measures_chart(run), "measures")
    widgets.chart(charts.accuracy_by_type(run), "by_type")
    st.caption(widgets.escape(f"{OUTDATED_MEANING * has_changes} {tables.type_legend(run)}"))
    if any(each.hindsight for each in run.scenarios):
        widgets.section("What each request lost", lost_parts.EXPLANATION)
        widgets.chart(lost_parts.lost_chart(run), "lost_parts")
        widgets.table(lost_parts.lost_rows(run))
        meanings = (
            f"**{part.capitalize()}**: {text}." for part, text in lost_parts.MEANINGS.items()
        )
        st.caption(" ".join(meanings))
        st.caption(findings.NECESSARY_NOT_SUFFICIENT)


def show_trade_offs() -> None:
    # Imported here, so that the prices load after the first chart is on the screen.
    from memdash.cost.bills import Bill, price_requests
    from memdash.report.overview.trade_offs import trade_off_rows
    from memdash.ui.pricing import billed_spec, current_pricing, request_logs

    widgets.section("The trade-offs")
    bills: tuple[Bill, ...] = ()
    note = "The article's protocol asks questions and makes no requests to bill."
    if spec.protocol != "article":
        billed, pricing = billed_spec(run), current_pricing()
        logs = request_logs(state.selected_scenarios(), billed, pricing)
        bills = price_requests(logs, pricing, billed.memories, run)
        note = (
            f"The bill is for {pricing.volume:,} such conversations a month, each memory cached "
            "as suits it best; the Cost page has the prices."
        )
    rows = trade_off_rows(run, bills)
    st.table([{name: widgets.escape(cell) for name, cell in row.items()} for row in rows])
    st.caption(f"Tokens and time are for one question. {note}")
    st.page_link("pages/memo.py", label="Decide the memory and the budget together →")


def show_ladder(ladder: Ladder) -> None:
    widgets.section("What each part of the graph adds", EXPLANATION)
    widgets.chart(ladder_chart(ladder), "ladder")
    st.caption(f"{ladder_legend(ladder)} Under each rate is its change, with a 95% interval.")


def show_tokens_and_causes() -> None:
    few = len(spec.memories) <= charts.FEW_MEMORIES
    left, right = st.columns(2, gap="medium") if few else (st.container(), st.container())
    with left:
        widgets.section("Accuracy against tokens")
        st.caption("Up and to the left is better.")
        widgets.chart(charts.accuracy_against_tokens(run, measures[0]), "tradeoff")
    with right:
        meanings = (
            f"- **{tables.CAUSE_LABELS[c]}**: {m}" for c, m in tables.CAUSE_MEANINGS.items()
        )
        widgets.section("Why it missed", "\n".join(meanings))
        if not tables.cause_rows(run):
            st.caption("No miss has a cause to show.")
            return
        st.caption("Click a bar to see those questions.")
        for memory, cause in widgets.chart(charts.causes(run), "causes", clickable=True):
            filters = {"memory": label(memory, spec), "result": tables.CAUSE_LABELS[cause]}
            state.go_to("queries", filters)


def show_second_measure() -> None:
    with st.expander(f"The second measure: {summary.MEASURES[measures[1]].lower()}"):
        st.markdown(
            "**Evidence found**: the prompt held all that the question needs. **Answered**: a "
            "reader then also gave the right answer from it."
        )
        widgets.chart(charts.accuracy_by_type(run, measures[1]), "second_measure")


def show_statistics(detail: str) -> None:
    with st.expander("How sure is this?"):
        st.markdown(widgets.escape(detail))
        widgets.table(tables.accuracy_rows(run))
        rivals = [each.memory for each in summary.ranking(run, measures[0])]
        if tables.comparison_rows(run):
            first = rivals[0]
            if len(rivals) > 2:
                shown = state.Kept("compare", str | None, None, "page").widget(
                    rivals, instead=first
                )
                first = st.selectbox(
                    "Compare", rivals, 0, lambda m: label(m, spec), width=300, **shown
                )
            widgets.table(tables.comparison_rows(run, first))
        st.caption(
            "Two memories are compared on the same questions: a win is one that only the first "
            "got. The test is exact over questions, and from 20 conversations on, a lead must also "
            "survive a bootstrap over conversations. The range beside a rate is its 95% interval."
        )
    if rows := tables.risk_rows(run):
        with st.expander("What accuracy hides"):
            widgets.table(rows)
            st.markdown(
                "- **Outdated value sent**: of the questions about something that changed, "
                "those whose prompt still held the old value.\n"
                "- **True facts retired**: facts that a question needed, marked as superseded.\n"
                "- **Abstained**: unanswerable questions left unanswered. They are in no other "
                "rate.\n"
                "- **Lucky guesses**: right answers without their evidence, which earn nothing."
            )


def show_unscored() -> None:
    widgets.memory_cards(tables.speed_figures(run), spec)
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
if spec.context_limit and "history" in spec.memories:
    show_overflow(spec.context_limit)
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
    ladder = None if state.opened_run() else comparison.ladder_of(run)
    if ladder and ladder_finding(ladder):
        with headline:
            widgets.finding(verdict.headline, ladder_finding(ladder))
    # From the top down: any further chart that is sent early holds up the first in the browser.
    show_trade_offs()
    if ladder:
        show_ladder(ladder)
    show_tokens_and_causes()
    if len(measures) > 1:
        show_second_measure()
    show_statistics(findings.overall(run).detail)
    st.caption(widgets.escape(findings.method(run).replace(findings.NECESSARY_NOT_SUFFICIENT, "")))
elif run.outcomes:
    show_unscored()
model_panel.usage(run)
