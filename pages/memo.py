"""The cheapest memory and budget that meet the constraints, and the memo to hand round."""

from dataclasses import replace
from functools import cache

import streamlit as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.write import to_json
from memdash.decision.plan import plan_for, require_fair, sensible_memories
from memdash.decision.points import points_of
from memdash.decision.rule import Decision
from memdash.memories.registry import DEFAULT_MEMORIES, memory_kind
from memdash.questions.suggest import without_probes
from memdash.report.decision import words
from memdash.report.decision.caveats import caveats
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.memo.document import write_memo
from memdash.report.memo.rerun import DOWNLOADED_INPUT, Origin
from memdash.sweep.results import Sweep
from memdash.sweep.settings import has_settings
from memdash.ui import (
    decision_view,
    imports,
    pricing,
    state,
    warm_up,
    widgets,
)
from memdash.ui.decision import swept_points
from memdash.ui.fresh_download import fresh_download

warm_up.start_plotly()
spec = state.current_spec()
require_fair(spec)
scenarios = state.selected_scenarios()
if opened := state.opened_run():
    scenarios = tuple(map(without_probes, scenarios))
is_bundled = scenarios == bundled_scenarios()

top = st.container()
picture, side = st.columns([7, 2], gap="medium")
with side:
    constraints = decision_view.ask_constraints(scenarios)
    download = st.container()
    text = decision_view.ask_for_text()
prices = pricing.controls(scenarios)
# Made on first use: a slot that waited empty would blank the old chart at every rerun.
headline, chart = cache(top.empty), cache(picture.container().empty)


def draw_so_far(sweep: Sweep) -> None:
    points = points_of(sweep, prices, constraints.measure)
    so_far = Decision(sweep, points, constraints)
    with headline():
        widgets.finding("Trying every set-up…", f"So far: {words.scope(so_far)}.")
    if so_far.tests and so_far.candidates:
        with chart():
            key = f"so far {len(points)} {len(sweep.scenarios)}"
            widgets.chart(accuracy_against_cost(so_far, final=False), key)


def memo() -> str:
    files = () if is_bundled else (DOWNLOADED_INPUT,)
    receipts = tuple(imports.receipts_of(scenarios))
    source = replace(origin, files=files, receipts=receipts)
    with widgets.progress("Writing the memo"):
        return write_memo(decision, prices, source, None, text=text)


origin = Origin()
usual = sensible_memories(scenarios, spec)
# An agent that takes no memory gets those of the sidebar only if the visitor has chosen them.
chosen = () if has_settings(scenarios) and spec.memories == DEFAULT_MEMORIES else spec.memories
kinds = [memory_kind(name) for name in chosen if name not in usual]
if added := [kind.name for kind in kinds if not (kind.ceiling or kind.uncut)]:
    origin = replace(origin, memories=(*usual, *added))
plan = plan_for(scenarios, spec, prices, memories=origin.memories, measure=constraints.measure)
with picture:
    swept = swept_points(scenarios, plan, prices, constraints, draw_so_far)
decision = Decision(*swept, constraints)

verdict = words.verdict_of(decision)
with headline():
    widgets.finding(verdict.headline, verdict.reason)
with chart().container():
    decision_view.chart(decision)
st.markdown("\n".join(f"- {widgets.escape(note)}" for note in verdict.notes))
notes = caveats(decision, prices)
if opened and not set(opened.spec.memories) <= set(spec.memories):
    notes.append("A reopened run starts no plug-in, so its plug-ins are not among these.")
if opened and opened.spec.model_roles:
    notes.append("A reopened run calls no model, so these are the rule-based memories.")
if notes:
    st.caption("  \n".join(f":material/info: {widgets.escape(note)}" for note in notes))
decision_view.details(decision, prices)

if not is_bundled:
    fresh_download(
        f"Download {DOWNLOADED_INPUT}",
        lambda: to_json(scenarios),
        DOWNLOADED_INPUT,
        help="The input that the memo's command and hash refer to, with its full text.",
    )
with download:
    fresh_download(
        "Download memo",
        memo,
        "memo.html",
        type="primary",
        width="stretch",
        help="One HTML file that loads nothing from outside, and prints well.",
    )
