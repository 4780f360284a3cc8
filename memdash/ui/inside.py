"""Draws what a memory holds: its tables, and topic files as cards."""

import html
from collections.abc import Sequence

import streamlit as st

from memdash.memories.inside import Card, Inside, Row
from memdash.ui.widgets import card_grid, plain, table

_EMPTY = "Nothing here at this turn."
_MOST_FILES = 24
_MOST_ROWS = 5_000
_TABLE_WIDTH, _NARROW, _ROW_HEIGHT = 920, 95, 64  # pixels
_PROSE = ("Line", "Note", "Lesson", "Reason", "Was", "Became", "Fact", "Gap", "Learnt", "Episode")


def holdings(inside: Inside) -> None:
    # Titles carry no counts: a changed title would send the slider's user back to the first tab.
    tabs = list(st.tabs(["Files"] * (inside.files is not None) + list(inside.tables)))
    if inside.files is not None:
        with tabs.pop(0):
            _files(inside.files)
    for tab, (title, rows) in zip(tabs, inside.tables.items(), strict=True):
        with tab:
            _table(title, rows)


def _table(title: str, rows: list[Row]) -> None:
    if not rows:
        st.caption(_EMPTY)
        return
    shown = rows[:_MOST_ROWS]
    wide = [name for name in rows[0] if name in _PROSE]
    spare = _TABLE_WIDTH - _NARROW * (len(rows[0]) - len(wide))
    widths = {name: spare // len(wide) if name in wide else _NARROW for name in rows[0] if wide}
    config = {name: st.column_config.Column(width=width) for name, width in widths.items()}
    picked = table(
        shown,
        column_config=config,
        placeholder="",
        row_height=_ROW_HEIGHT if wide else None,
        on_select="rerun",
        selection_mode="single-cell",
        key=f"inside-table-{title}",
    )
    for row, column in picked["selection"]["cells"]:
        if row < len(shown):
            with st.container(border=True):
                plain(str(shown[row].get(column) or ""))
    st.caption("Click a cell to read all of it.")
    if len(rows) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,} of {len(rows):,} rows.")


def _files(files: Sequence[Card]) -> None:
    if not files:
        st.caption(_EMPTY)
    card_grid(
        [
            f'<b>{html.escape(file.title)}</b><div class="md-scroll" tabindex="0">'
            f"{''.join(_line(*line) for line in file.lines)}</div>"
            for file in files[:_MOST_FILES]
        ]
    )
    if len(files) > _MOST_FILES:
        st.caption(f"{_MOST_FILES} of {len(files):,} files. All notes has the rest.")


def _line(line: str, crossed_out_at: int | None) -> str:
    text = html.escape(line)
    if crossed_out_at:
        return f'<div class="md-line md-stale"><s>{text}</s> (turn {crossed_out_at:,})</div>'
    return f'<div class="md-line">{text}</div>'
