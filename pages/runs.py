"""Save the run on screen, and reopen, compare or delete saved ones."""

import streamlit as st

from memdash.bench.run import Run
from memdash.report import changes, findings, tables
from memdash.scenario.receipt import counted
from memdash.store import runs
from memdash.ui import contexts, frame, state, widgets
from memdash.ui.cache import cached

LOOPBACK = ("127.0.0.1", "localhost", "::1")
ON_SCREEN = "My current settings (not saved)"


def audience() -> str:
    local = st.get_option("server.address") in LOOPBACK
    where = "can use this machine" if local else "can reach this server"
    return (
        "Saving writes the conversations' full text to the server's disk. Anyone who opens this "
        f"dashboard can read or delete it: that is whoever {where}, as there is no login."
    )


def load(saved: runs.SavedRun) -> Run:
    key = ("saved run", runs.runs_path(), saved.id, saved.saved_at)
    return cached(key, lambda _: runs.load_run(saved.id), "Reading the run")


def show_save_form() -> None:
    run = state.current_run()
    with st.form("save", clear_on_submit=True, border=True):
        name, button = st.columns([4, 1], vertical_alignment="bottom")
        title = name.text_input(
            f"Save the current run: {findings.scope(run)}",
            max_chars=runs.LONGEST_TITLE,
            placeholder=runs.default_title(run),
        )
        st.caption(f":material/visibility: {audience()}")
        if button.form_submit_button("Save run", type="primary", width="stretch"):
            st.toast(f"Saved as run {runs.save_run(run, title)}.")


def show_list(saved: dict[str, runs.SavedRun]) -> None:
    widgets.table([each.row for each in saved.values()], 250 if len(saved) > 6 else None)
    choice, reopen, delete = st.columns([3, 1, 1], vertical_alignment="bottom")
    chosen = saved[choice.selectbox("Saved run", list(saved), label_visibility="collapsed")]
    if reopen.button("Reopen", width="stretch", help="Show it on every page. Nothing is rerun."):
        state.open_run(load(chosen), chosen.name)
        st.switch_page("pages/overview.py")
    # Keyed by the run, so that it closes once that one is gone and a second click deletes no other.
    with delete.popover("Delete", width="stretch", key=f"delete_menu_{chosen.id}"):
        st.markdown(f"Delete **{widgets.escape(chosen.name)}** for everyone, for good?")
        if st.button("Delete for good", type="primary", key=f"delete_{chosen.id}"):
            runs.delete_runs([chosen.id])
            st.rerun()


def show_comparison(saved: dict[str, runs.SavedRun]) -> None:
    widgets.section(
        "Compare two runs",
        "Questions are matched by their conversation and their wording. A result is better "
        "if it gained its evidence or, failing that, its answer.",
    )
    names = [*([] if state.opened_run() else [ON_SCREEN]), *saved]
    if len(names) < 2:
        st.caption("Go back to your settings, or save another run, to have two to compare.")
        return
    newest = min(len(names) - len(saved), len(names) - 2)
    left, right = st.columns(2)
    picked = left.selectbox("Before", names, newest + 1), right.selectbox("After", names, newest)
    before, after = (load(saved[name]) if name in saved else state.current_run() for name in picked)
    found = changes.changes_between(before, after)
    headline, detail = changes.finding(found)
    st.markdown(f"**{widgets.escape(headline)}** {widgets.escape(detail)}")
    widgets.table(changes.memory_rows(found))
    show_questions(found)


def show_questions(found: changes.Changes) -> None:
    everything = st.toggle("Show unchanged questions too")
    pairs = [pair for pair in found.pairs if everything or pair.change != changes.SAME]
    if not pairs:
        return
    rows = changes.pair_rows(pairs, found)
    st.caption("Choose a row to see what the memory sent in each run.")
    table = st.dataframe(
        rows,
        height=280 if len(rows) > 7 else "content",
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
    )
    pair = pairs[next((row for row in table.selection.rows if row < len(pairs)), 0)]
    question, expected = pair.after.question, tables.expectation(pair.after)
    st.markdown(f"**{widgets.escape(question)}** {widgets.escape(expected)}")
    sides = (("Before", pair.before, found.before), ("After", pair.after, found.after))
    for column, (side, outcome, run) in zip(st.columns(2), sides, strict=True):
        with column:
            st.caption(side)
            contexts.side_by_side([outcome], run.spec)
    widgets.download_csv(rows, "memdash-changes.csv")


top = st.container()
if not state.opened_run():
    with frame.errors_as_messages():  # settings that fail must not hide what is saved
        show_save_form()
saved = {each.name: each for each in runs.list_runs()}
with top:
    widgets.finding(
        f"This server keeps {counted(len(saved), 'saved run')}."
        if saved
        else "No run is saved yet, and none is unless you ask.",
        "A saved run keeps its settings, conversations and results, to reopen on every page or to "
        "compare with another.",
    )
if saved:
    show_list(saved)
    show_comparison(saved)
