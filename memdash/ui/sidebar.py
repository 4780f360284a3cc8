"""The settings that every page shares."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import streamlit as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.conversation.selection import Selection
from memdash.core import missing_extra
from memdash.memories.options import DEFAULT_BUDGET
from memdash.memories.registry import DEFAULT_MEMORIES, memory_kinds
from memdash.replay.spec import SINGLES, Spec
from memdash.report.budget import suitable_budget
from memdash.report.style import label
from memdash.store.runs import PRICE_LIST
from memdash.ui import choices, secrets, settings, state, workspace_panel
from memdash.ui.cache import cached
from memdash.ui.tab import OpenedRun, Tab, current_tab
from memdash.ui.widgets import escape

_PROTOCOLS = {
    "fair": "Every memory gets the same text, the same budget and the same reader.",
    "article": "The published benchmark's rules: no budget, and the graph is given the facts.",
}


def draw() -> None:
    """Draw the controls and record what they say."""
    tab = current_tab()
    with st.sidebar:
        with st.container():
            if tab.opened:
                _saved_run(tab.opened)
                secrets.draw_count()
            else:
                _conversations(tab)
                secrets.draw_count()
                chosen = _basics()
                with st.expander("Advanced"):
                    advanced = (name for name, each in SINGLES.items() if each.advanced)
                    chosen |= {name: settings.widget(name) for name in advanced}
        workspace_panel.panel()
    if not tab.opened:  # checked last, so that a refusal leaves every control on the screen
        tab.settings = settings.allowed(Spec(**chosen))


def _conversations(tab: Tab) -> None:
    entries = state.selection_choices()
    st.multiselect(
        "Conversations",
        entries,
        placeholder="Bundled chats",
        select_all=False,
        help="Choose collections or single conversations, or type to search. What you upload is "
        "yours alone.",
        **choices.SELECTION.widget(entries, then=lambda: setattr(tab, "notice", "")),
    )
    listed = state.listed_scenarios()
    if 0 < (successes := len(Selection(successful_only=True).of(listed))) < len(listed):
        st.toggle(
            "Successful runs only",
            help="A run that failed may have used the wrong values, and they become tests too. "
            f"This keeps the {successes:,} of {len(listed):,} that their logs record as a success.",
            **choices.SUCCESSFUL_ONLY.widget(),
        )


def _basics() -> dict[str, Any]:
    memories = _memories()
    protocol = settings.widget("protocol")
    st.caption(_PROTOCOLS[protocol])
    budget = _budget(is_used=protocol == "fair")
    embeddings = settings.widget("embeddings")
    if embeddings and not find_spec("onnxruntime"):
        st.warning(escape(str(missing_extra("This", "embeddings"))))
        embeddings = False
    kinds = memory_kinds()
    usable = [name for name in memories if embeddings or not kinds[name].needs_embeddings]
    if waiting := [kinds[name].label for name in memories if name not in usable]:
        st.warning(f"Left out until Embeddings is on: {escape(', '.join(waiting))}.")
    if protocol == "article" and (others := [n for n in usable if n not in DEFAULT_MEMORIES]):
        names = escape(", ".join(kinds[name].label for name in others))
        st.warning(f"Left out, as the article has no rules for them: {names}.")
        usable = [name for name in usable if name not in others]
    return {
        "memories": tuple(name for name in kinds if name in usable) or DEFAULT_MEMORIES,
        "budget": budget,
        "protocol": protocol,
        "embeddings": embeddings,
    }


def _memories() -> list[str]:
    kinds = memory_kinds()
    return st.multiselect(
        "Memories",
        list(kinds),
        DEFAULT_MEMORIES,
        format_func=lambda name: kinds[name].label,
        placeholder="The default three",
        select_all=False,
        wrap=True,
        help="\n".join(
            f"- **{escape(label(name))}**: {escape(kind.description)}"
            for name, kind in kinds.items()
            if not kind.recalls_with
        )
        + "\n\nEach one that searches also comes behind a window of the latest turns.",
        **choices.MEMORIES.widget(kinds),
    )


def _budget(is_used: bool) -> int:
    """Follows the size of the conversations, until the visitor or their link sets it."""
    suited = _suited_budget(state.selected_scenarios())
    budget: int = settings.widget("budget", suited, disabled=not is_used)
    if is_used and suited != DEFAULT_BUDGET:
        if budget == suited:
            st.caption("Set to suit the size of these conversations.")
        else:
            offer = f"Use {suited:,}, which suits their size"
            follow = choices.SETTINGS["budget"].clear
            st.button(offer, key="suit-budget", type="tertiary", on_click=follow)
    return budget


def _suited_budget(scenarios: Sequence[Scenario]) -> int:
    # The bundled chats keep the default, so that their figures are those of `memdash run`.
    chats = {each.name for each in bundled_scenarios()}
    if any(each.name in chats for each in scenarios):
        return DEFAULT_BUDGET
    key = ("suitable budget", *(each.digest for each in scenarios))
    return cached(key, lambda _: suitable_budget(scenarios), "Choosing a budget")


def _saved_run(opened: OpenedRun) -> None:
    spec = opened.run.spec
    with st.container(border=True):
        st.caption("Every page shows the saved run")
        st.markdown(f"**{escape(opened.saved.name)}**")
        st.caption(escape(", ".join(label(memory, spec) for memory in spec.memories)))
        if opened.saved.terms is None:
            st.caption("It holds no model, prices, volume or constraints, so the defaults apply.")
        elif PRICE_LIST in opened.saved.terms:
            st.caption("It opens with the model, prices, volume and constraints it was saved with.")
        else:
            st.caption("It opens with its model, volume and constraints, at its day's list prices.")
        st.button("Back to my settings", on_click=state.close_run, type="primary", width="stretch")
