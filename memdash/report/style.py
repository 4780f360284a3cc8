"""One name and one colour for each memory, and one look for every chart."""

from __future__ import annotations

import html
import zlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from memdash.masking import masked
from memdash.memories.agent_settings import SETTINGS
from memdash.memories.built_in import AS_LOGGED
from memdash.memories.options import MemoryKind
from memdash.memories.registry import memory_kinds
from memdash.replay.spec import Spec
from memdash.text import clipped, sentences, terms

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_PLUG_IN_LOOKS = (("#44AA99", "triangle-up"), ("#EE6677", "hourglass"), ("#6699AA", "bowtie"))

MUTED = "#8B94A3"  # reference lines and annotations
FAINT = "rgba(139, 148, 163, 0.18)"  # bands and backgrounds


def label(memory: str, spec: Spec | None = None) -> str:
    """The name on screen. Give the spec, so that a form that used a model loses "rule-based"."""
    kind = _kind(memory)
    if kind is None:  # a saved run may name a plug-in that is no longer installed
        return memory
    if kind.ceiling:
        return f"{kind.label} (ceiling)"
    uses_model = spec is not None and any(role in spec.model_roles for role in kind.model_roles)
    if kind.rule_based and not uses_model:
        return f"{kind.label} (rule-based)"
    return kind.label


def colour(memory: str) -> str:
    return _look(memory)[0]


def marked(memory: str, spec: Spec, size: int) -> dict[str, Any]:
    """The arguments that give a Plotly scatter a memory's name, colour and marker."""
    shade, symbol = _look(memory)
    return {
        "name": safe(label(memory, spec)),
        "legendgroup": memory,
        "line_color": shade,
        "marker": {"color": shade, "symbol": symbol, "size": size},
    }


def labelled_bars(names: Iterable[str], texts: Iterable[str]) -> dict[str, Any]:
    """The arguments that make Plotly bars horizontal, each with its name and a text at its end."""
    return {
        "y": list(map(safe, names)),
        "text": list(texts),
        "orientation": "h",
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def safe(text: str) -> str:
    """Users' text for a Plotly label, which would otherwise read tags and %{templates}."""
    return html.escape(masked(text), quote=False).replace("%{", "&#37;{")


def shorten(text: str, most: int = 60) -> str:
    """One line of at most `most` characters. Secrets are masked first, while they are whole."""
    return clipped(" ".join(masked(text).split()), most)


def few(names: Sequence[str], others: str = "others") -> str:
    """Up to three names as a phrase, or else the first two and a count."""
    *first, last = names if len(names) <= 3 else (*names[:2], f"{len(names) - 2} {others}")
    return f"{', '.join(first)} and {last}" if first else last


def styled(figure: Figure, height: int = 320) -> Figure:
    """Apply the house look. Text and grid colours are left to the page's theme."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 16, "t": 32, "b": 8},
        font_size=14,
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "title_text": "",
            "font_size": 13,
            "traceorder": "normal",
        },
        paper_bgcolor="rgba(0, 0, 0, 0)",
        plot_bgcolor="rgba(0, 0, 0, 0)",
        barcornerradius=3,
        hoverlabel_namelength=-1,
    )
    axis = {"automargin": True, "tickfont_size": 13, "title_font_size": 13, "gridcolor": FAINT}
    return figure.update_xaxes(axis).update_yaxes(axis)


def _kind(memory: str) -> MemoryKind | None:
    unlisted = (each for each in (AS_LOGGED, *SETTINGS) if each.name == memory)
    return next(unlisted, None) or memory_kinds().get(memory)


def _look(memory: str) -> tuple[str, str]:
    kind = _kind(memory)
    return (kind and kind.look) or _PLUG_IN_LOOKS[zlib.crc32(memory.encode()) % len(_PLUG_IN_LOOKS)]


def excerpt(line: str, sought: Sequence[str], most: int) -> str:
    """A line cut down to its speaker and the part that best matches. Earlier texts weigh more."""
    line = masked(line)
    whole = " ".join(line.split())
    if len(whole) <= most:
        return whole
    wanted = [set(terms(text)) for text in sought]
    best = max(sentences(line), key=lambda part: [len(each & set(terms(part))) for each in wanted])
    start = whole.find(" ".join(best.split()))
    if not start or start + len(best) <= most:
        return shorten(whole, most)
    return shorten(f"{shorten(whole.partition(': ')[0], 40)}: … {whole[start:]}", most)
