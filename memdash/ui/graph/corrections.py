"""Where a visitor corrects a relation or a name, and sees what that changed."""

import pandas as pd
import streamlit as st

from memdash.report.graph.history import GraphHistory
from memdash.report.graph.tables import graph_figures, relation_name
from memdash.ui import state
from memdash.ui.graph.source import GraphSource
from memdash.ui.widgets import escape

_VALUES = {False: "one value", True: "many values"}


def corrections(source: GraphSource) -> None:
    st.caption("Corrections apply to every conversation and page, for you alone.")
    relation, alias = st.columns(2, border=True)
    with relation:
        _correct_relation(source.history())
    with alias:
        _correct_alias(source.history())
    if source.spec.aliases or source.spec.many_valued:
        made, result = st.columns(2)
        with made:
            _list_corrections()
        with result:
            _show_result(source)


def _correct_relation(history: GraphHistory) -> None:
    relations = dict(sorted(history.relations))
    changed = [old.predicate for old, _ in history.supersessions if old.predicate in relations]
    predicate = st.selectbox(
        "Relation",
        list(dict.fromkeys((*changed, *relations))),
        format_func=relation_name,
        key="graph_relation",
        help="With one value, a new fact supersedes the old. With many, they all stay current.",
    )
    if predicate is None:
        return
    fixed = dict(state.current_spec().many_valued)
    if not relations[predicate]:
        st.markdown("A new value replaces the old.")
    elif predicate in fixed:
        st.markdown("A new value stands beside the old.")
    else:
        st.markdown("A new value stands beside the old, unless it is a change.")
    with st.container(horizontal=True):
        for many, values in _VALUES.items():
            st.button(
                f"Keep {values}",
                on_click=state.set_many_valued,
                args=({**fixed, predicate: many},),
                disabled=fixed.get(predicate) is many,
            )


def _correct_alias(history: GraphHistory) -> None:
    names = sorted(history.entities, key=str.casefold)
    with st.form("graph_alias", clear_on_submit=True, border=False):
        left, right = st.columns(2)
        said, name = (
            column.selectbox(text, names, None, accept_new_options=True, placeholder="Pick or type")
            for column, text in ((left, "This name"), (right, "means the same as"))
        )
        st.markdown("The two become one entity, under the second name.")
        if not st.form_submit_button("Merge them"):
            return
    if said and name and said != name:
        # The opposite correction goes, or each name would mean the other.
        aliases = dict(pair for pair in state.current_spec().aliases if pair != (name, said))
        state.set_aliases({**aliases, said: name})
    else:
        st.warning("Choose two different names.")


def _list_corrections() -> None:
    spec = state.current_spec()
    for predicate, many in spec.many_valued:
        if _undone(f"“{relation_name(predicate)}” keeps {_VALUES[many]}", f"relation {predicate}"):
            state.set_many_valued({p: m for p, m in spec.many_valued if p != predicate})
    for said, name in spec.aliases:
        if _undone(f"“{said}” means “{name}”", f"alias {said}"):
            state.set_aliases({s: n for s, n in spec.aliases if s != said})


def _undone(correction: str, key: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(escape(correction), width="stretch")
        return st.button("Undo", key=f"graph_undo {key}")


def _show_result(source: GraphSource) -> None:
    sources = {"Uncorrected": source.but(aliases=(), many_valued=()), "Corrected": source}
    figures = {
        title: graph_figures(each.history(), each.outcomes()) for title, each in sources.items()
    }
    st.table(pd.DataFrame(figures))
