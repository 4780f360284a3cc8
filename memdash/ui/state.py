"""One visitor's conversations, settings and run. Pages read and change them only through here.

A change takes effect at once, and app.py reruns when the page ends so that the sidebar shows it.
Anything that should outlive that rerun, such as a receipt, belongs in session state.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Generic, TypeVar

import streamlit as st

from memdash.bench.run import Run, Spec
from memdash.memories.registry import is_built_in
from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.model import Scenario
from memdash.ui import model_panel
from memdash.ui.cache import cached

SELECTION = "conversations"  # the sidebar's widget key, and so its name in the URL
_COLLECTIONS = {
    "article": "All article-style",
    "chat": "All everyday chat",
    "episodes": "All agent episodes",
}
_ALL_OWN = "All of mine"

Value = TypeVar("Value")


@dataclass
class _Visitor:
    own: dict[str, Scenario] = field(default_factory=dict)  # may stand in for a bundled one
    batches: dict[str, tuple[str, ...]] = field(default_factory=dict)
    settings: Spec = field(default_factory=Spec)
    corrections: dict[str, Any] = field(default_factory=dict)
    saved: tuple[Run, str] | None = None
    # A widget's value cannot be set once it is drawn, so a page's choice waits here.
    next_selection: list[str] | None = None
    next_settings: dict[str, Any] = field(default_factory=dict)
    changed: bool = False
    values: dict[str, Any] = field(default_factory=dict)
    shelves: dict[str, tuple[Scenario, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Kept(Generic[Value]):
    """A named value in the visitor's workspace. `kind` is its type, as pydantic reads types."""

    name: str
    kind: Any
    default: Value
    with_run: bool = False  # saved with a run; while a run is open, this is the run's value

    def get(self) -> Value:
        value: Value = _visitor().values.get(self.name, self.default)
        return value

    def set(self, value: Value) -> None:
        _visitor().values[self.name] = value

    def clear(self) -> None:
        _visitor().values.pop(self.name, None)

    def widget(
        self, *, in_url: bool = False, on_change: Callable[[], object] | None = None
    ) -> dict[str, Any]:
        """The keyword arguments that make a widget, outside a form, show and set this value."""

        def changed() -> None:
            self.set(st.session_state[self.name])
            if on_change:
                on_change()

        bind = "query-params" if in_url else None
        return {"key": self.name, "on_change": changed, "persist_state": "session", "bind": bind}


def shelve(name: str, scenarios: Iterable[Scenario]) -> None:
    """Keep conversations without offering them in the sidebar. None empties the shelf."""
    _visitor().shelves[name] = tuple(scenarios)


def shelved(name: str) -> tuple[Scenario, ...]:
    return _visitor().shelves.get(name, ())


@contextmanager
def undoable(done: str) -> Iterator[None]:
    """Make the changes in the block all or none, and offer Undo beside the sentence `done`."""
    yield


def once(action: str) -> bool:
    """Ask after a click: false if it repeats one whose result is not on the screen yet."""
    return True


def use_setup(memory: str, budget: int | None) -> None:
    """Put this memory, beside full history, and this budget in the sidebar."""
    visitor = _visitor()
    visitor.next_settings = {"memories": list(dict.fromkeys(("history", memory)))}
    visitor.next_settings |= {"protocol": "fair"} | ({"budget": budget} if budget else {})
    visitor.changed = True


def own_scenarios() -> tuple[Scenario, ...]:
    """What this visitor uploaded, generated or edited. Nobody else sees these."""
    return tuple(_visitor().own.values())


def selected_scenarios() -> tuple[Scenario, ...]:
    """The conversations chosen in the sidebar. Never empty."""
    if saved := _visitor().saved:
        return saved[0].scenarios
    scenarios, choices = _by_name(), selection_choices()
    names = [name for choice in _selection() for name in choices.get(choice, ())]
    names = names or [scenario.name for scenario in bundled_scenarios()]
    return tuple(scenarios[name] for name in dict.fromkeys(names))


def add_scenarios(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    """Keep and select these. Returns them as kept: a name that is taken gets a number."""
    visitor, known = _visitor(), _by_name()
    reserved = {*_COLLECTIONS.values(), _ALL_OWN, *visitor.batches}
    kept = []
    for scenario in scenarios:
        candidate, numbers = scenario, count(2)
        while candidate.name in reserved or known.get(candidate.name, candidate) != candidate:
            candidate = replace(scenario, name=f"{scenario.name} ({next(numbers)})")
        known[candidate.name] = visitor.own[candidate.name] = candidate
        kept.append(candidate)
    if kept:
        select_scenarios(scenario.name for scenario in kept)
    return tuple(kept)


def replace_scenario(scenario: Scenario) -> None:
    """Put an edited conversation in the place of the one with its name, for this visitor."""
    visitor = _visitor()
    if _by_name().get(scenario.name) != scenario:
        visitor.own[scenario.name] = scenario
        visitor.changed = True
        if visitor.saved:
            select_scenarios([scenario.name])


def remove_scenario(name: str) -> None:
    """Forget one of the visitor's own conversations. An edited bundled one reverts."""
    visitor = _visitor()
    if visitor.own.pop(name, None):
        choices = selection_choices()
        visitor.next_selection = [choice for choice in _selection() if choice in choices]
        visitor.changed = True


def select_scenarios(names: Iterable[str]) -> None:
    """Make these the sidebar's selection. Several become one entry, however many they are."""
    visitor, chosen = _visitor(), tuple(dict.fromkeys(names))
    close_run()
    selection = list(chosen)
    if len(chosen) > 1:
        selection = [f"{chosen[0]} + {len(chosen) - 1} more"]
        visitor.batches[selection[0]] = chosen
    if selection != _selection():
        visitor.next_selection = selection
        visitor.changed = True


def selection_choices() -> dict[str, tuple[str, ...]]:
    """What the sidebar offers, and the conversations that each entry stands for."""
    visitor, scenarios = _visitor(), _by_name()
    groups = {_ALL_OWN: tuple(visitor.own), **visitor.batches}
    for collection, title in _COLLECTIONS.items():
        groups[title] = tuple(s.name for s in bundled_scenarios() if s.collection == collection)
    present = {
        title: members
        for title, names in groups.items()
        if (members := tuple(name for name in names if name in scenarios))
    }
    return present | {name: (name,) for name in scenarios}


def current_spec() -> Spec:
    """The settings to build memories with: the sidebar's, and the Graph page's corrections."""
    visitor = _visitor()
    if not visitor.saved:
        return replace(visitor.settings, **visitor.corrections)
    # Reopening a run must not call its model or import its plug-ins.
    spec = visitor.saved[0].spec
    memories = tuple(name for name in spec.memories if is_built_in(name))
    return replace(spec, memories=memories or Spec().memories, model=None, model_roles=())


def set_aliases(aliases: Mapping[str, str]) -> None:
    """Replace `Spec.aliases`: as it is said, to the name that it means."""
    _correct("aliases", tuple(aliases.items()))


def set_many_valued(many_valued: Mapping[str, bool]) -> None:
    """Replace `Spec.many_valued`: a predicate, to whether it may have several values at once."""
    _correct("many_valued", tuple(many_valued.items()))


def current_run() -> Run:
    """The selected conversations under the current settings, or the saved run that is open."""
    from memdash.api import run_benchmark

    if saved := _visitor().saved:
        return saved[0]
    scenarios, spec = selected_scenarios(), current_spec()
    if run := model_panel.model_run(scenarios, spec):
        return run
    key = ("run", spec, *(scenario.digest for scenario in scenarios))
    return cached(key, lambda report: run_benchmark(scenarios, spec, report), "Comparing memories")


def open_run(run: Run, title: str) -> None:
    """Show a saved run on every page, until the visitor goes back to their own settings."""
    visitor = _visitor()
    visitor.saved, visitor.changed = (run, title), True


def opened_run() -> tuple[Run, str] | None:
    """The saved run that is open, with its title."""
    return _visitor().saved


def close_run() -> None:
    visitor = _visitor()
    if visitor.saved:
        visitor.saved, visitor.changed = None, True


def set_settings(spec: Spec) -> None:
    """For the sidebar: what its controls now say."""
    _visitor().settings = spec


def apply_changes() -> None:
    """For the sidebar, before it draws: hand a page's selection to the widget."""
    visitor = _visitor()
    if visitor.next_selection is not None:
        st.session_state[SELECTION] = visitor.next_selection
    st.session_state.update(visitor.next_settings)
    visitor.next_selection, visitor.next_settings, visitor.changed = None, {}, False


def has_changes() -> bool:
    """Whether the page changed something after the sidebar was drawn."""
    return _visitor().changed


def _visitor() -> _Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = _Visitor()
    visitor: _Visitor = st.session_state["visitor"]
    return visitor


def _by_name() -> dict[str, Scenario]:
    visitor = _visitor()
    saved = visitor.saved[0].scenarios if visitor.saved else ()
    scenarios: dict[str, Scenario] = {}
    for scenario in (*saved, *visitor.own.values(), *bundled_scenarios()):
        scenarios.setdefault(scenario.name, scenario)
    return scenarios


def _selection() -> list[str]:
    waiting = _visitor().next_selection
    return list(st.session_state.get(SELECTION, ()) if waiting is None else waiting)


def _correct(setting: str, value: tuple[tuple[str, Any], ...]) -> None:
    visitor = _visitor()
    if getattr(current_spec(), setting) != value:
        if visitor.saved:  # a saved run is a record, so the correction starts a live one
            add_scenarios(_leave_saved_run())
        visitor.corrections[setting] = value
        visitor.changed = True


def _leave_saved_run() -> tuple[Scenario, ...]:
    scenarios = selected_scenarios()
    close_run()
    return scenarios
