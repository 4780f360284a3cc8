"""The interactive graph as HTML that loads nothing from outside."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Template

from memdash.masking import masked
from memdash.report.graph.answer import Answer, answer_finding, answer_title
from memdash.report.graph.drawing import Picture

_ASSETS = files("memdash.report.graph") / "assets"


def graph_html(
    shown: Picture, title: str, answer: Answer | None = None, scene: Mapping[str, Any] | None = None
) -> str:
    """A whole page. `answer` is the one in the picture, if any. A `scene` is the turn and the card
    to open on, as `GraphView.show` takes them."""
    template = Template((_ASSETS / "standalone.html").read_text("utf-8"), autoescape=True)
    return template.render(
        title=masked(title),
        question=answer and masked((answer_title(answer), answer_finding(answer).headline)),
        style=view_style(),
        script=view_script(),
        drawing=masked(shown.drawing),
        scene=scene or {"turn": shown.drawing["lastTurn"]},
    )


@cache
def view_script() -> str:
    """JavaScript that defines `vis`, from the build inside pyvis, and `GraphView`."""
    library = files("pyvis") / "templates" / "lib" / "vis-9.1.2" / "vis-network.min.js"
    code = library.read_text("utf-8").partition("//# sourceMappingURL")[0]
    view = "".join((_ASSETS / name).read_text("utf-8") for name in ("panel.js", "view.js"))
    return f"const vis = {{}};\n(function (exports, module) {{\n{code}\n}})(vis, {{}});\n{view}"


def view_style() -> str:
    return (_ASSETS / "view.css").read_text("utf-8")
