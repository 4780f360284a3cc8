"""The two moments at which the view is read from outside: a tab's arrival, and Back."""

import json
import time

import streamlit as st

from memdash.conversation.receipt import quoted
from memdash.memories.registry import memory_kinds
from memdash.store.handover import handed_to
from memdash.store.workspace import SHARED
from memdash.store.workspace_file import RETENTION_DAYS
from memdash.ui import choices, cookies, imports, state
from memdash.ui.kept import PAGES, WHOLE, conversation_id
from memdash.ui.tab import TABS, Tab

_HANDED_OVER, _ARRIVED = "handed over", "arrived"
_TABS_KEPT = 50


def arrive(tab: Tab) -> None:
    """A tab starts as it was before its reload, or a new one from the visitor's latest choices.
    Its link then has the last word."""
    if day := tab.workspace.expired_after:
        tab.notice = (
            f"Your workspace was deleted, as it had not been used for {RETENTION_DAYS} days "
            f"(since {day})."
        )
    own = tab.workspace.values(tab.place)
    _forget_old_tabs(tab)
    tab.change({**(own or _latest(tab)), _ARRIVED: str(time.time())})
    state.follow_run()
    _take_handover(tab)
    read_link(tab, is_back=bool(own) and cookies.came_by_back())


def read_link(tab: Tab, *, is_back: bool) -> None:
    """Take the view that the address names. A link that memdash wrote names all of it; one that
    was typed leaves the conversations and the prices as they are, unless it names them.

    Back changes no price or constraint, and only the visitor turns "Leave the text out" off.
    """
    linked = {name: st.query_params.get_all(name) for name in st.query_params}
    is_whole = linked.pop(WHOLE[0], None) == [WHOLE[1]]
    if is_back and not is_whole:  # that page was left before it had written its link
        return
    if "memories" in linked:
        linked["memories"] = _memory_names(tab, linked["memories"])
    texts = {name: json.dumps(v[0] if len(v) == 1 else v) for name, v in linked.items() if v}

    run = choices.RUN.get()
    if is_whole or "run" in texts or "conversations" in texts:
        tab.change({choices.RUN.key: texts.get("run")})
        state.follow_run()
    unread = {"run"}
    if tab.opened or "run" in texts:  # the run has its own conversations, memories and agents
        unread |= {"sidebar", "agents"}
    is_new_run = tab.opened and run != choices.RUN.get()
    if (is_back and not is_new_run) or ("run" in texts and not tab.opened):
        unread.add("terms")  # nor do the prices of a run that is gone pass for the visitor's
    changes = tab.cleared(f"{PAGES}{tab.page}/")
    for kept in choices.ALL:
        text = texts.pop(kept.name, None)
        try:
            kept.parsed(text)
        except ValueError:
            given = quoted(", ".join(linked[kept.name]))
            text, tab.notice = None, f'This link has {given} for "{kept.name}", which is left out.'
        lasts = kept is choices.NO_TEXT or (
            not is_whole and (kept.lasting or kept.scope == "terms")
        )
        if (text or not lasts) and unread.isdisjoint((kept.name, kept.scope)):
            changes[kept.key] = text
    tab.change(changes | {f"{PAGES}{tab.page}/{name}": text for name, text in texts.items()})
    known = choices.SELECTION.get(state.selection_choices())
    if "conversations" in linked and len(known) < len(choices.SELECTION.get()):
        tab.notice = tab.notice or (
            "This link names a conversation that is not in this browser's workspace, so you see "
            "others. To share one, save a run and send its link."
        )


def _latest(tab: Tab) -> dict[str, str]:
    """What any tab last chose. Format 1 kept drafts among these, by their conversation's name:
    the first tab to find them takes them over."""
    values = tab.workspace.values("").items()
    latest = {key: text for key, text in values if not key.startswith((TABS, SHARED))}
    with tab.transaction():
        for scenario in sorted(state.known_scenarios().values(), key=lambda each: -len(each.name)):
            for key in [key for key in latest if key.endswith(f"-{scenario.name}")]:
                draft = key.removesuffix(f"-{scenario.name}")
                latest[f"{draft}@{conversation_id(scenario)}"] = latest.pop(key)
                tab.workspace.set_value(key, None)
    return latest


def _forget_old_tabs(tab: Tab) -> None:
    values = tab.workspace.values(TABS)
    others = {key.partition("/")[0] for key in values} - {tab.id}
    by_age = sorted(others, key=lambda other: -float(values.get(f"{other}/{_ARRIVED}", 0)))
    old = set(by_age[_TABS_KEPT:])
    with tab.transaction():
        for key in values:
            if key.partition("/")[0] in old:
                tab.workspace.set_value(TABS + key, None)


def _take_handover(tab: Tab) -> None:
    handover = handed_to(cookies.secret(cookies.INVITATION))
    if handover and tab.workspace.value(_HANDED_OVER) != (launch := json.dumps(handover.launch)):
        with tab.transaction():
            added = [imports.keep(each, add_all=True) for each in handover.imports]
            state.select_scenarios(scenario.name for each in added for scenario in each)
            tab.workspace.set_value(_HANDED_OVER, launch)


def _memory_names(tab: Tab, linked: list[str]) -> list[str]:
    """A link may name memories as `--memory` does, or by their labels."""
    names = {kind.label: name for name, kind in memory_kinds().items()}
    names |= {name: name for name in memory_kinds()}
    found = []
    for each in linked:
        for part in [each] if each in names else filter(None, each.split(",")):
            # A "+" in a URL arrives as a space.
            if name := names.get(part) or names.get(part.strip().replace(" ", "+")):
                found.append(name)
            else:
                tab.notice = f"This link names a memory that memdash does not have: {quoted(part)}."
    return found
