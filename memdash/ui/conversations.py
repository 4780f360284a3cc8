"""The visitor's conversations, and those of a large export that wait to be picked."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from memdash.conversation.join import started
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import quoted
from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.masking import masked_unread
from memdash.report.style import shorten
from memdash.ui import imports, state, transcript, widgets


def own(scenarios: Sequence[Scenario]) -> None:
    """The list, with buttons to compare on, join, download or remove some or all."""
    widgets.section("Your conversations")
    buttons = st.container(horizontal=True)
    key = _key("own", scenarios)
    chosen, which = _tick(scenarios, key, "all")
    many = counted(len(chosen), "conversation")
    with buttons:
        if st.button(f"Compare on {which}", key="compare-own"):
            state.select_scenarios(scenario.name for scenario in chosen)
        join = st.button(
            f"Join {which} in time order",
            key=f"join-{key}",
            disabled=len(chosen) < 2,
            help="One long conversation, with every turn and test, takes their place.",
        )
        transcript.download(chosen, f"Download {which}", "download-own")
        with st.popover(f"Remove {which}", key=f"removing-{key}"):
            st.caption("Questions that you added go too.")
            remove = st.button(f"Remove {many}", key=f"remove-{key}")
    if join and state.once("join"):
        with state.undoable(f"Joined {many}"):
            imports.join(chosen, f"{len(chosen)} conversations joined")
    elif remove and state.once("remove"):
        with state.undoable(f"Removed {many}"):
            imports.remove(scenario.name for scenario in chosen)


def waiting(record: imports.Import) -> None:
    """Offer the conversations of a large export. Once some are picked, the rest are folded away."""
    scenarios, file = record.waiting, record.receipt.file
    if record.names:
        title = f"{counted(len(scenarios), 'more conversation')} in {file}"
        area = st.expander(widgets.escape(title)).container()
    else:
        widgets.section(f"Choose from the {len(scenarios):,} conversations in {file}")
        area = st.container()
    key = _key(record.key, scenarios)
    with area:
        buttons = st.container(horizontal=True)
        chosen, which = _tick(scenarios, key, f"all {len(scenarios):,}")
    join = buttons.button(f"Join {which} as one long memory", type="primary", key=f"join-{key}")
    add = buttons.button(f"Add {which} separately", key=f"add-{key}")
    discard = buttons.button(f"Discard all {len(scenarios):,}", f"discard-{key}", type="tertiary")
    if not ((join or add or discard) and state.once("pick")):
        return
    done = "Discarded" if discard else "Joined" if join else "Added"
    many = counted(len(scenarios if discard else chosen), "conversation")
    try:
        with state.undoable(f"{done} {many} of {quoted(file)}"):
            if discard:
                record.leave_waiting(())
            else:
                imports.pick(record, chosen, f"{PurePath(file).stem} (joined)" if join else None)
    except MemdashError as error:
        area.error(widgets.escape(f"Tick fewer: {error}"), icon=":material/error:")
        return
    st.rerun()


def _key(prefix: str, scenarios: Sequence[Scenario]) -> str:
    """Changes with the list, so that no tick or late click is applied to other conversations."""
    return f"{prefix}-{widgets.fingerprint([scenario.name for scenario in scenarios])}"


def _tick(scenarios: Sequence[Scenario], key: str, every: str) -> tuple[Sequence[Scenario], str]:
    """A table to sort, search and tick. Returns those ticked, or else `every` one, and in words."""
    rows = [
        {
            "Conversation": scenario.name,
            "Started": started(scenario),
            "Turns": len(scenario.turns),
            "Tool calls": sum(len(turn.calls) for turn in scenario.turns),
            "Questions": len(scenario.queries),
            "Opens with": shorten(masked_unread(scenario.entries[0].text[:2000]), 120),
        }
        for scenario in scenarios
    ]
    table = widgets.table(
        rows,
        key=key,
        on_select="rerun",
        selection_mode="multi-row",
        height=None if len(rows) < 8 else 280,
        placeholder="",
        column_order=[name for name in rows[0] if any(row[name] for row in rows)],
        column_config={
            "Started": st.column_config.DateColumn(),
            "Opens with": st.column_config.TextColumn(width=300),
        },
    )
    ticked = [scenarios[row] for row in sorted(table.selection.rows) if row < len(scenarios)]
    return (ticked, f"the {len(ticked):,} ticked") if ticked else (scenarios, every)
