"""Save the run on screen, and reopen, compare or delete saved ones."""

import streamlit as st

from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.report import changes, findings
from memdash.report.questions import expectation
from memdash.scoring.run import Run
from memdash.store import runs
from memdash.ui import contexts, frame, saving, state, widgets, workspace_panel

LAST_CHOSEN = "chosen-saved-run"
# A run's number, or 0 for the settings on screen.
CHOSEN, BEFORE, AFTER = (
    state.Kept[int | None](name, int | None, None, "page") for name in ("saved", "before", "after")
)
UNCHANGED = state.Kept("unchanged", bool, False, "page")
ON_SCREEN = "My current settings (not saved)"


def audience() -> str:
    where = "can use this machine" if workspace_panel.is_local() else "can reach this server"
    return (
        "Saving writes the conversations' full text to the server's disk. Anyone who opens this "
        f"dashboard can read or delete it: that is whoever {where}, as there is no login."
    )


def show_save_form() -> None:
    run = state.current_run()
    with st.form("save"):
        name, button = st.columns([4, 1], vertical_alignment="bottom")
        title = name.text_input(
            f"Save the current run: {findings.scope(run)}",
            max_chars=runs.LONGEST_TITLE,
            placeholder=runs.default_title(run),
        )
        st.caption(f":material/visibility: {audience()}")
        if button.form_submit_button("Save run", type="primary", width="stretch"):
            number = runs.save_run(run, title, saving.terms_of(run), again=False)
            st.toast(f"Saved as run {number}.")
            CHOSEN.set(number)


def show_list(saved: dict[int, runs.SavedRun]) -> None:
    widgets.table([each.row for each in saved.values()], 250 if len(saved) > 6 else None)
    choice, reopen, delete = st.columns([3, 1, 1], vertical_alignment="bottom")
    chosen = saved[
        choice.selectbox(
            "Saved run",
            saved,
            format_func=lambda number: saved[number].name,
            label_visibility="collapsed",
            **CHOSEN.widget(saved, instead=max(saved)),
        )
    ]
    st.session_state[LAST_CHOSEN] = chosen
    # Keyed by the run, so that a click meant for one that is gone falls on no other.
    explanation = "Show it on every page. Nothing is rerun."
    if reopen.button("Reopen", f"reopen_{chosen.id}", explanation, width="stretch"):
        state.open_run(chosen)
        st.switch_page("pages/overview.py")
    with delete.popover("Delete", width="stretch", key=f"delete_menu_{chosen.id}"):
        st.markdown(f"Delete **{widgets.escape(chosen.name)}** for everyone, for good?")
        if st.button("Delete for good", type="primary", key=f"delete_{chosen.id}"):
            runs.delete_runs([chosen.id])
            del st.session_state[LAST_CHOSEN]
            st.rerun()
    st.caption("To send a run, reopen it and copy the address of any page.")


def show_comparison(saved: dict[int, runs.SavedRun]) -> None:
    widgets.section(
        "Compare two runs",
        "Questions are matched by their conversation and their wording. A result is better "
        "if it gained its evidence or, failing that, its answer.",
    )
    names = {} if state.opened_run() else {0: ON_SCREEN}
    names |= {number: each.name for number, each in saved.items()}
    if len(names) < 2:
        st.caption("Go back to your settings, or save another run, to have two to compare.")
        return
    after, before = list(saved if len(saved) > 1 else names)[:2]
    left, right = st.columns(2)
    picked = (
        left.selectbox(
            "Before", names, 0, names.__getitem__, **BEFORE.widget(names, instead=before)
        ),
        right.selectbox("After", names, 0, names.__getitem__, **AFTER.widget(names, instead=after)),
    )
    (old, old_terms), (new, new_terms) = (with_terms(saved.get(number)) for number in picked)
    try:
        found = changes.changes_between(old, new, (old_terms, new_terms))
    except MemdashError as error:  # nothing is wrong: these two just have nothing in common
        st.caption(widgets.escape(str(error)))
        return
    headline, detail = changes.finding(found)
    st.markdown(f"**{widgets.escape(headline)}** {widgets.escape(detail)}")
    widgets.table(changes.memory_rows(found))
    show_questions(found)


def with_terms(saved: runs.SavedRun | None) -> tuple[Run, changes.Terms]:
    if saved:
        return state.load_run(saved), saved.terms
    run = state.current_run()
    return run, saving.terms_of(run)


def show_questions(found: changes.Changes) -> None:
    everything = st.toggle("Show unchanged questions too", **UNCHANGED.widget())
    pairs = [pair for pair in found.pairs if everything or pair.change != changes.SAME]
    if not pairs:
        return
    rows = changes.pair_rows(pairs, found)
    st.caption("Choose a row to see what the memory sent in each run.")
    height = 280 if len(rows) > 7 else None
    table = widgets.table(rows, height, on_select="rerun", selection_mode="single-row")
    pair = pairs[next((row for row in table.selection.rows if row < len(pairs)), 0)]
    question, expected = pair.after.question, expectation(pair.after)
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
saved = {each.id: each for each in runs.list_runs()}
with top:
    widgets.finding(
        f"This server keeps {counted(len(saved), 'saved run')}."
        if saved
        else "No run is saved yet, and none is unless you ask.",
        "A saved run keeps its settings, prices, conversations and results, to reopen on every "
        "page, compare with another or show to a colleague.",
    )
if (gone := st.session_state.pop(LAST_CHOSEN, None)) and gone.id not in saved:
    st.warning(f"{widgets.escape(gone.name)} was deleted meanwhile.", icon=":material/warning:")
if saved:
    show_list(saved)
    show_comparison(saved)
