"""What one browser tab holds between reruns: its workspace, and what is on its screen."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.memories.options import DEFAULT_BUDGET
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.store.runs import SavedRun
from memdash.store.workspace import Transaction, Workspace
from memdash.store.workspace_file import Step, workspaces_path
from memdash.ui import cookies


@dataclass
class OpenedRun:
    saved: SavedRun
    run: Run
    terms: dict[str, str]  # at first the run's own; a visitor may try others


@dataclass
class Tab:
    workspace: Workspace
    not_kept: str = ""  # why the workspace is only in memory, if it is
    arrived: bool = False
    settings: Spec = field(default_factory=Spec)
    selection: list[str] | None = None  # as the sidebar last drew it
    suited_budget: int = DEFAULT_BUDGET
    budget_is_chosen: bool = False  # by the visitor or their link, so it no longer follows the data
    opened: OpenedRun | None = None
    # The conversations of a saved run that this rerun closed. Its edits are still edits of these.
    just_closed: Mapping[str, Scenario] = field(default_factory=dict)
    # A widget's value cannot be set once it is drawn, so a page's choice for the sidebar waits.
    next_values: dict[str, Any] = field(default_factory=dict)
    given: dict[str, tuple[str, Any]] = field(default_factory=dict)  # the latest, with its stamp
    changed: bool = False  # since the sidebar was drawn
    # For each `Kept` widget: the value that it last had, and what keeps a new one.
    widgets: dict[str, tuple[Any, Callable[[Any], None]]] = field(default_factory=dict)
    refused: dict[str, str | None] = field(default_factory=dict)  # typed, but not on disk
    clicks: dict[str, int] = field(default_factory=dict)  # the workspace's writes before each
    undo_offer: tuple[Step, float] | None = None  # with when it was done
    notice: str = ""  # stays until it is dismissed, or other conversations are shown

    @contextmanager
    def transaction(self, done: str | None = None) -> Iterator[Transaction]:
        """The workspace's transaction. If it fails, the screen stays as it was too."""
        before = dict(self.next_values), self.opened, self.changed
        try:
            with self.workspace.transaction(done) as transaction:
                yield transaction
        except BaseException:
            self.next_values, self.opened, self.changed = before
            raise


def current_tab() -> Tab:
    if "memdash-tab" not in st.session_state:
        st.session_state["memdash-tab"] = _new_tab()
    tab: Tab = st.session_state["memdash-tab"]
    return tab


def _new_tab() -> Tab:
    reason = "This browser sent no cookie. Allow cookies for this address, and reload."
    if secret := cookies.secret(cookies.WORKSPACE):
        try:
            return Tab(Workspace(workspaces_path(), secret))
        except MemdashError as error:
            reason = str(error)
    return Tab(Workspace(None, ""), not_kept=reason)
