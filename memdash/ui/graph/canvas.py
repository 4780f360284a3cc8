"""The graph as a Streamlit component. It is updated in place, so zoom and positions hold."""

from typing import Any

import streamlit as st

from memdash.masking import masked
from memdash.report.graph.html import view_script, view_style

# The library and the canvas are two components, and the browser may load either first.
_MEETING_POINT = "const library = (globalThis.memdashGraphLibrary ??= Promise.withResolvers());\n"
_PROVIDE = "library.resolve({ vis, GraphView });\nexport default function () {}\n"
_MOUNT = """
export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  library.promise.then(({ vis, GraphView }) => {
    const root = parentElement.querySelector(".graph");
    const view = root.graphView ?? new GraphView(vis, root, {
      // Each report holds all that the server has not confirmed, since it may see only the last.
      onView: (part) => {
        root.told = { ...root.told, ...part, id: Math.random() };
        setStateValue("view", root.told);
      },
      onAsk: setTriggerValue,
    });
    if (root.told?.id === data.heard) root.told = null;
    // A late reply must not take back what the visitor has done since, or is still doing.
    const dragged = view.slider.matches(":active") ? { turn: view.slider.valueAsNumber } : {};
    view.show(data.drawing, { ...data.scene, ...root.told, ...dragged });
  });
}
"""
_FIT_WINDOW = """
.graph-holder {
  --graph-height: clamp(460px, 100vh - 240px, max(480px, 48vw));
  color: var(--st-text-color);
  font-family: var(--st-font);
}
"""
_KEY, _HEARD = "graph_canvas", "graph_canvas_heard"
_REQUESTS = ("centre", "change", "strike")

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


def graph_canvas(drawing: dict[str, Any], scene: dict[str, Any]) -> dict[str, int]:
    """Draws the graph. Returns what was just asked of the server: to "centre" on a node, to show
    a "change" (counted from the end) or to "strike" a fact."""
    callbacks: dict[str, Any] = {f"on_{name}_change": lambda: None for name in ("view", *_REQUESTS)}
    data = {"drawing": drawing, "scene": scene, "heard": st.session_state.get(_HEARD)}
    asked = _component(key=_KEY, data=masked(data), **callbacks)
    return {name: asked[name] for name in _REQUESTS if asked.get(name) is not None}


def new_view() -> dict[str, Any]:
    """The parts of the scene that the visitor has changed, given once for each report."""
    view = st.session_state.get(_KEY, {}).get("view") or {}
    if not view or view["id"] == st.session_state.get(_HEARD):
        return {}
    st.session_state[_HEARD] = view["id"]
    return dict(view)
