"""The graph as a Streamlit component. It is updated in place, so zoom and positions hold."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from memdash.report.graph_html import view_script, view_style

_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".graph");
  const view = root.graphView ?? new GraphView(vis, root, (id) => setTriggerValue("centre", id));
  view.show(data.drawing, data.scene);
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
    js=view_script() + _MOUNT,
)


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
