"""The interactive graph as HTML that loads nothing from outside."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Template

from memdash.masking import masked
from memdash.report.graph.drawing import draw
from memdash.report.graph.scope import neighbourhood
from memdash.studies.graph_history import GraphHistory

_ASSETS = files("memdash.report.graph") / "assets"


def graph_html(
    history: GraphHistory,
    entities: Sequence[str] | None = None,
    *,
    sentences: bool = True,
    title: str | None = None,
    scene: Mapping[str, Any] | None = None,
) -> str:
    """A <div> to put in a page, whose text colour decides light or dark; with a title, a page.

    Without `sentences` it holds entities, relations and speakers, and no turn's wording.
    A `scene` is the turn, path and focus to open on, as `GraphView.show` takes them.
    """
    shown = neighbourhood(history) if entities is None else entities
    template = Template((_ASSETS / "standalone.html").read_text("utf-8"), autoescape=True)
    last_turn = max(history.last_turn, 1)
    opening = {"turn": last_turn, "status": view_status(history, shown), **(scene or {})}
    return template.render(
        title=masked(title),
        style=view_style(),
        script=view_script(),
        drawing=masked(draw(history, shown, opening.get("path") or (), sentences=sentences)),
        last_turn=last_turn,
        scene=masked(opening),
    )


def view_status(history: GraphHistory, shown: Sequence[str]) -> str:
    if len(shown) == len(history.entities):
        return "Click an entity for its history"
    return f"Showing {len(shown)} of {len(history.entities):,} entities. Click one for its history"


@cache
def view_script() -> str:
    """JavaScript that defines `vis`, from the build inside pyvis, and `GraphView`."""
    library = files("pyvis") / "templates" / "lib" / "vis-9.1.2" / "vis-network.min.js"
    code = library.read_text("utf-8").partition("//# sourceMappingURL")[0]
    view = (_ASSETS / "view.js").read_text("utf-8")
    return f"const vis = {{}};\n(function (exports, module) {{\n{code}\n}})(vis, {{}});\n{view}"


def view_style() -> str:
    return (_ASSETS / "view.css").read_text("utf-8")
