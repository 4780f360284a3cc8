"""Every question: what each memory sent for it, its tokens and its latency."""

from collections.abc import Iterable
from functools import cache, partial

import streamlit as st

from memdash.report import charts, findings, tables
from memdash.report.questions import asked, expectation, matching, outcome_rows
from memdash.report.style import label, shorten
from memdash.scoring import summary
from memdash.scoring.run import Outcome
from memdash.ui import contexts, links, state, widgets

FILTERS: dict[str, state.Kept[str | None]] = {
    name: state.Kept(name, str | None, None, "page", private=name == "in")
    for name in ("in", "type", "memory", "result")
}
SEARCH = state.Kept("search", str, "", "page")
ASKED: state.Kept[str | None] = state.Kept("asked", str | None, None, "page")
WHOLE = state.Kept("whole", bool, False, "page")
LONGEST_CELL = 200
TABLE_HEIGHT = 178  # four rows, which leave the contexts on a projector's first screen

run = state.current_run()
spec, questions = run.spec, summary.by_question(run)
has_hindsight = any(scenario.hindsight for scenario in run.scenarios)
spelled = cache(links.spelled)


def choose(text: str, name: str, options: Iterable[str]) -> str | None:
    # A filter that no longer matches stays chosen, unless its conversation is gone.
    kept = FILTERS[name]
    offered = list(dict.fromkeys(filter(None, (*options, None if kept.private else kept.get()))))
    return st.selectbox(
        text, offered, None, placeholder=text, label_visibility="collapsed", **kept.widget(offered)
    )


def filtered() -> list[Outcome]:
    scenario = choose("Any conversation", "in", (each.scenario for each in run.outcomes))
    query_type = choose("Any type", "type", (each.query_type for each in run.outcomes))
    memory = choose("Any memory", "memory", (label(name, spec) for name in spec.memories))
    result = choose("Any result", "result", sorted(map(tables.result_text, run.outcomes)))
    words = st.text_input(
        "Search",
        placeholder="Search",
        label_visibility="collapsed",
        icon=":material/search:",
        **SEARCH.widget(),
    )
    return matching(run, words, scenario, query_type, memory, result)


def clear_filters() -> None:
    for kept in FILTERS.values():
        kept.clear()
    SEARCH.clear()


def link_name(outcome: Outcome) -> str:
    return f"{outcome.turn}-{spelled(outcome.scenario)}"


def follow_click(key: str, shown: list[Outcome]) -> None:
    for row, _ in st.session_state[key].selection.cells:
        ASKED.set(link_name(shown[row]))


def new_table() -> None:
    st.session_state["tables drawn"] = st.session_state.get("tables drawn", 0) + 1


def abridged(row: tables.Row, outcome: Outcome) -> tables.Row:
    cells = {
        "Question": shorten(outcome.question[:1000], LONGEST_CELL),
        "Needs": tables.values_text(outcome.needs),
        "Missing": tables.values_text(outcome.missing),
    }
    return {name: cells.get(name, cell) for name, cell in row.items()}


def show_table(shown: list[Outcome], rows: list[tables.Row]) -> None:
    titles = {"Tokens": "With the question"} if "Context tokens" in rows[0] else {}
    titles["Question"] = "Message being answered" if all(o.hindsight for o in shown) else "Question"
    widths = {"Question": 180, "Needs": 200, "Missing": 120} if has_hindsight else {"Question": 330}
    # New rows get a new table, or a click on the cell that was selected before would do nothing.
    contents = st.session_state.get("tables drawn"), spec, *map(link_name, shown)
    key = f"outcomes-{widgets.fingerprint(contents)}"
    widgets.table(
        [abridged(row, outcome) for row, outcome in zip(rows, shown, strict=True)],
        height=min(TABLE_HEIGHT, 35 * len(rows) + 38),
        key=key,
        on_select=partial(follow_click, key, shown),
        selection_mode="single-cell",
        column_config={
            name: st.column_config.Column(titles.get(name), width=widths.get(name))
            for name in rows[0]
        },
    )


def opening(shown: list[Outcome]) -> Outcome:
    """A log's first tests fit any budget, so it opens on the first that tells memories apart."""

    def divides(outcome: Outcome) -> bool:
        return len({each.evidence_found for each in questions[outcome.scenario, outcome.turn]}) > 1

    return next((each for each in shown if each.hindsight and divides(each)), shown[0])


def pick_question(shown: list[Outcome]) -> Outcome:
    choices = {link_name(each): each for each in shown}

    def title(name: str) -> str:
        each = choices[name]
        subject = (
            f"Needs {tables.values_text(each.needs)}" if each.hindsight else each.question[:1000]
        )
        return f"{shorten(subject, 70)} · {each.scenario}, turn {each.turn}"

    picked = ASKED.widget(choices, instead=link_name(opening(shown)), then=new_table)
    return choices[
        st.selectbox("Question", choices, 0, title, label_visibility="collapsed", **picked)
    ]


def show_contexts(shown: list[Outcome], rows: list[tables.Row]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        picked = pick_question(shown)
        outcomes = questions[picked.scenario, picked.turn]
        whole = any(map(contexts.is_abridged, outcomes)) and st.toggle(
            "Leave nothing out", **WHOLE.widget()
        )
        widgets.download_csv(rows, "queries.csv")
    if picked.hindsight:
        contexts.hindsight_test(*asked(run, picked), whole=whole)
    else:
        widgets.plain(expectation(picked))
    contexts.side_by_side(outcomes, spec, whole=whole)


def show_charts(shown: list[Outcome]) -> None:
    widgets.section("Tokens and latency", findings.counting(spec))
    widgets.table(tables.speed_rows(run))
    for column, field in zip(st.columns(2), ("tokens", "latency_ms"), strict=True):
        with column:
            widgets.chart(charts.per_question(shown, spec, field), field)


headline = st.container()
detail = ""
if run.outcomes:
    with st.container(horizontal=True):
        matched = filtered()
    if matched:
        detail = (
            f"{len(matched):,} of {len(run.outcomes):,} rows. Click one to see what each memory "
            "sent for it, or a heading to sort."
        )
        rows = outcome_rows(matched, spec)
        show_table(matched, rows)
        show_contexts(matched, rows)
        show_charts(matched)
    else:
        st.info("No question matches these filters.")
        st.button("Clear the filters", on_click=clear_filters)
widgets.caveats(run)
with headline:
    widgets.finding(findings.tokens_sent(run), detail)
