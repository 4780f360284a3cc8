"""Where the visitor's work is kept, undoing it, and deleting it."""

import time
from functools import partial

import streamlit as st

from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.store.workspace_file import MEGABYTE, RETENTION_DAYS, Step, size_limit
from memdash.sweep.cache import forget
from memdash.ui import state
from memdash.ui.tab import Tab, current_tab
from memdash.ui.widgets import escape

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OFFER_SECONDS = 60  # after that, Undo is only in the sidebar


def is_local() -> bool:
    """Whether only this machine can reach the server."""
    return st.get_option("server.address") in _LOOPBACK


def panel() -> None:
    """The sidebar's account of the workspace."""
    tab = current_tab()
    with st.popover("Your workspace", width="stretch"), st.container(width=420):
        if tab.not_kept:
            st.markdown(f"**Your work will be lost on a reload.** {escape(tab.not_kept)}")
        else:
            _whereabouts(tab)
        for step in tab.workspace.steps()[:1]:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"Last: {escape(step.done)}", width="stretch")
                st.button("Undo it", key=f"undo-{step.id}", on_click=_undo, args=(step,))
        _offer_deletion(tab)
    place = "this computer" if is_local() else "the server"
    kept = f"Saved on {place} as you go."
    st.caption(":orange[Not kept: a reload loses your work.]" if tab.not_kept else kept)


def foot() -> None:
    """The bar at the foot of the window, for a notice and for undoing the last action."""
    tab = current_tab()
    if tab.notice:
        with st.container(horizontal=True, vertical_alignment="center", key="foot-notice"):
            st.markdown(escape(tab.notice), width="stretch")
            st.button("OK", key="dismiss-notice", on_click=setattr, args=(tab, "notice", ""))
    step, since = tab.undo_offer or (None, 0)
    if step and time.monotonic() - since < _OFFER_SECONDS and step in tab.workspace.steps():
        with st.container(horizontal=True, vertical_alignment="center", key="foot-undo"):
            st.markdown(escape(step.done), width="stretch")
            st.button("Undo", key="undo", on_click=_undo, args=(step,))
            dismiss = partial(setattr, tab, "undo_offer", None)
            st.button("Dismiss", key="dismiss-undo", type="tertiary", on_click=dismiss)


def _whereabouts(tab: Tab) -> None:
    workspace = tab.workspace
    # Where a server keeps its files is no business of a visitor from another machine.
    file = escape(str(workspace.path)) if is_local() else "a file on the server"
    held = counted(len(workspace.conversations()), "conversation")
    st.markdown(
        f"Your uploads, tests, drafts, corrections and prices are saved as you go, in {file}. "
        "A cookie ties them to this browser, and no link carries your conversations."
    )
    st.markdown(
        f"**{held}, {workspace.size() / MEGABYTE:,.1f} of {size_limit() // MEGABYTE:,} MB.** "
        f"They are deleted after {RETENTION_DAYS} days without a visit."
    )


def _offer_deletion(tab: Tab) -> None:
    offer = st.empty()
    if offer.button("Delete my workspace for good", "delete-workspace", icon=":material/delete:"):
        held = counted(len(tab.workspace.conversations()), "conversation")
        offer.warning(f"Delete your {held}, with all tests, drafts, corrections and prices?")
        with st.container(horizontal=True):
            st.button("Keep it", type="primary")
            st.button("Yes, delete it", on_click=_delete)
        # The panel grows upwards, so this stands where the button was, under any second click.
        st.caption("This cannot be undone.  \nSaved runs are shared, so they stay.")


def _undo(step: Step) -> None:
    try:
        state.undo(step)
    except MemdashError as error:
        current_tab().notice = str(error)


def _delete() -> None:
    tab = current_tab()
    try:
        forget(tab.workspace.owner)
        tab.workspace.delete()
    except MemdashError as error:
        tab.notice = str(error)
        return
    tab.view, tab.opened = {}, None
    tab.notice = "Your workspace is deleted."
