"""Tables whose unsaved edits outlast a change of tab, a rerun and a reload."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.masking import masked, unmasked
from memdash.ui import state, widgets

Row = dict[str, Any]
Edits = dict[str, dict[str, tuple[Any, Any]]]  # by row and column: the cell before, and after

_DRAWN = "draft-tables"


class DraftTable:
    def __init__(self, kind: str, scenario: Scenario, rows: Mapping[str, Row]) -> None:
        self.name = f"{kind}@{state.conversation_id(scenario)}"
        self.rows = rows  # as saved, by a name that stays when turns are renumbered
        self.draft = state.Kept[Edits](f"draft-{self.name}", Edits, {})

    def edited(self) -> dict[str, Row]:
        """The rows with their edits, less any edit to a cell that has changed beneath it."""
        edits = unmasked(self.draft.get())
        return {
            name: row
            | {c: new for c, (old, new) in edits.get(name, {}).items() if row.get(c) == old}
            for name, row in self.rows.items()
        }

    def draw(self, **options: Any) -> None:
        """Shows the edited rows. `options` are those of `st.data_editor`."""
        # The widget remembers its edits, so it must be a new one whenever they no longer apply.
        version = st.session_state.get(f"version-{self.name}", 0)
        key = f"table-{self.name}-{version}-{widgets.fingerprint(self.rows)}"
        # While it is on screen it keeps the rows that it started with, or it would lose its place.
        start = f"start-{self.name}"
        if key not in st.session_state:
            st.session_state[start] = list(self.edited().values())
        st.session_state.setdefault(_DRAWN, {})[key] = self, st.session_state[start]
        st.data_editor(masked(st.session_state[start]), key=key, **options)

    def fill(self, column: str, value: object) -> None:
        """Sets a whole column, and keeps every other edit. For a button's callback."""
        record_edits()
        self.record(row | {column: value} for row in self.edited().values())
        self._renew()

    def discard_button(self) -> None:
        """Takes back every unsaved edit."""
        is_edited = self.edited() != self.rows
        key = f"discard-{self.name}"
        st.button("Discard", key, type="tertiary", disabled=not is_edited, on_click=self._discard)

    def _discard(self) -> None:
        st.session_state.pop(_DRAWN, None)  # or the edits on screen would be recorded again
        self.draft.clear()
        self._renew()

    def _renew(self) -> None:
        version = f"version-{self.name}"
        st.session_state[version] = st.session_state.get(version, 0) + 1

    def record(self, shown: Iterable[Row]) -> None:
        """Keeps as the draft every cell in which these rows differ from the saved ones."""
        edits = {
            name: {
                column: (old, row[column]) for column, old in saved.items() if row[column] != old
            }
            for (name, saved), row in zip(self.rows.items(), shown, strict=True)
        }
        self.draft.set({name: cells for name, cells in edits.items() if cells})


def record_edits() -> None:
    """Call first on a page: the rerun that brings an edit may be the one that closes its tab."""
    for key, (table, start) in st.session_state.pop(_DRAWN, {}).items():
        if key in st.session_state:
            cells = st.session_state[key]["edited_rows"]
            table.record(row | cells.get(place, {}) for place, row in enumerate(start))
