"""What surrounds every page: the style sheet, the page's name and the handling of errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from memdash.core import MemdashError
from memdash.ui.widgets import escape

_HERE = Path(__file__).parent


def draw(title: str) -> None:
    st.set_page_config(
        f"{title} · memdash", str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=270
    )
    st.logo(str(_HERE / "logo.svg"), size="large")
    st.html(_HERE / "style.css")
    st.html(f'<p class="md-page">{title}</p>')


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Show a problem that the visitor can fix as a message, in place of a traceback."""
    try:
        yield
    except MemdashError as error:
        st.error(escape(str(error)), icon=":material/error:")
    except MemoryError:
        st.error("The memory ran out. Select fewer conversations.", icon=":material/error:")
