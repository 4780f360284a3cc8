"""How tokens and time grow with the length of a conversation."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memdash.core import Progress
from memdash.report import findings
from memdash.report.scaling import charts as scaling_charts
from memdash.report.scaling import text as report
from memdash.studies import scaling
from memdash.sweep.compare import run_benchmark
from memdash.ui import frame, secrets, state, widgets
from memdash.ui.cache import cached

STEP, LONGEST = 10, 800
LENGTHS = (100, 300, 1_000, 3_000, 10_000, 30_000)
MEASURES = ("Tokens", "Latency")
MEASURE = state.Kept("scaling_measure", str, "Tokens", "page")
TURNS = state.Kept("turns", int, LONGEST, "page")
LOG = state.Kept("log", bool, False, "page")
LONGEST_TIMED = state.Kept("longest", int, 3_000, "page")

spec = state.current_spec()


def measure_growth(progress: Progress) -> tuple[scaling.Growth, ...]:
    conversations = scaling.growth_conversations(range(STEP, LONGEST + 1, STEP), spec.protocol)
    return scaling.growth(run_benchmark(conversations, spec, progress))


def measure_latency(length: int) -> tuple[scaling.Latency, ...]:
    def measure(progress: Progress) -> tuple[scaling.Latency, ...]:
        conversations = scaling.latency_conversations([length])
        return scaling.latencies(run_benchmark(conversations, spec, progress))

    return cached(("latency", spec, length), measure, f"Timing {length:,} turns")


def show_tokens(headline: DeltaGenerator, controls: DeltaGenerator) -> None:
    shown = TURNS.widget(range(STEP, LONGEST + 1, STEP))
    turns = controls.slider("Turns", STEP, LONGEST, step=STEP, **shown)
    log = controls.toggle("Log scale", **LOG.widget())
    points = cached(("growth", spec), measure_growth, "Running the memories at every length")
    curves = report.curves(points, turns)
    with headline:
        widgets.finding(*report.growth_finding(curves, spec))
    widgets.chart(scaling_charts.tokens_a_question(curves, spec, log), "per_question")
    widgets.table(report.growth_rows(curves, spec))
    st.caption(
        f"{findings.counting(spec)} The small talk shares no words with the question, so searches "
        "stay well under the budget. The Stress page has harder noise."
    )


def show_latency(headline: DeltaGenerator, controls: DeltaGenerator) -> None:
    longest = controls.select_slider(
        "Longest conversation (turns)",
        LENGTHS[1:],
        3_000,
        "{:,}".format,
        **LONGEST_TIMED.widget(LENGTHS[1:]),
    )
    timings = [each for size in LENGTHS if size <= longest for each in measure_latency(size)]
    with headline:
        widgets.finding(*report.latency_finding(timings, spec))
    if timings:
        widgets.chart(scaling_charts.recall_time(timings, spec), "recall")


@secrets.fragment  # so that a step of the slider redraws nothing else
def show() -> None:
    headline = st.container(height=116, border=False)  # fixed, or the slider would jump
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    view = controls.segmented_control(
        "Measure",
        MEASURES,
        default="Tokens",
        required=True,
        label_visibility="collapsed",
        **MEASURE.widget(MEASURES),
    )
    with frame.errors_as_messages():
        (show_latency if view == "Latency" else show_tokens)(headline, controls)


show()
