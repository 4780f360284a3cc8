"""The graph as a Streamlit component. It is updated in place, so zoom and positions hold."""

from typing import Any

import streamlit as st

from memdash.masking import masked
from memdash.report.graph.html import view_script, view_style

# The library and the canvas are two components, and the browser may load either first.
_MEETING_POINT = "const library = (globalThis.memdashGraphLibrary ??= Promise.withResolvers());\n"
_PROVIDE = "library.resolve({ vis, GraphView });\nexport default function () {}\n"
_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  library.promise.then(({ vis, GraphView }) => {
    const root = parentElement.querySelector(".graph");
    const view = root.graphView ?? new GraphView(vis, root, {
      onCentre: (id) => setTriggerValue("centre", id),
      onStrike: (id) => setTriggerValue("strike", id),
    });
    // Streamlit reports a slider only when it is let go, and it may have moved again since.
    const slider = document.querySelector(data.slider);
    view.show(data.drawing, { ...data.scene, turn: slider?.valueAsNumber ?? data.scene.turn });
    root.follower?.disconnect();
    root.follower = new MutationObserver(() => view.showTurn(slider.valueAsNumber));
    if (slider) root.follower.observe(slider, { attributes: true });
  });
}
"""
_FIT_WINDOW = """
.graph-holder {
  --graph-height: clamp(410px, 100vh - 298px, max(440px, 42vw));
  color: var(--st-text-color);
  font-family: var(--st-font);
}
"""
SLIDER = "graph_slider"  # the key of the container whose slider the canvas follows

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


def graph_canvas(drawing: dict[str, Any], scene: dict[str, Any]) -> tuple[int | None, int | None]:
    """Draws, and gives the entity just asked to be centred and the fact just struck out, if any."""
    asked = _component(
        key="graph_canvas",
        data=masked({"drawing": drawing, "scene": scene, "slider": f".st-key-{SLIDER} input"}),
        on_centre_change=lambda: None,
        on_strike_change=lambda: None,
    )
    return asked.get("centre"), asked.get("strike")
