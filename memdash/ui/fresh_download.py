"""A download that always holds the settings on the screen.

Streamlit's own button serves what the last run of the script prepared, so a click that also
commits a field gets the file for the value before. This one reruns the script, and that run makes
the file and hands it to the browser.
"""

import base64
import uuid
from collections.abc import Callable
from typing import Any

import streamlit as st

_SAVE = """
export default function ({ data }) {
  const saved = (globalThis.memdashSavedFiles ??= new Set());
  if (saved.has(data.click)) return;
  saved.add(data.click);
  const bytes = Uint8Array.from(atob(data.content), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: data.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
"""


def fresh_download(
    text: str, content: Callable[[], str | bytes], file_name: str, **options: Any
) -> None:
    """A button that saves what `content` returns. `options` are passed to `st.button`."""
    key = options.pop("key", f"download {file_name}")
    clicked = f"{key} clicked"

    def remember() -> None:
        # Not the button's own value, which is lost if another change interrupts this run.
        st.session_state[clicked] = uuid.uuid4().hex

    st.button(text, key, on_click=remember, icon=":material/download:", **options)
    if click := st.session_state.get(clicked):
        try:
            made = content()
        except Exception:
            del st.session_state[clicked]  # or every later run would fail here too
            raise
        raw = made.encode(errors="replace") if isinstance(made, str) else made
        data = {"click": click, "content": base64.b64encode(raw).decode(), "name": file_name}
        st.components.v2.component("memdash_download", js=_SAVE)(data=data, height=0)
        del st.session_state[clicked]
