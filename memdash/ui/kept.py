"""The fields of a tab's view: how a page declares one, reads it and draws it.

    LOG = Kept("log", bool, False, scope="page")
    st.toggle("Log scale", **LOG.widget())
    LOG.get(), LOG.set(True)

| Scope | Holds | In the link |
|---|---|---|
| tab | Drafts, and whatever else is this tab's alone | Never |
| page | One page's filters and picks | Of that page |
| sidebar | What all pages run on | Of every page, unless a saved run is open |
| terms | Prices and constraints, which are saved with a run | Of every page |
| everywhere | Any other choice that holds on all pages | Of every page |
| workspace | A list that all of a browser's tabs add to. It is no part of the view. | Never |

Those in the link of every page are declared in choices.py.
"""

import hashlib
import json
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar, get_origin

import streamlit as st
from cachetools import LRUCache, cached
from streamlit.runtime.scriptrunner import get_script_run_ctx

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.store.records import from_json, to_json
from memdash.store.workspace import SHARED
from memdash.ui import links
from memdash.ui.tab import current_tab

Value = TypeVar("Value")

TERMS, RUN_TERMS, PAGES = "terms/", "run/", "page/"  # lead the keys of those scopes
WHOLE = ("rest", "default")  # in a link: whatever it does not name has its default


@dataclass(frozen=True)
class Kept(Generic[Value]):
    """One named value. `kind` is its type, as pydantic reads types."""

    name: str  # in the link, and the key of its widget until something else changes the value
    kind: Any
    default: Value
    scope: Literal["tab", "page", "sidebar", "terms", "everywhere", "workspace"] = "tab"
    private: bool = False  # holds names from the visitor's files, so the link has codes for them
    lasting: bool = False  # a new tab starts from the latest, as it does for all terms
    stored_as: str = ""  # its key, where that is not its name

    def of(self, scenario: Scenario) -> "Kept[Value]":
        """This draft, for one conversation. Another that takes its name does not get it."""
        return replace(self, name=f"{self.name}@{conversation_id(scenario)}")

    @property
    def key(self) -> str:
        tab = current_tab()
        if self.scope == "terms":  # a saved run's lie over the visitor's, and never replace them
            return (RUN_TERMS if tab.opened else TERMS) + self.name
        prefixes = {"page": f"{PAGES}{tab.page}/", "workspace": SHARED}
        return prefixes.get(self.scope, "") + (self.stored_as or self.name)

    def get(self, among: Collection[Any] | None = None) -> Value:
        """The value. It is the default if the one held is not of this type, or not `among` these.

        A list loses just the items that are not. A private value needs `among`, to read codes.
        """
        tab, key = current_tab(), self.key
        if among is not None or key not in tab.read:
            tab.read[key] = self, among
        try:
            value: Any = self.parsed(self._held())
        except (ValueError, MemdashError):
            return self.default
        if among is not None and value != self.default:
            items = value if isinstance(value, list) else [value]
            if self.private and not all(item in among for item in items):
                by_code = {links.spelled(name): name for name in among}
                items = [by_code.get(item, item) for item in items]
            found = [item for item in items if item in among]
            value = found if isinstance(value, list) else next(iter(found), self.default)
        return value

    def parsed(self, text: str | None) -> Value:
        """The value in stored or linked JSON. Raises ValueError if it is of another type."""
        if text is None:
            return self.default
        if get_origin(self.kind) is list and not text.startswith("["):  # a link's only item
            text = "[]" if text == '""' else f"[{text}]"
        value: Value = from_json(self.kind, text)
        return value

    def set(self, value: Value) -> None:
        """Change the value. If anything has been drawn from the old one, the script reruns."""
        tab, text = current_tab(), self._text(value)
        if text == self._held():
            return
        if self.scope == "workspace":
            tab.workspace.set_value(self.key, text)
            return
        tab.change({self.key: text}, lasting=self.lasting or self.key.startswith(TERMS))
        tab.changed |= self.scope != "tab" or self.name in tab.widgets
        if (context := get_script_run_ctx()) and context.fragment_ids_this_run:
            write_link()  # nothing else will, in a fragment's rerun

    def clear(self) -> None:
        self.set(self.default)

    def widget(
        self,
        among: Collection[Any] | None = None,
        *,
        instead: Any = None,
        then: Callable[[], object] | None = None,
    ) -> dict[str, Any]:
        """The keyword arguments that make a widget show this value, and change it when edited.

        `among` is the widget's options or range. It shows `instead` while the value is None, for
        a default that depends on the data. `then` runs after an edit, to change other values.
        """
        tab, value = current_tab(), self.get(among)
        shown = instead if value is None else value
        page = "" if self.scope == "sidebar" else tab.page
        now = Drawn(self, self.key, shown, among if isinstance(among, range) else None, page, then)
        if before := tab.widgets.get(self.name):
            # The browser reports every widget's value with each click, however old that value is.
            # So a value from elsewhere gets a new widget, and what the old one says is unheard.
            same = (before.key, before.shown, before.limits) == (now.key, shown, now.limits)
            now = replace(now, number=before.number + (not same))
        tab.widgets[self.name] = now
        # Not on every run: it would replace whatever the visitor has entered since the run began.
        if not before or before.page != page or st.session_state.get(now.widget_key, ...) != shown:
            st.session_state[now.widget_key] = shown
        return {"key": now.widget_key, "on_change": take_edits, "persist_state": "session"}

    def in_link(self, among: Collection[Any] | None) -> list[str]:
        """The value as a link writes it. Empty for the default."""
        if (text := self._text(self.get(among))) is None:
            return []
        items = plain if isinstance(plain := json.loads(text), list) else [plain]
        words = [i if isinstance(i, str) else json.dumps(i).removesuffix(".0") for i in items]
        return [links.spelled(word) if self.private else word for word in words] or [""]

    def _text(self, value: Value) -> str | None:
        return None if value == self.default else to_json(self.kind, value)

    def _held(self) -> str | None:
        tab = current_tab()
        is_shared = self.scope == "workspace"
        return tab.workspace.value(self.key) if is_shared else tab.view.get(self.key)


@dataclass(frozen=True)
class Drawn:
    """The widget that last drew a value."""

    kept: Kept[Any]
    key: str  # of the value in the view
    shown: Any
    limits: range | None  # Streamlit resets a widget whose limits change
    page: str
    then: Callable[[], object] | None
    number: int = 0

    @property
    def widget_key(self) -> str:
        return self.kept.name + (f"~{self.number}" if self.number else "")


def take_edits() -> None:
    """Put in the view what the visitor has entered, which is where a widget differs from before.

    It looks at all widgets, since Streamlit drops a callback when a click follows an edit at once.
    """
    tab = current_tab()
    for name, drawn in list(tab.widgets.items()):
        entered = st.session_state.get(drawn.widget_key, drawn.shown)
        if entered != drawn.shown and drawn.key == drawn.kept.key:
            drawn.kept.set(entered)
            tab.widgets[name] = replace(drawn, shown=entered)
            if drawn.then:
                drawn.then()


def write_link() -> None:
    """Put the view in the browser's address: the settings of all pages, and this page's own."""
    tab = current_tab()
    scopes = ("page", "terms", "everywhere", *(() if tab.opened else ("sidebar",)))
    link = {
        kept.name: words
        for key, (kept, among) in list(tab.read.items())
        if kept.scope in scopes and key == kept.key and (words := kept.in_link(among))
    }
    st.query_params.from_dict(link | {WHOLE[0]: [WHOLE[1]], "page": [tab.page]})  # see frame.js


@cached(LRUCache(256), key=lambda scenario: scenario.digest, lock=threading.Lock())
def conversation_id(scenario: Scenario) -> str:
    """Tells a conversation from any other of its name, and stays when its tests change."""
    said = (scenario.name, [turn.line for turn in scenario.turns])
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:16]
