"""Every question: its tokens, its latency, and what each memory sent for it."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from memdash.bench.run import Outcome
from memdash.report import charts, findings, summary, tables
from memdash.report.style import label, shorten
from memdash.ui import contexts, state, widgets

PICKED = "picked_question"

run = state.current_run()
spec, questions = run.spec, summary.by_question(run)


def choose(text: str, key: str, options: Iterable[str]) -> str | None:
    return st.selectbox(
        text,
        list(dict.fromkeys(options)),
        index=None,
        key=key,
        bind="query-params",
        placeholder=text,
        label_visibility="collapsed",
    )


def filtered() -> list[Outcome]:
    with st.container(horizontal=True):
        words = st.text_input(
            "Search", placeholder="Search", label_visibility="collapsed", icon=":material/search:"
        )
        scenario = choose("Any conversation", "in", (each.scenario for each in run.outcomes))
        query_type = choose("Any type", "type", (each.query_type for each in run.outcomes))
        memory = choose("Any memory", "memory", (label(name, spec) for name in spec.memories))
        result = choose("Any result", "result", sorted(map(tables.result_text, run.outcomes)))
    return tables.matching(run, words, scenario, query_type, memory, result)


def pick_row(shown: list[Outcome]) -> None:
    for row, _ in st.session_state["outcomes"].selection.cells:
        st.session_state[PICKED] = (shown[row].scenario, shown[row].turn)


def show_charts(shown: list[Outcome]) -> None:
    for column, field in zip(st.columns(2), ("tokens", "latency_ms"), strict=True):
        with column:
            widgets.chart(charts.per_question(shown, spec, field), field)


def show_table(shown: list[Outcome]) -> None:
    rows = tables.outcome_rows(shown, spec)
    st.dataframe(
        rows,
        height=min(250, 35 * len(rows) + 38),
        key="outcomes",
        on_select=partial(pick_row, shown),
        selection_mode="single-cell",
        column_config={"Question": st.column_config.TextColumn(width=330)},
        placeholder="–",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{len(shown):,} of {len(run.outcomes):,} rows. Click one to see its contexts below. "
            + findings.counting(spec)
        )
        widgets.download_csv(rows, "queries.csv")


def show_contexts(shown: list[Outcome]) -> None:
    widgets.section("What each memory sent")
    choices = list(dict.fromkeys((each.scenario, each.turn) for each in shown))
    if st.session_state.get(PICKED) not in choices:
        st.session_state[PICKED] = choices[0]
    picked = st.selectbox(
        "Question",
        choices,
        format_func=lambda q: f"{shorten(questions[q][0].question, 110)} · {q[0]}, turn {q[1]}",
        key=PICKED,
        label_visibility="collapsed",
    )
    outcomes = questions[picked]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(tables.expectation(outcomes[0]), width="stretch")
        whole = any(map(contexts.is_abridged, outcomes)) and st.toggle("Leave nothing out")
    contexts.side_by_side(outcomes, spec, whole=whole)


widgets.finding(*findings.tokens_sent(run))
widgets.caveats(run)
if run.outcomes:
    widgets.memory_cards(tables.speed_figures(run), spec)
    if shown := filtered():
        show_charts(shown)
        show_table(shown)
        show_contexts(shown)
    else:
        st.info("No question matches. Clear a filter above.")
