"""The finding, how sure it is, and why each memory missed."""

import streamlit as st

from memdash.bench.parts import build_parts
from memdash.report import charts, findings, published, summary, tables
from memdash.report.overflow import overflows
from memdash.report.style import label
from memdash.ui import model_panel, state, widgets
from memdash.ui.cache import cached

MOST_CARDS = 6  # two rows of them; more would push the chart off the screen

run = state.current_run()
spec, measures = run.spec, summary.scored_measures(run)


def show_overflow(limit: int) -> None:
    found = cached(
        ("overflow", limit, spec.tokenizer, *(each.digest for each in run.scenarios)),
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


def show_tradeoff_and_causes() -> None:
    few = len(spec.memories) <= charts.FEW_MEMORIES
    left, right = st.columns(2, gap="medium") if few else (st.container(), st.container())
    with left:
        widgets.section("Accuracy against tokens", "Up and to the left is better.")
        measure = st.segmented_control(
            "Accuracy as",
            measures,
            default=measures[0],
            required=True,
            format_func=summary.MEASURES.__getitem__,
            label_visibility="collapsed",
            size="small",
        )
        widgets.chart(charts.accuracy_against_tokens(run, measure), "tradeoff")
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
            st.switch_page("pages/queries.py", query_params=filters)


def show_certainty() -> None:
    rivals = [each.memory for each in summary.ranking(run, measures[0])]
    if not tables.comparison_rows(run):
        return
    widgets.section(
        "How sure is this?",
        "Two memories are compared on the same questions: a win is one that only the first got. "
        "The test is exact over questions, and from 20 conversations on, a lead must also survive "
        "a bootstrap over conversations. The range beside each rate is its 95% Wilson interval.",
    )
    first = rivals[0]
    if len(rivals) > 2:
        first = st.selectbox("Compare", rivals, format_func=lambda m: label(m, spec), width=300)
    widgets.table(tables.comparison_rows(run, first))


def show_risks() -> None:
    if rows := tables.risk_rows(run):
        widgets.section(
            "What accuracy hides",
            "- **Stale value in context**: of the questions about something that changed, those "
            "whose prompt still held the old value.\n"
            "- **True facts retired**: facts that a question needed, marked as superseded.\n"
            "- **Abstained**: unanswerable questions left unanswered. They are in no other rate.\n"
            "- **Lucky guesses**: right answers without their evidence, which earn nothing.",
        )
        widgets.table(rows)


def show_unscored() -> None:
    widgets.memory_cards(tables.speed_figures(run), spec)
    for column, field in zip(st.columns(2), ("tokens", "latency_ms"), strict=True):
        with column:
            widgets.chart(charts.per_question(run.outcomes, spec, field), field)
    st.caption(findings.counting(spec))
    st.page_link(
        "pages/ask.py", label="Label a few questions to get scores", icon=":material/edit:"
    )


widgets.finding(*findings.overall(run))
if spec.context_limit and "history" in spec.memories:
    show_overflow(spec.context_limit)
widgets.caveats(run)
if measures:
    if len(spec.memories) <= MOST_CARDS:
        widgets.memory_cards(tables.accuracy_figures(run), spec)
    else:
        widgets.table(tables.accuracy_rows(run))
    if spec.protocol == "article":
        show_published()
    widgets.chart(charts.accuracy_by_type(run), "by_type")
    st.caption(
        f"By type of question, with the number asked. {widgets.escape(findings.method(run))}"
    )
    show_tradeoff_and_causes()
    show_certainty()
    show_risks()
elif run.outcomes:
    show_unscored()
model_panel.usage(run)
