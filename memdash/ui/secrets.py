"""Tells the widgets whose secrets to mask: those of the selected conversations."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import streamlit as st

from memdash.english.counts import counted
from memdash.masking import count_secrets, masking, masking_note
from memdash.ui import state

Arguments = ParamSpec("Arguments")


def fragment(draw: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """`st.fragment`, which reruns without the rest of the page and so must mask for itself."""

    @st.fragment
    @wraps(draw)
    def masked_draw(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        with masking(state.selected_scenarios()):
            draw(*arguments, **options)

    return masked_draw


def draw_count() -> None:
    """Says how many secrets are masked, if any are."""
    slot, selected = st.empty(), state.selected_scenarios()
    if count := count_secrets(selected):
        slot.caption(
            f":material/lock: {counted(count, 'secret')} masked",
            help=f"{masking_note(selected)} A downloaded scenario file keeps them.",
        )
