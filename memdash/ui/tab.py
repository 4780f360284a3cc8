"""One browser tab: its workspace, and the one value that decides what its pages show.

That value is the tab's `view`. Widgets draw it, and the address and the workspace are written from
it. Nothing flows back but a visitor's edit, an arrival and the browser's Back.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.store.runs import SavedRun
from memdash.store.workspace import Transaction, Workspace
from memdash.store.workspace_file import Step, workspaces_path
from memdash.ui import cookies

if TYPE_CHECKING:
    from memdash.ui.kept import Drawn, Kept

View = Mapping[str, str]  # each value that is not its default, as JSON, under its `Kept.key`

TABS = "tab/"  # leads the names under which the workspace has a copy of each tab's view


@dataclass(frozen=True)
class OpenedRun:
    saved: SavedRun
    run: Run


@dataclass
class Tab:
    workspace: Workspace
    id: str = ""  # the same after a reload and after a restart of the server
    not_kept: str = ""  # why the workspace is only in memory, if it is
    view: View = field(default_factory=dict)
    arrived: bool = False
    page: str = ""  # the name of the one on screen
    # These two follow from the view, and are worked out as each run of the script begins.
    settings: Spec = field(default_factory=Spec)
    opened: OpenedRun | None = None
    # The conversations of a saved run that this rerun closed. Its edits are still edits of these.
    just_closed: Mapping[str, Scenario] = field(default_factory=dict)
    # The values that pages have read, by key, each with the choices that it was to be among.
    read: dict[str, tuple[Kept[Any], Collection[Any] | None]] = field(default_factory=dict)
    widgets: dict[str, Drawn] = field(default_factory=dict)  # by the name of the value
    changed: bool = False  # since this run began, so that what it has drawn may be out of date
    clicks: dict[str, int] = field(default_factory=dict)  # the workspace's writes before each
    undo_offer: tuple[Step, float] | None = None  # with when it was done
    notice: str = ""  # stays until it is dismissed, or other conversations are shown

    @property
    def place(self) -> str:
        """What leads the names of this tab's values in the workspace."""
        return f"{TABS}{self.id}/"

    def change(self, values: Mapping[str, str | None], *, lasting: bool = False) -> None:
        """Replace the view by one with these values, of which None is the default.

        With `lasting`, the browser's next new tab starts from them too.
        """
        try:
            with self.workspace.transaction():
                merged = {**self.view, **values}.items()
                self.view = MappingProxyType({k: text for k, text in merged if text is not None})
                for key, text in values.items():
                    self.workspace.set_value(self.place + key, text)
                    if lasting:
                        self.workspace.set_value(key, text)
        except MemdashError as error:
            self.notice = f"What you entered may not survive a reload. {error}"

    def cleared(self, prefix: str) -> dict[str, str | None]:
        """The change that puts every value whose key starts with `prefix` back to its default."""
        return {key: None for key in self.view if key.startswith(prefix)}

    @contextmanager
    def transaction(self, done: str | None = None) -> Iterator[Transaction]:
        """The workspace's transaction. If it fails, the screen stays as it was too."""
        before = self.view, self.opened, self.changed
        try:
            with self.workspace.transaction(done) as transaction:
                yield transaction
        except BaseException:
            self.view, self.opened, self.changed = before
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
            return Tab(Workspace(workspaces_path(), secret), cookies.tab_id())
        except MemdashError as error:
            reason = str(error)
    return Tab(Workspace(None, ""), not_kept=reason)
