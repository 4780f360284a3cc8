"""Where the evidence sits in each prompt, beside what was published about position."""

import streamlit as st

from memdash.report.position import depths as position
from memdash.report.position.charts import evidence_depths, published_curves
from memdash.ui import state, widgets

run = state.current_run()
placed = position.placements(run)

if placed:
    widgets.finding(*position.headline(placed, run))
else:
    widgets.finding(
        "No prompt here holds any labelled evidence.",
        "Label a question's evidence on the “Ask and label” page, or raise the budget.",
    )

ours, theirs = st.columns(2, gap="medium")
with ours:
    widgets.section(
        "Where the evidence sits",
        "A point for each line of evidence that was sent. Depth is the share of the context's "
        "other text that comes before it. Lines are in turn order for every memory, so depth "
        "follows from what else was sent.",
    )
    if placed:
        widgets.chart(evidence_depths(placed, run.spec), "depths")
with theirs:
    widgets.section("Lost in the Middle (2023 results)")
    widgets.chart(published_curves(), "published")
    st.caption("Liu et al. 2023, on one task. Not measured here; newer models may differ.")

if placed:
    with st.expander("Every line of evidence"):
        table = position.placement_rows(placed, run)
        widgets.table(table, height=400 if len(table) > 10 else None)
        widgets.download_csv(table, "position.csv")
