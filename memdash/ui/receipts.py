"""What came of an upload or a paste."""

from dataclasses import dataclass, replace

import streamlit as st

from memdash.conversation.edit import edited
from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Imported, Receipt, quoted
from memdash.english.counts import counted
from memdash.report.style import few
from memdash.ui import imports, state, widgets
from memdash.ui.tab import current_tab

_WARNINGS_IN_VIEW = 3
_NOTICE = "import notice"


@dataclass(frozen=True)
class _Notice:
    text: str
    is_error: bool
    conversations: tuple[str, ...]  # those that the visitor had: it goes when they change


def add(imported: Imported) -> None:
    """Keep an import, and say so if the visitor already had it, or another of its name."""
    before = _own_names()
    kept = imports.keep(imported)
    again = [each for each in kept if each.name in before]
    renamed = [k for k, s in zip(kept, imported.scenarios, strict=False) if k.name != s.name]
    sentences = []
    if again:
        restored = sum(map(_restore_tests, imported.scenarios, kept))
        tests = sum(len(each.queries) for each in again) + restored
        labelled = f", with {counted(tests, 'question')}" if tests else ""
        had = few([quoted(each.name) for each in again])
        sentences.append(
            f"You already had {had}, so no copy was made. Yours is selected{labelled}."
        )
        if restored:
            sentences.append(f"The file brought back {counted(restored, 'question')}.")
    if copies := [quoted(each.name) for each in renamed if each.name not in before]:
        sentences.append(
            f"Added as {few(copies)}: a conversation of that name is already here, and differs. "
            "It keeps any questions that you gave it."
        )
    notify(" ".join(sentences))


def _restore_tests(brought: Scenario, held: Scenario) -> int:
    """Gives the visitor's copy the file's questions that it has lost, and says how many."""
    asked = {query.text for query in held.queries}
    if not (lost := [query for query in brought.queries if query.text not in asked]):
        return 0
    brought = replace(brought, name=held.name)
    without = edited(brought, changed=dict.fromkeys(query.number for query in lost))
    current_tab().workspace.edit(without, brought, held)
    return len(lost)


def notify(text: str, *, is_error: bool = False) -> None:
    """Show this until the next import, or until the visitor's conversations change."""
    st.session_state[_NOTICE] = _Notice(text, is_error, _own_names())


def latest() -> None:
    """The last import's error, or its receipt for as long as its conversations are here."""
    notice = st.session_state.get(_NOTICE)
    if notice and notice.conversations != _own_names():
        notice = st.session_state[_NOTICE] = None
    if notice and notice.is_error:
        st.error(widgets.escape(notice.text), icon=":material/error:")
        return
    if notice and notice.text:
        st.info(widgets.escape(notice.text), icon=":material/info:")
    if records := imports.current():
        show(records[-1].receipt)


def show(receipt: Receipt, *, added: bool = True) -> None:
    lines = [f"**{widgets.escape(receipt.file)}** · {widgets.escape(receipt.summary)}"]
    if receipt.left_out:
        reasons = "; ".join(f"{what}: {count:,}" for what, count in receipt.left_out)
        lines.append(f":small[Left out · {widgets.escape(reasons)}]")
    if added:
        st.success("  \n".join(lines), icon=":material/check_circle:")
    else:
        st.markdown("  \n".join(lines))
    warnings = [widgets.escape(warning) for warning in receipt.warnings]
    if warnings:
        st.warning("  \n".join(warnings[:_WARNINGS_IN_VIEW]), icon=":material/warning:")
    if rest := warnings[_WARNINGS_IN_VIEW:]:
        st.expander(counted(len(rest), "more warning")).markdown("  \n".join(rest))


def _own_names() -> tuple[str, ...]:
    return tuple(scenario.name for scenario in state.own_scenarios())
