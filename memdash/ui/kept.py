"""Named values that last in the visitor's workspace, and the widgets that show them."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from memdash.core import MemdashError
from memdash.store.records import from_json, to_json
from memdash.store.workspace import SHARED
from memdash.ui.tab import current_tab

Value = TypeVar("Value")

TERMS = "terms/"  # leads the names of the values that are saved with a run


@dataclass(frozen=True)
class Kept(Generic[Value]):
    """A named value in the visitor's workspace. `kind` is its type, as pydantic reads types."""

    name: str
    kind: Any
    default: Value
    with_run: bool = False  # saved with a run; while a run is open, this is the run's value
    shared: bool = False  # a list that tabs add to, in place of a value that each has for itself

    def get(self) -> Value:
        """The value, or the default if there is none of this type."""
        _keep_edit(self.name)
        text = self._stored()
        try:
            value: Value = self.default if text is None else from_json(self.kind, text)
        except (ValueError, MemdashError):
            return self.default
        return value

    def set(self, value: Value) -> None:
        """Keep this value. If it is the one already kept, nothing is written."""
        _keep_edit(self.name)
        if self._text(value) != self._stored():
            self._store(self._text(value))
            tab = current_tab()
            tab.changed |= self.name in tab.widgets

    def clear(self) -> None:
        self.set(self.default)

    def widget(self, *, in_url: bool = False) -> dict[str, Any]:
        """The keyword arguments that make a widget show and set this value.

        Give the widget the same default. With `in_url`, a link's value replaces the one kept.
        """
        tab, value = current_tab(), self.get()
        is_new = self.name not in st.session_state
        spelled = str(value).lower() if isinstance(value, bool) else str(value)
        is_linked = is_new and in_url and st.query_params.get(self.name, spelled) != spelled
        shown = self.default if is_new else st.session_state[self.name]
        if self._text(shown) != self._text(value) and not is_linked:
            st.session_state[self.name] = value
            if is_new and in_url:  # Streamlit does this itself only for a widget already drawn
                st.query_params[self.name] = spelled
        tab.widgets[self.name] = self._text(value), self._take
        arguments = {"key": self.name, "persist_state": "session"}
        return arguments | {"bind": "query-params" if in_url else None}

    def _take(self, shown: Value) -> None:
        tab, text = current_tab(), self._text(shown)
        if text != tab.widgets[self.name][0]:
            try:
                self._store(text)
            except MemdashError as error:
                tab.refused[self.name] = text
                tab.notice = f"What you entered will not survive a reload. {error}"
            tab.widgets[self.name] = text, self._take

    def _text(self, value: Value) -> str | None:
        text = to_json(self.kind, value)
        return None if text == to_json(self.kind, self.default) else text

    def _stored(self) -> str | None:
        tab = current_tab()
        if self.with_run and tab.opened:
            return tab.opened.terms.get(self.name)
        return tab.refused.get(self.name, tab.workspace.value(self._key))

    def _store(self, text: str | None) -> None:
        tab = current_tab()
        if not (self.with_run and tab.opened):
            tab.workspace.set_value(self._key, text)
            tab.refused.pop(self.name, None)
        elif text is None:
            tab.opened.terms.pop(self.name, None)
        else:
            tab.opened.terms[self.name] = text

    @property
    def _key(self) -> str:
        return (TERMS if self.with_run else SHARED if self.shared else "") + self.name


def keep_edits() -> None:
    """Keep what the visitor has entered in any `Kept` widget."""
    for name in list(current_tab().widgets):
        _keep_edit(name)


def _keep_edit(name: str) -> None:
    # Not the widget's callback: Streamlit drops that when a click follows the edit at once.
    widgets = current_tab().widgets
    if name in widgets and name in st.session_state:
        widgets[name][1](st.session_state[name])
