"""Draws what a memory holds: its tables, and topic files as cards."""

import html
from collections.abc import Sequence

import streamlit as st

from memdash.memories.notes import Note, TopicFile
from memdash.report.inside import Inside, Row
from memdash.ui.widgets import card_grid

_MOST_FILES = 24
_MOST_ROWS = 5_000
_LONG_TEXT = 45  # characters; a column with longer text gets the spare width


def holdings(inside: Inside) -> None:
    titles = [f"{title} ({len(rows):,})" for title, rows in inside.tables.items()]
    tabs = list(st.tabs([f"Files ({len(inside.files):,})"] * bool(inside.files) + titles))
    if inside.files:
        with tabs.pop(0):
            _files(inside.files)
    for tab, rows in zip(tabs, inside.tables.values(), strict=True):
        with tab:
            _table(rows)


def _table(rows: list[Row]) -> None:
    if not rows:
        st.caption("Nothing here at this turn.")
        return
    shown = rows[:_MOST_ROWS]
    wide = [name for name in rows[0] if any(len(str(row[name])) > _LONG_TEXT for row in shown)]
    widths = {name: 60 if name.startswith("Turn") else None for name in rows[0]}
    widths |= {name: 720 // len(wide) for name in wide}
    widths |= {"Turns": 110} if "From" in widths else {}
    config = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="")
    if len(rows) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,} of {len(rows):,} rows.")


def _files(files: Sequence[TopicFile]) -> None:
    card_grid(
        [
            f'<b>{html.escape(file.title)}</b><div class="md-scroll" tabindex="0">'
            f"{''.join(map(_note, file.notes))}</div>"
            for file in files[:_MOST_FILES]
        ]
    )
    if len(files) > _MOST_FILES:
        st.caption(f"The {_MOST_FILES} fullest files. All notes has the rest.")


def _note(note: Note) -> str:
    text = html.escape(note.text)
    if note.corrected_at:
        return f'<div class="md-line md-stale"><s>{text}</s> (turn {note.corrected_at:,})</div>'
    return f'<div class="md-line">{text}</div>'
