"""One visitor's conversations, settings and run. Pages read and change them only through here.

A change is on disk at once, and app.py reruns when the page ends so that everything shows it.
Anything else that should outlive a reload, such as a draft or a receipt, belongs in a `Kept`.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import streamlit as st

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.memories.registry import is_built_in
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.store import runs
from memdash.store.workspace_file import Step
from memdash.ui import comparison, model_panel
from memdash.ui.cache import cached
from memdash.ui.kept import TERMS
from memdash.ui.kept import Kept as Kept
from memdash.ui.links import ALL_OWN, COLLECTIONS
from memdash.ui.tab import OpenedRun, current_tab

SELECTION = "conversations"  # the sidebar's widget key, and so its name in the URL
# Each tab has a selection and an opened run of its own. A new tab starts from the latest.
LAST_SELECTION: Kept[list[str]] = Kept("selection", list[str], [])
LAST_OPENED: Kept[int | None] = Kept("opened run", int | None, None)
# Unlike the other settings, this one decides whether the visitor's tests are asked at all.
HINDSIGHT = Kept("hindsight", str, "auto")

_Batches = tuple[tuple[str, tuple[str, ...]], ...]  # an entry in the sidebar, and its members
_BATCHES: Kept[_Batches] = Kept("batches", _Batches, (), shared=True)
_BATCHES_KEPT = 8


def own_scenarios() -> tuple[Scenario, ...]:
    """What this visitor uploaded, generated or edited. Nobody else sees these."""
    return tuple(current_tab().workspace.conversations().values())


def selected_scenarios() -> tuple[Scenario, ...]:
    """The conversations chosen in the sidebar. Never empty."""
    if opened := current_tab().opened:
        return opened.run.scenarios
    scenarios = _by_name()
    names = _selected_names() or [scenario.name for scenario in bundled_scenarios()]
    return tuple(scenarios[name] for name in names)


def add_scenarios(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    """Keep and select these. Returns them as kept.

    A name that is taken gets a number. One that was added before is not added again: the copy
    that is there is returned, with any tests that it has gained since.
    """
    workspace, known = current_tab().workspace, _by_name()
    taken = {*known, *COLLECTIONS.values(), ALL_OWN, *dict(_BATCHES.get())}
    origins, kept = workspace.origins(), []
    with current_tab().transaction():
        for scenario in scenarios:
            copy = origins.get(scenario.digest)
            if not copy and known.get(scenario.name) == scenario:
                copy = scenario
            if not copy:
                names = (f"{scenario.name} ({n})" if n > 1 else scenario.name for n in count(1))
                copy = replace(scenario, name=next(name for name in names if name not in taken))
            if not workspace.holds(copy.name):
                workspace.add(copy, scenario.digest)
            origins[scenario.digest] = copy
            taken.add(copy.name)
            kept.append(copy)
        if kept:
            select_scenarios(scenario.name for scenario in kept)
    return tuple(kept)


def replace_scenario(scenario: Scenario) -> None:
    """Keep a conversation's changed tests or corrections, beside any that another tab has made."""
    tab, name = current_tab(), scenario.name
    held = _by_name().get(name)
    in_run = {each.name: each for each in tab.opened.run.scenarios} if tab.opened else {}
    base = (in_run or tab.just_closed).get(name, held)
    if base == scenario:
        return
    with tab.transaction():
        selected = [] if in_run else _selected_names()
        if not (base and held and tab.workspace.edit(base, scenario, held)):
            (scenario,) = add_scenarios([scenario])
        if in_run or tab.just_closed:  # a saved run is a record, so the edit starts a live one
            select_scenarios([*selected, scenario.name])
    tab.changed = True


def remove_scenario(*names: str) -> None:
    """Forget some of the visitor's own conversations. An edited bundled one reverts."""
    tab, selected = current_tab(), _selected_names()
    with tab.transaction():
        for name in names:
            tab.workspace.remove(name)
        known = _by_name()
        if (left := [name for name in selected if name in known]) != selected:
            _select(left)
    tab.changed = True


def select_scenarios(names: Iterable[str]) -> None:
    """Make these the sidebar's selection. Several become one entry, however many they are."""
    close_run()
    _select(list(dict.fromkeys(names)))


def selection_choices() -> dict[str, tuple[str, ...]]:
    """What the sidebar offers, and the conversations that each entry stands for."""
    scenarios = _by_name()
    groups = {ALL_OWN: tuple(current_tab().workspace.conversations()), **dict(_BATCHES.get())}
    for collection, title in COLLECTIONS.items():
        groups[title] = tuple(s.name for s in _bundled() if s.collection == collection)
    whole = {
        title: names for title, names in groups.items() if names and scenarios.keys() >= set(names)
    }
    return whole | {name: (name,) for name in scenarios}


def shelve(name: str, scenarios: Iterable[Scenario]) -> None:
    """Keep conversations without offering them in the sidebar. With none, empty the shelf."""
    current_tab().workspace.shelve(name, tuple(scenarios))


def shelved(name: str) -> tuple[Scenario, ...]:
    return current_tab().workspace.shelf(name)


@contextmanager
def undoable(done: str) -> Iterator[None]:
    """Make the changes in the block all or none, and offer Undo beside the sentence `done`."""
    tab = current_tab()
    with tab.transaction(done) as transaction:
        yield
        current_tab()  # the last point at which a second click can stop this run
    if transaction.step:
        tab.undo_offer, tab.changed = (Step(transaction.step, done), time.monotonic()), True


def undo(step: Step) -> None:
    """Take back what an `undoable` block did, and keep whatever was done since."""
    tab, selection = current_tab(), LAST_SELECTION.get()
    tab.undo_offer, tab.changed = None, True
    tab.workspace.undo(step.id)
    if LAST_SELECTION.get() != selection:
        tab.next_values[SELECTION] = LAST_SELECTION.get()


def once(action: str) -> bool:
    """Ask after a click: false if it repeats one whose result is not on the screen yet.

    If the second click stopped the first before it had changed anything, it counts in its place.
    """
    tab = current_tab()
    return tab.clicks.setdefault(action, tab.workspace.writes) == tab.workspace.writes


def current_spec() -> Spec:
    """The settings to build memories with: the sidebar's, or those of the open saved run."""
    tab = current_tab()
    if not tab.opened:
        return tab.settings
    # Reopening a run must not call its model or import its plug-ins.
    spec = tab.opened.run.spec
    memories = tuple(name for name in spec.memories if is_built_in(name))
    return replace(spec, memories=memories or Spec().memories, model=None, model_roles=())


def use_setup(memory: str, budget: int | None) -> None:
    """Put this memory, beside full history, and this budget in the sidebar."""
    tab = current_tab()
    if tab.opened:
        add_scenarios(replace(each, hindsight=()) for each in tab.opened.run.scenarios)
    tab.next_values |= {"memories": list(dict.fromkeys(("history", memory))), "protocol": "fair"}
    tab.next_values |= {"budget": budget} if budget else {}
    tab.changed = True


def use_hindsight() -> None:
    """Turn the sidebar's hindsight tests on, also for conversations that have questions."""
    HINDSIGHT.set("on")


def current_run() -> Run:
    """The selected conversations under the current settings, or the saved run that is open."""
    return run_in_steps()[1]()


def run_in_steps() -> tuple[Run, Callable[[], Run]]:
    """`current_run` as soon as it has its evidence, and a function that gives it whole."""
    scenarios, spec = selected_scenarios(), current_spec()
    opened = current_tab().opened
    if whole := opened.run if opened else model_panel.model_run(scenarios, spec):
        return whole, lambda: whole
    return comparison.in_steps(scenarios, spec)


def save_run(run: Run, title: str) -> int:
    """Save a run with this visitor's prices, volume and constraints. Returns its number."""
    return runs.save_run(run, title, current_tab().workspace.values(TERMS), again=False)


def load_run(saved: runs.SavedRun) -> Run:
    key = ("saved run", runs.runs_path(), saved.id, saved.saved_at)
    return cached(key, lambda _: runs.load_run(saved.id), "Reading the run")


def open_run(saved: runs.SavedRun) -> None:
    """Show a saved run on every page, until the visitor goes back to their own settings."""
    tab, run = current_tab(), load_run(saved)
    LAST_OPENED.set(saved.id)
    tab.opened, tab.changed = OpenedRun(saved, run, dict(saved.terms or {})), True
    tab.notice = ""


def opened_run() -> tuple[Run, str] | None:
    """The saved run that is open, with its title."""
    opened = current_tab().opened
    return (opened.run, opened.saved.name) if opened else None


def close_run() -> None:
    tab = current_tab()
    if tab.opened:
        tab.just_closed = {scenario.name: scenario for scenario in tab.opened.run.scenarios}
        tab.opened, tab.changed = None, True
        LAST_OPENED.clear()


def _by_name() -> dict[str, Scenario]:
    """The visitor's own conversations, then the bundled ones that none of those stands in for."""
    own = current_tab().workspace.conversations()
    return own | {each.name: each for each in _bundled() if each.name not in own}


def _bundled() -> tuple[Scenario, ...]:
    return bundled_scenarios() + bundled_agent_logs()


def _selected_names() -> list[str]:
    selection = current_tab().next_values.get(SELECTION, st.session_state.get(SELECTION, ()))
    choices = selection_choices()
    return list(dict.fromkeys(name for entry in selection for name in choices.get(entry, ())))


def _select(names: list[str]) -> None:
    tab, selection = current_tab(), names
    with tab.transaction():
        if len(names) > 1:
            selection = [f"{names[0]} + {len(names) - 1} more"]
            known = _by_name().keys()
            whole = [pair for pair in _BATCHES.get() if known >= set(pair[1])]
            batches = dict([*whole[1 - _BATCHES_KEPT :], (selection[0], tuple(names))])
            _BATCHES.set(tuple(batches.items()))
        LAST_SELECTION.set(selection)
    tab.next_values[SELECTION], tab.changed = selection, True
