"""What comes before and after every page: keeping edits, and catching up with other tabs."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from memdash.core import MemdashError
from memdash.store import runs
from memdash.ui import arrival, frame, given, kept, state, workspace_panel
from memdash.ui.tab import Tab, current_tab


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
    given.uphold()
    try:
        if not tab.arrived:
            rewrote_url = arrival.arrive(tab)
            tab.arrived = True
            if rewrote_url:
                st.rerun()
        if tab.opened and not runs.is_saved(tab.opened.saved.id):
            state.close_run()
            tab.notice = arrival.RUN_IS_GONE
    except MemdashError as error:
        tab.arrived, tab.notice = True, str(error)
    kept.keep_edits()
    for key, value in tab.next_values.items():
        given.give(key, value)
    tab.next_values, tab.changed = {}, False
