"""Bringing conversations in: upload, paste, receipts, and choosing from a large export."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import streamlit as st

from memdash.core import MemdashError
from memdash.scenario.join import joined, started
from memdash.scenario.load import load_bytes
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Receipt, counted
from memdash.scenario.templates import TEMPLATES
from memdash.ui import state, widgets

_MOST_ADDED_AT_ONCE = 20  # from one file; with more, the visitor picks or joins
_WARNINGS_IN_VIEW = 3
_EXAMPLE = "Ines: The launch venue is now Mill House.\nKarl: Mill House seats 140 guests."


@dataclass
class _Inbox:
    round: int = 0  # in the widgets' keys, so that they empty once their content is read
    receipts: list[Receipt] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    waiting: list[tuple[str, tuple[Scenario, ...]]] = field(default_factory=list)


def _inbox() -> _Inbox:
    inbox: _Inbox = st.session_state.setdefault("inbox", _Inbox())
    return inbox


def sources() -> None:
    """The ways in, as tabs."""
    inbox = _inbox()
    upload, paste, templates = st.tabs(["Upload", "Paste", "Start from a template"])
    with upload:
        files = st.file_uploader(
            "Exports from ChatGPT, Claude.ai or Slack (ZIP too), agent logs, tables or transcripts",
            accept_multiple_files=True,
            key=f"files-{inbox.round}",
            help="The format is told from the content. Your files stay private to this browser "
            "tab, and are gone when you reload it, unless you save a run.",
        )
        if files:
            _read([(file.name, file.getvalue()) for file in files])
            inbox.round += 1
            st.rerun()
    with paste, st.form("paste", border=False):
        text = st.text_area("A transcript, or any other text format", placeholder=_EXAMPLE)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", "Pasted conversation", width=300)
            if st.form_submit_button("Add", type="primary"):
                _read([(f"{name.replace('/', '-')}.txt", text.encode("utf-8", "replace"))])
    with templates:
        st.caption("A turn needs only a speaker and a text. The other fields make it a test.")
        with st.container(horizontal=True):
            for label, (file_name, content) in TEMPLATES.items():
                widgets.download(label, content, file_name)


def _read(files: Sequence[tuple[str, bytes]]) -> None:
    inbox = _inbox()
    inbox.receipts, inbox.errors = [], []
    ready: list[Scenario] = []
    for name, data in files:
        try:
            with widgets.progress(f"Reading {name}") as report:
                imported = load_bytes(data, name, report)
        except MemdashError as error:
            inbox.errors.append(str(error))
            continue
        inbox.receipts.append(imported.receipt)
        if len(imported.scenarios) > _MOST_ADDED_AT_ONCE:
            inbox.waiting.append((name, imported.scenarios))
        else:
            ready += imported.scenarios
    state.add_scenarios(ready)


def receipts() -> None:
    """What came of the latest upload or paste."""
    inbox = _inbox()
    for error in inbox.errors:
        st.error(widgets.escape(error), icon=":material/error:")
    for receipt in inbox.receipts:
        lines = [f"**{widgets.escape(receipt.file)}** · {widgets.escape(receipt.summary)}"]
        if receipt.left_out:
            reasons = "; ".join(f"{what}: {count:,}" for what, count in receipt.left_out)
            lines.append(f":small[Left out · {widgets.escape(reasons)}]")
        st.success("  \n".join(lines), icon=":material/check_circle:")
        warnings = [widgets.escape(warning) for warning in receipt.warnings]
        if warnings:
            st.warning("  \n".join(warnings[:_WARNINGS_IN_VIEW]), icon=":material/warning:")
        if rest := warnings[_WARNINGS_IN_VIEW:]:
            st.expander(counted(len(rest), "more warning")).markdown("  \n".join(rest))


def export_is_waiting() -> bool:
    return bool(_inbox().waiting)


def choose_from_export() -> None:
    """Offer the conversations of a large export."""
    inbox = _inbox()
    name, scenarios = inbox.waiting[-1]
    widgets.section(f"Choose from the {len(scenarios):,} conversations in {name}")
    buttons = st.container(horizontal=True)
    chosen = tick_conversations(scenarios, f"export-{inbox.round}-{len(inbox.waiting)}")
    which = f"the {len(chosen):,} ticked" if chosen else f"all {len(scenarios):,}"
    try:
        if buttons.button(f"Join {which} as one long memory", type="primary", key="join-export"):
            state.add_scenarios([joined(chosen or scenarios, f"{PurePath(name).stem} (joined)")])
        elif buttons.button(f"Add {which} separately", key="add-export"):
            state.add_scenarios(chosen or scenarios)
        elif not buttons.button("Discard", type="tertiary"):
            return
    except MemdashError as error:
        st.error(widgets.escape(f"Tick fewer: {error}"), icon=":material/error:")
        return
    inbox.waiting.pop()
    st.rerun()


def tick_conversations(scenarios: Sequence[Scenario], key: str) -> list[Scenario]:
    """A table of conversations to sort, search and tick."""
    rows = [
        {
            "Conversation": scenario.name,
            "Started": started(scenario),
            "Turns": len(scenario.turns),
            "Questions": len(scenario.queries),
            "Opens with": scenario.entries[0].text[:120],
        }
        for scenario in scenarios
    ]
    dated = any(row["Started"] for row in rows)
    table = st.dataframe(
        rows,
        key=key,
        on_select="rerun",
        selection_mode="multi-row",
        hide_index=True,
        height="content" if len(rows) < 8 else 280,
        placeholder="",
        column_config={
            "Started": st.column_config.DateColumn() if dated else None,
            "Opens with": st.column_config.TextColumn(width=300),
        },
    )
    return [scenarios[row] for row in sorted(table.selection.rows) if row < len(scenarios)]


def clear_receipts() -> None:
    _inbox().receipts.clear()
