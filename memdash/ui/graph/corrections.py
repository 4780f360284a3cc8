"""Where a visitor corrects a relation, a name or a false fact, and sees what that changed."""

from dataclasses import replace
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.core import Fact
from memdash.masking import masked
from memdash.memories.graph import strike_key
from memdash.report.graph.tables import relation_name, statement
from memdash.studies.graph_history import GraphHistory
from memdash.ui import state
from memdash.ui.widgets import escape

_VALUES = {False: "one value", True: "many values"}
_MOST_OFFERED = 5_000  # a select box sends every option to the browser


def corrections(history: GraphHistory, scenario: Scenario) -> None:
    st.caption(
        "Corrections are kept with this conversation, and apply on every page. To strike out a "
        "false fact, click one of its entities in the graph."
    )
    alias, relation = st.columns(2, border=True)
    with alias:
        _correct_alias(history, scenario)
    with relation:
        _correct_relation(history, scenario)
    _list_corrections(scenario)


def strike(scenario: Scenario, fact: Fact) -> None:
    struck = dict.fromkeys((*scenario.struck, strike_key(fact)))
    _correct(scenario, f"Struck out “{statement(fact)}”", struck=tuple(struck))


def _correct(scenario: Scenario, done: str, **changes: Any) -> None:
    if state.once("correct the graph"):
        with state.undoable(done):
            state.replace_scenario(replace(scenario, hindsight=(), **changes))


def _correct_relation(history: GraphHistory, scenario: Scenario) -> None:
    relations = sorted(dict(history.relations))
    changed = [each.predicate for each in history.changes if each.predicate in relations]
    predicate = st.selectbox(
        "Relation",
        list(dict.fromkeys((*changed, *relations))),
        format_func=lambda name: masked(relation_name(name)),
        key="graph_relation",
        help="With one value, a new fact supersedes the old. With many, they all stay current.",
    )
    if predicate is None:
        return
    fixed = dict(scenario.many_valued)
    with st.container(horizontal=True):
        for many, values in _VALUES.items():
            if st.button(f"Keep {values}", disabled=fixed.get(predicate) is many):
                done = f"“{relation_name(predicate)}” keeps {values}"
                _correct(scenario, done, many_valued=tuple({**fixed, predicate: many}.items()))


def _correct_alias(history: GraphHistory, scenario: Scenario) -> None:
    names = sorted(history.entities, key=str.casefold)[:_MOST_OFFERED]
    with st.form("graph_alias", clear_on_submit=True, border=False):
        said, name = (
            st.selectbox(
                text, names, None, masked, accept_new_options=True, placeholder="Pick or type"
            )
            for text in ("This name", "means the same as")
        )
        if not st.form_submit_button("Merge them"):
            return
    if not (said and name) or said == name:
        st.warning("Choose two different names.")
    elif unknown := [each for each in (said, name) if not history.mentions(each)]:
        st.warning(escape(f"Nobody says “{unknown[0]}” in this conversation. Check its spelling."))
    else:
        # The opposite correction goes, or each name would mean the other.
        aliases = dict(pair for pair in scenario.aliases if pair != (name, said)) | {said: name}
        _correct(scenario, f"Merged “{said}” into “{name}”", aliases=tuple(aliases.items()))


def _list_corrections(scenario: Scenario) -> None:
    made: dict[str, dict[Any, str]] = {
        "struck": {t: f"“{t[0]} {relation_name(t[1])} {t[2]}” is false" for t in scenario.struck},
        "aliases": {pair: f"“{pair[0]}” means “{pair[1]}”" for pair in scenario.aliases},
        "many_valued": {
            (name, many): f"“{relation_name(name)}” keeps {_VALUES[many]}"
            for name, many in scenario.many_valued
        },
    }
    for field, sentences in made.items():
        for correction, sentence in sentences.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(escape(sentence), width="stretch")
                if st.button("Remove", key=f"graph_remove {field} {correction}"):
                    others = tuple(each for each in sentences if each != correction)
                    _correct(scenario, f"Removed: {sentence}", **{field: others})
