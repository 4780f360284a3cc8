"""One visitor's conversations, settings and run. Pages read and change them only through here.

A change is on disk at once, and the script reruns when the page ends, so that everything shows it.
Anything else that should outlive a reload, such as a filter or a draft, belongs in a `Kept`.
"""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import streamlit as st

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.conversation.selection import Selection
from memdash.core import MemdashError
from memdash.masking import watch
from memdash.memories.registry import is_built_in
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.store import runs
from memdash.store.records import to_json
from memdash.store.workspace_file import Step
from memdash.sweep.compare import run_benchmark
from memdash.ui import choices
from memdash.ui.cache import cached
from memdash.ui.choices import RUN, SELECTION
from memdash.ui.kept import PAGES, RUN_TERMS, TERMS
from memdash.ui.kept import Kept as Kept
from memdash.ui.kept import conversation_id as conversation_id
from memdash.ui.links import ALL_OWN, COLLECTIONS, is_private
from memdash.ui.tab import OpenedRun, current_tab

_OVERLAID = RUN_TERMS + "#"  # in the view: the number of the run whose terms it holds
_Batches = tuple[tuple[str, tuple[str, ...]], ...]  # an entry in the sidebar, and its members
_BATCHES: Kept[_Batches] = Kept("batches", _Batches, (), "workspace")
_BATCHES_KEPT = 50


def own_scenarios() -> tuple[Scenario, ...]:
    """What this visitor uploaded, generated or edited. Nobody else sees these."""
    return tuple(current_tab().workspace.conversations().values())


def selected_scenarios() -> tuple[Scenario, ...]:
    """The conversations chosen in the sidebar. Never empty."""
    if opened := current_tab().opened:
        return opened.run.scenarios
    listed = listed_scenarios()
    return Selection(successful_only=choices.SUCCESSFUL_ONLY.get()).of(listed) or listed


def listed_scenarios() -> tuple[Scenario, ...]:
    """The conversations that the sidebar names, whether or not they succeeded."""
    scenarios = known_scenarios()
    names = _selected_names() or [scenario.name for scenario in bundled_scenarios()]
    return tuple(scenarios[name] for name in names)


def add_scenarios(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    """Keep and select these. Returns them as kept.

    A name that is taken gets a number. One that was added before is not added again: the copy
    that is there is returned, with any tests that it has gained since.
    """
    workspace, known = current_tab().workspace, known_scenarios()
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
    held = known_scenarios().get(name)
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
            if held := tab.workspace.conversations().get(name):
                drafts = (key for key in tab.view if key.endswith(conversation_id(held)))
                tab.change(dict.fromkeys(drafts))
            tab.workspace.remove(name)
        known = known_scenarios()
        if (left := [name for name in selected if name in known]) != selected:
            _select(left)
    tab.changed = True


def select_scenarios(names: Iterable[str]) -> None:
    """Make these the sidebar's selection. Several become one entry, however many they are."""
    close_run()
    current_tab().notice = ""
    _select(list(dict.fromkeys(names)))


def selection_choices() -> dict[str, tuple[str, ...]]:
    """What the sidebar offers, and the conversations that each entry stands for."""
    scenarios = known_scenarios()
    groups = {ALL_OWN: tuple(current_tab().workspace.conversations()), **dict(_BATCHES.get())}
    for collection, title in COLLECTIONS.items():
        groups[title] = tuple(s.name for s in _bundled() if s.collection == collection)
    whole = {
        title: names for title, names in groups.items() if names and scenarios.keys() >= set(names)
    }
    return whole | {name: (name,) for name in scenarios}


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
    tab = current_tab()
    tab.undo_offer, tab.changed = None, True
    latest = tab.workspace.value(SELECTION.key)
    tab.workspace.undo(step.id)
    tab.view = tab.workspace.values(tab.place)
    if (restored := tab.workspace.value(SELECTION.key)) != latest:  # perhaps by another tab
        tab.change({SELECTION.key: restored})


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
    choices.MEMORIES.set(list(dict.fromkeys(("history", memory))))
    choices.SETTINGS["protocol"].set("fair")
    if budget:
        choices.SETTINGS["budget"].set(budget)


def go_to(page: str, values: Mapping[str, object]) -> None:
    """Open a page with these of its own values, by name, and the default for the rest."""
    tab, prefix = current_tab(), f"{PAGES}{page}/"
    tab.change(tab.cleared(prefix) | {prefix + k: json.dumps(v) for k, v in values.items()})
    st.switch_page(f"pages/{page}.py")


def current_run() -> Run:
    """The selected conversations under the current settings, or the saved run that is open."""
    return opened_run() or run_of(selected_scenarios(), current_spec())


def run_of(scenarios: Sequence[Scenario], spec: Spec) -> Run:
    key = ("run", spec, *(each.digest for each in scenarios))
    return cached(key, lambda report: run_benchmark(scenarios, spec, report), "Comparing memories")


def own_terms() -> dict[str, str]:
    """The visitor's prices, volume and constraints, as a saved run holds them."""
    read = dict(current_tab().read)
    values = (
        (kept, kept.get(among)) for key, (kept, among) in read.items() if key.startswith(TERMS)
    )
    return {kept.name: to_json(kept.kind, v) for kept, v in values if v != kept.default}


def load_run(saved: runs.SavedRun) -> Run:
    key = ("saved run", runs.runs_path(), saved.id, saved.saved_at)
    run = cached(key, lambda _: runs.load_run(saved.id), "Reading the run")
    watch(run.scenarios)
    return run


def open_run(saved: runs.SavedRun) -> None:
    """Show a saved run on every page, until the visitor goes back to their own settings."""
    load_run(saved)  # if it cannot be read, nothing changes
    current_tab().notice = ""
    RUN.set(saved.id)
    follow_run()


def follow_run() -> None:
    """Open the saved run that the view names, with its terms, or close one that it does not."""
    tab, number = current_tab(), RUN.get()
    if number and not runs.is_saved(number):
        tab.notice = f"Saved run {number} was deleted, so these are your own settings."
        RUN.clear()
        number = None
    if not number:
        tab.opened = None
        tab.change(tab.cleared(RUN_TERMS))
    elif not tab.opened or tab.opened.saved.id != number:
        saved = next(each for each in runs.list_runs() if each.id == number)
        try:
            tab.opened = OpenedRun(saved, load_run(saved))
        except MemdashError:
            RUN.clear()
            raise
        if tab.view.get(_OVERLAID) != str(number):
            held, names = saved.terms or {}, (kept.name for kept in choices.ALL)
            terms = {RUN_TERMS + name: held[name] for name in names if name in held}
            tab.change(tab.cleared(RUN_TERMS) | terms | {_OVERLAID: str(number)})


def opened_run() -> Run | None:
    opened = current_tab().opened
    return opened.run if opened else None


def close_run() -> None:
    tab = current_tab()
    if tab.opened:
        tab.just_closed = {scenario.name: scenario for scenario in tab.opened.run.scenarios}
        RUN.clear()
        follow_run()


def known_scenarios() -> dict[str, Scenario]:
    """The visitor's own conversations, then the bundled ones that none of those stands in for."""
    own = current_tab().workspace.conversations()
    return own | {each.name: each for each in _bundled() if each.name not in own}


def _bundled() -> tuple[Scenario, ...]:
    return bundled_scenarios() + bundled_agent_logs()


def _selected_names() -> list[str]:
    entries = selection_choices()
    return list(dict.fromkeys(name for entry in SELECTION.get(entries) for name in entries[entry]))


def _select(names: list[str]) -> None:
    """Several of the visitor's own become one entry, under a title that no other such set has."""
    with current_tab().transaction():
        if len(names) > 1 and is_private(names):
            batches, members = dict(_BATCHES.get()), tuple(names)
            title = f"{names[0]} + {len(names) - 1} more"
            titles = (f"{title} ({n})" if n > 1 else title for n in count(1))
            names = [next(each for each in titles if batches.get(each, members) == members)]
            _BATCHES.set(tuple((batches | {names[0]: members}).items())[-_BATCHES_KEPT:])
        SELECTION.set(names)
