"""What comes before and after every page: a new tab's restoring, and catching up with others."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from memdash.core import MemdashError
from memdash.store import runs
from memdash.store.handover import handed_to
from memdash.store.workspace_file import RETENTION_DAYS
from memdash.ui import cookies, frame, imports, kept, state, workspace_panel
from memdash.ui.tab import Tab, current_tab

_HANDED_OVER = state.Kept("handed over", str, "")
_RUN_IS_GONE = "The saved run that you had open was deleted. These are your own settings."


@contextmanager
def of_page() -> Iterator[None]:
    """Wraps the sidebar and the page. Reruns them if either changed what the other shows."""
    tab = current_tab()
    tab.workspace.wait()
    foot = st.container(key="foot")
    with frame.errors_as_messages():
        _begin(tab)
        with foot:
            workspace_panel.foot()
        yield
    with frame.errors_as_messages():
        kept.keep_edits()
        # Only now, so that a click acted on what the visitor saw, not on another tab's changes.
        if tab.workspace.refresh() or tab.changed:
            st.rerun()
    tab.clicks.clear()


def _begin(tab: Tab) -> None:
    tab.just_closed = {}
    try:
        if not tab.arrived:
            _arrive(tab)
        if tab.opened and not runs.is_saved(tab.opened.saved.id):
            state.close_run()
            tab.notice = _RUN_IS_GONE
    except MemdashError as error:
        tab.notice = str(error)
    tab.arrived = True
    kept.keep_edits()
    st.session_state.update(tab.next_values)
    tab.next_values, tab.changed = {}, False


def _arrive(tab: Tab) -> None:
    """Start where the visitor left off, except for what their link says."""
    linked = [name for name in st.query_params.get_all(state.SELECTION) if name]
    tab.budget_is_chosen = st.query_params.get("budget", "").isdecimal()
    if day := tab.workspace.expired_after:
        tab.notice = (
            f"Your workspace was deleted, as it had not been used for {RETENTION_DAYS} days "
            f"(since {day})."
        )
    handover = handed_to(cookies.secret(cookies.INVITATION))
    if handover and _HANDED_OVER.get() != handover.launch:
        with tab.workspace.transaction():
            added = [imports.keep(each, add_all=True) for each in handover.imports]
            state.select_scenarios(scenario.name for each in added for scenario in each)
            state.LAST_OPENED.clear()
            _HANDED_OVER.set(handover.launch)
    choices = state.selection_choices()
    if any(name not in choices for name in linked):
        tab.notice = tab.notice or (
            "This link names a conversation that is not in this browser's workspace. To share "
            "one, save a run."
        )
    wanted = [name for name in linked if name in choices] or state.LAST_SELECTION.get()
    tab.next_values[state.SELECTION] = [name for name in wanted if name in choices]
    if number := state.LAST_OPENED.get():
        _reopen(tab, number)


def _reopen(tab: Tab, number: int) -> None:
    if saved := next((each for each in runs.list_runs() if each.id == number), None):
        state.open_run(saved)
    else:
        state.LAST_OPENED.clear()
        tab.notice = _RUN_IS_GONE
