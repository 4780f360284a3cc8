"""The pieces that every page is made of. All of them show users' text as text, without secrets."""

import hashlib
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st
from pandas import DataFrame
from plotly.graph_objects import Figure

from memdash.conversation.model import Scenario
from memdash.conversation.safe_csv import to_csv
from memdash.core import Progress
from memdash.english.pace import Pace
from memdash.masking import masked
from memdash.replay.spec import Spec
from memdash.report.caveats import failures, provenance
from memdash.report.style import colour, label
from memdash.scoring.run import Run
from memdash.ui.choices import CONVERSATION
from memdash.ui.fresh_download import fresh_download
from memdash.ui.kept import PAGES, Kept, conversation_id
from memdash.ui.tab import current_tab

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, :emoji: and :icons: even in escaped text; a word joiner hides them.
_FOUND_AFTER_ESCAPING = re.compile(r"(?<=:)(?=[/\w+-]\S*[:/\[])|(?<=www)(?=\.)|(?<=\w)(?=@)", re.I)
_REDRAW_SECONDS = 0.4  # each one costs the browser a pass over the whole page


def escape(text: str) -> str:
    """Users' text for anything that reads Markdown: st.markdown, captions, alerts, labels."""
    line = _FOUND_AFTER_ESCAPING.sub("\u2060", " ".join(masked(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def fingerprint(value: object) -> str:
    """For a widget's key that follows a value. `hash` would differ after a restart."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def finding(sentence: str, detail: str = "") -> None:
    """A page's headline: what it found, in one computed sentence. Both arguments are plain text."""
    below = f'<p class="md-detail">{html.escape(masked(detail))}</p>' if detail else ""
    st.html(f'<h1 class="md-finding">{html.escape(masked(sentence))}</h1>{below}')


def section(title: str, explanation: str | None = None) -> None:
    """The heading over a chart or table, with the method or a term of art in a tooltip."""
    st.subheader(escape(title), anchor=False, help=explanation)


def chart(figure: Figure, key: str | None = None, *, clickable: bool = False) -> list[Any]:
    """Draw a `styled` figure. If it is clickable, returns the `customdata` of what was clicked."""
    clicks: Any = {"on_select": "rerun", "selection_mode": "points"} if clickable else {}
    event = st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **clicks)
    points = event.selection.points if clickable else ()
    return [point["customdata"] for point in points if "customdata" in point]


def memory_heading(memory: str, spec: Spec) -> str:
    """HTML for a memory's name after a dot of its colour."""
    name = html.escape(label(memory, spec))
    return f'<div class="md-memory" style="--memory: {colour(memory)}">{name}</div>'


def card_grid(cards: Sequence[str]) -> None:
    """Cards side by side, wrapping onto more rows. Each is HTML that is already escaped."""
    inner = "".join(f'<div class="md-card">{card}</div>' for card in cards)
    st.html(f'<div class="md-cards">{masked(inner)}</div>')


def caveats(run: Run) -> None:
    """Marks generated and suggested results, and warns of failures. Otherwise draws nothing."""
    if notes := provenance(run):
        st.caption(f":material/info: {escape(' '.join(notes))}")
    if notes := failures(run):
        st.warning("  \n".join(map(escape, notes)), icon=":material/warning:")


def table(rows: Sequence[Mapping[str, Any]], height: int | None = None, **options: Any) -> Any:
    """Rows that name their columns, whole or scrolling in `height`. No rows draw nothing.

    `options` are those of `st.dataframe`, whose result is returned.
    """
    if not rows:
        return None
    options = {"hide_index": True, "placeholder": "–", **options}
    return st.dataframe(masked(list(rows)), height=height or "content", **options)


def code(text: str, language: str | None = None, **options: Any) -> None:
    """A block of code or of a request. `options` are those of `st.code`."""
    st.code(masked(text), language, **options)


def plain(text: str) -> None:
    """Text that keeps its line breaks."""
    st.text(masked(text))


def download_csv(rows: DataFrame | Sequence[Mapping[str, Any]], file_name: str) -> None:
    """A button for a CSV file in which no cell can become a formula."""

    def content() -> bytes:
        cells = DataFrame(rows, dtype=object)  # else a gap would turn 20 into 20.0
        return to_csv(cells.columns, cells.where(cells.notna(), None).itertuples(index=False))

    fresh_download("Download CSV", content, file_name)


@contextmanager
def progress(doing: str) -> Iterator[Progress]:
    """A `Progress` that draws a bar, which goes away when the work ends."""
    slot = st.empty()
    slot.progress(0.0, escape(doing))
    pace = Pace()

    def report(done: float, step: str) -> None:
        if pace.is_due(_REDRAW_SECONDS):
            text = ", ".join(filter(None, (step or doing, pace.time_left(done))))
            slot.progress(min(max(done, 0.0), 1.0), escape(text))

    try:
        yield report
    finally:
        slot.empty()


def pick_scenario(scenarios: Sequence[Scenario], *about_it: Kept[Any]) -> Scenario:
    """One of `scenarios`. The choice follows the visitor from page to page.

    The page's values `about_it`, such as a turn, go back to their defaults for another one.
    """
    by_name = {scenario.name: scenario for scenario in scenarios}
    shown = CONVERSATION.widget(by_name, instead=scenarios[0].name)
    scenario = by_name[st.selectbox("Conversation", by_name, **shown)]
    if about_it:
        tab, identity = current_tab(), conversation_id(scenario)
        key = f"{PAGES}{tab.page}/#"  # a link clears it, with the rest of the page's values
        if tab.view.get(key, identity) != identity:
            tab.change({each.key: None for each in about_it})
        tab.change({key: identity})
    return scenario
