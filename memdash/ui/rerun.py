"""What comes before and after every page: taking edits, writing the link, and other tabs' work."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from memdash.core import MemdashError
from memdash.masking import masking, watch
from memdash.ui import arrival, choices, frame, kept, state, workspace_panel
from memdash.ui.tab import Tab, current_tab


@contextmanager
def of_page(name: str) -> Iterator[None]:
    """Wraps the sidebar and the page. Reruns them if either changed what the other shows."""
    tab = current_tab()
    tab.workspace.wait()
    foot = st.container(key="foot")
    with masking(), frame.errors_as_messages():
        _begin(tab, name)
        watch(state.selected_scenarios())
        with foot:
            workspace_panel.foot()
        yield
    with frame.errors_as_messages():
        kept.write_link()
        # Only now, so that a click acted on what the visitor saw, not on another tab's changes.
        if tab.workspace.refresh() or tab.changed:
            st.rerun()
    tab.clicks.clear()


def _begin(tab: Tab, page: str) -> None:
    tab.just_closed = {}
    kept.take_edits()
    context = get_script_run_ctx()
    is_back = bool(context and context.is_history_navigation)
    if page != tab.page:  # it would cover the next page's controls, and the sidebar has it too
        tab.undo_offer = None
    is_from_link, tab.page = is_back or not tab.arrived, page
    try:
        if not tab.arrived:
            arrival.arrive(tab)
        elif is_back:
            arrival.read_link(tab, is_back=True)
        state.follow_run()
    except MemdashError as error:
        tab.notice = str(error)
    tab.arrived, tab.changed = True, False
    for each in choices.ALL:
        each.get()
    choices.SELECTION.get(state.selection_choices())
    # At once, as the page may take a while and frame.js waits for it.
    if is_from_link:  # this page's values are not declared yet, so the link stays as it came
        st.query_params["page"] = page
    else:
        kept.write_link()
