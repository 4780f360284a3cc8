"""How tokens and time grow with the length of a conversation."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memdash.api import run_benchmark
from memdash.core import Progress
from memdash.report import findings
from memdash.report.scaling import charts as scaling_charts
from memdash.report.scaling import data as scaling
from memdash.report.scaling import text as report
from memdash.ui import frame, state, widgets
from memdash.ui.cache import cached

STEP, LONGEST = 10, 800
LENGTHS = (100, 300, 1_000, 3_000, 10_000, 30_000)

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
    turns = controls.slider("Turns", STEP, LONGEST, LONGEST, STEP, key="turns", bind="query-params")
    log = controls.toggle("Log scale", key="log", bind="query-params")
    points = cached(("growth", spec), measure_growth, "Running the memories at every length")
    curves = report.curves(points, turns)
    with headline:
        widgets.finding(*report.growth_finding(curves, spec))
    figures = {
        curve.memory: [
            (f"{curve.tokens:,}", "a question"),
            (f"×{curve.factor:,.1f}", f"since turn {STEP}"),
            (f"{curve.totals[-1]:,}", "in all"),
        ]
        for curve in curves
    }
    widgets.memory_cards(figures, spec)
    left, right = st.columns(2)
    with left:
        widgets.section(
            "Tokens a question",
            "Small talk shares no words with the question, so searches stay well under the "
            "budget. The Stress page tries noise that does.",
        )
        widgets.chart(scaling_charts.tokens_a_question(curves, spec, log), "per_question")
    with right:
        widgets.section(
            f"Total, with a question every {STEP} turns",
            "Before any caching. The Cost page prices it with a cache.",
        )
        widgets.chart(scaling_charts.tokens_in_all(curves, spec, log), "in_all")
    st.caption(findings.counting(spec))
    if st.toggle("Show the measurements"):
        rows = report.growth_rows(curves, spec)
        widgets.table(rows, height=280)
        widgets.download_csv(rows, "scaling.csv")


def show_latency(headline: DeltaGenerator, controls: DeltaGenerator) -> None:
    longest = controls.select_slider(
        "Longest conversation (turns)", LENGTHS[1:], 3_000, "{:,}".format
    )
    timings = [each for size in LENGTHS if size <= longest for each in measure_latency(size)]
    with headline:
        widgets.finding(*report.latency_finding(timings, spec))
    if not timings:
        return
    left, right = st.columns(2)
    with left:
        widgets.section(
            "Recall: median, and 95th percentile dotted",
            f"{scaling.LATENCY_QUESTIONS} questions at the end of each conversation.",
        )
        widgets.chart(scaling_charts.recall_time(timings, spec), "recall")
    with right:
        widgets.section("Ingest", "The time to take in every turn, apart from any question.")
        widgets.chart(scaling_charts.ingest_time(timings, spec), "ingest")
    rows = report.timing_rows(timings, spec)
    widgets.table(rows)
    widgets.download_csv(rows, "latency.csv")


@st.fragment  # so that a step of the slider redraws nothing else
def show() -> None:
    headline = st.container()
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    view = controls.segmented_control(
        "Measure",
        ("Tokens", "Latency"),
        default="Tokens",
        required=True,
        key="scaling_measure",
        bind="query-params",
        label_visibility="collapsed",
    )
    with frame.errors_as_messages():
        (show_latency if view == "Latency" else show_tokens)(headline, controls)


show()
