"""Where the evidence sits in each prompt."""

import streamlit as st

from memdash.report.position import MIDDLE, position_rows
from memdash.ui import state, widgets

if rows := position_rows(state.current_run()):
    widgets.finding(
        f"{rows[0]['Memory']} puts {rows[0][MIDDLE]} of its evidence in the middle of a prompt.",
        "Lines are in turn order for every memory. Position changes no score here.",
    )
    widgets.table(rows)
    st.markdown(
        "A model can overlook the middle. In *Lost in the Middle* (Liu et al. 2023), "
        "GPT-3.5-Turbo was right 76% of the time when the useful document came first of 20, 54% "
        "when it came tenth and 63% when it came last. That was one task, and newer models may "
        "differ."
    )
else:
    widgets.finding(
        "No prompt here holds any labelled evidence.",
        "Label a question's evidence on the “Ask and label” page, or raise the budget.",
    )
