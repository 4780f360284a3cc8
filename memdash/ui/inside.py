"""Draws what a memory holds: its tables, and topic files as cards."""

import html
from collections.abc import Sequence

import streamlit as st

from memdash.memories.notes import Note, TopicFile
from memdash.report.inside.views import Inside, Row
from memdash.ui.widgets import card_grid

_EMPTY = "Nothing here at this turn."
_MOST_FILES = 24
_MOST_ROWS = 5_000
_TABLE_WIDTH, _NARROW = 920, 95  # pixels
_PROSE = ("Line", "Note", "Lesson", "Reason", "Was", "Became", "Fact", "Gap", "Learnt", "Episode")


def holdings(inside: Inside) -> None:
    # Titles carry no counts: a changed title would send the slider's user back to the first tab.
    tabs = list(st.tabs(["Files"] * (inside.files is not None) + list(inside.tables)))
    if inside.files is not None:
        with tabs.pop(0):
            _files(inside.files)
    for tab, rows in zip(tabs, inside.tables.values(), strict=True):
        with tab:
            _table(rows)


def _table(rows: list[Row]) -> None:
    if not rows:
        st.caption(_EMPTY)
        return
    shown = rows[:_MOST_ROWS]
    wide = [name for name in rows[0] if name in _PROSE]
    spare = _TABLE_WIDTH - _NARROW * (len(rows[0]) - len(wide))
    widths = {name: spare // len(wide) if name in wide else _NARROW for name in rows[0] if wide}
    config = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="")
    if len(rows) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,} of {len(rows):,} rows.")


def _files(files: Sequence[TopicFile]) -> None:
    if not files:
        st.caption(_EMPTY)
    card_grid(
        [
            f'<b>{html.escape(file.title)}</b><div class="md-scroll" tabindex="0">'
            f"{''.join(map(_note, file.notes))}</div>"
            for file in files[:_MOST_FILES]
        ]
    )
    if len(files) > _MOST_FILES:
        st.caption(f"{_MOST_FILES} of {len(files):,} files. All notes has the rest.")


def _note(note: Note) -> str:
    text = html.escape(note.text)
    if note.corrected_at:
        return f'<div class="md-line md-stale"><s>{text}</s> (turn {note.corrected_at:,})</div>'
    return f'<div class="md-line">{text}</div>'
