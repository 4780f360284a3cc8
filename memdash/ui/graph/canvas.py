"""The graph as a Streamlit component. It is updated in place, so zoom and positions hold."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from memdash.report.graph.html import view_script, view_style

# The library and the canvas are two components, and the browser may load either first.
_MEETING_POINT = "const library = (globalThis.memdashGraphLibrary ??= Promise.withResolvers());\n"
_PROVIDE = "library.resolve({ vis, GraphView });\nexport default function () {}\n"
_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  library.promise.then(({ vis, GraphView }) => {
    const root = parentElement.querySelector(".graph");
    const view = root.graphView ?? new GraphView(vis, root, (id) => setTriggerValue("centre", id));
    view.show(data.drawing, data.scene);
  });
}
"""
_FIT_WINDOW = """
.graph-holder {
  --graph-height: clamp(440px, 100vh - 270px, max(440px, 42vw));
  color: var(--st-text-color);
  font-family: var(--st-font);
}
"""
_KEY = "graph_canvas"

_component = st.components.v2.component(
    "memdash_graph",
    html='<div class="graph-holder">\n<div class="graph"></div></div>',
    css=view_style() + _FIT_WINDOW,
    js=_MEETING_POINT + _MOUNT,
)
_library = st.components.v2.component(
    "memdash_graph_library", js=view_script() + _MEETING_POINT + _PROVIDE
)


def graph_library() -> None:
    """Call this outside the canvas's fragment, or each step would send half a megabyte again."""
    _library(key="graph_library")


def graph_canvas(
    drawing: dict[str, Any],
    scene: dict[str, Any],
    entities: Sequence[str],
    on_centre: Callable[[str], None],
) -> None:
    """`on_centre` is told the entity whose neighbourhood the visitor asked for."""

    def centre() -> None:
        node = st.session_state[_KEY].get("centre")
        if node in range(len(entities)):
            on_centre(entities[node])

    _component(key=_KEY, data={"drawing": drawing, "scene": scene}, on_centre_change=centre)
