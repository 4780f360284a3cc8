"""A new tab starts where the visitor left off, except for what their link says."""

import streamlit as st

from memdash.conversation.receipt import quoted
from memdash.memories.registry import memory_kinds
from memdash.store import runs
from memdash.store.handover import handed_to
from memdash.store.workspace_file import RETENTION_DAYS
from memdash.ui import cookies, imports, links, state
from memdash.ui.tab import Tab

RUN_IS_GONE = "The saved run that you had open was deleted. These are your own settings."

_HANDED_OVER = state.Kept("handed over", str, "")


def arrive(tab: Tab) -> bool:
    """Returns whether it rewrote the URL, which widgets see only in the next run."""
    tab.budget_is_chosen = st.query_params.get("budget", "").isdecimal()
    if day := tab.workspace.expired_after:
        tab.notice = (
            f"Your workspace was deleted, as it had not been used for {RETENTION_DAYS} days "
            f"(since {day})."
        )
    _take_handover(tab)
    _reopen_run(tab)
    selection = _selection(tab)
    if links.is_private(selection):
        tab.next_values[state.SELECTION], selection = selection, []
    wanted = {state.SELECTION: selection, "memories": _memory_labels(tab)}
    changed = {name: items for name, items in wanted.items() if items != _linked(name)}
    st.query_params.update(changed)
    return bool(changed)


def _take_handover(tab: Tab) -> None:
    handover = handed_to(cookies.secret(cookies.INVITATION))
    if handover and _HANDED_OVER.get() != handover.launch:
        with tab.transaction():
            added = [imports.keep(each, add_all=True) for each in handover.imports]
            state.select_scenarios(scenario.name for each in added for scenario in each)
            state.LAST_OPENED.clear()
            _HANDED_OVER.set(handover.launch)
        del tab.next_values[state.SELECTION]  # a link's own selection comes first


def _reopen_run(tab: Tab) -> None:
    if not (number := state.LAST_OPENED.get()):
        return
    if saved := next((each for each in runs.list_runs() if each.id == number), None):
        state.open_run(saved)
    else:
        state.LAST_OPENED.clear()
        tab.notice = RUN_IS_GONE


def _selection(tab: Tab) -> list[str]:
    choices = state.selection_choices()
    linked = links.linked(state.SELECTION, choices)
    known = list(filter(None, linked))
    if known != linked and not tab.notice:
        tab.notice = (
            "This link names a conversation that is not in this browser's workspace. To share "
            "one, save a run."
        )
    return known or [name for name in state.LAST_SELECTION.get() if name in choices]


def _memory_labels(tab: Tab) -> list[str]:
    """The widget reads only labels from a link. This also reads names, as `--memory` does."""
    labels = {name: kind.label for name, kind in memory_kinds().items()}
    labels |= {label: label for label in labels.values()}
    found = []
    for linked in _linked("memories"):
        for part in [linked] if linked in labels else filter(None, linked.split(",")):
            # A "+" in a URL arrives as a space.
            if label := labels.get(part) or labels.get(part.strip().replace(" ", "+")):
                found.append(label)
            else:
                tab.notice = f"This link names a memory that memdash does not have: {quoted(part)}."
    return found


def _linked(parameter: str) -> list[str]:
    return [each for each in st.query_params.get_all(parameter) if each]
