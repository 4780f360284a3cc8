"""How tokens and time grow with the length of a conversation."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memdash.conversation.edit import edited
from memdash.conversation.model import Query, Scenario
from memdash.core import MemdashError, Progress
from memdash.english.counts import counted
from memdash.questions.suggest import suggested_questions
from memdash.report import findings
from memdash.report.questions import question_title
from memdash.report.scaling import charts as scaling_charts
from memdash.report.scaling import text as report
from memdash.report.style import shorten
from memdash.studies import scaling
from memdash.sweep.compare import run_benchmark
from memdash.sweep.plan import with_tests
from memdash.ui import frame, secrets, state, widgets
from memdash.ui.cache import cached

STEP, LONGEST = 10, 800
MOST_OFFERED = 200
LENGTHS = (100, 300, 1_000, 3_000, 10_000, 30_000)
MEASURES = ("Tokens", "Latency")
MEASURE = state.Kept("scaling_measure", str, "Tokens", "page")
ON: state.Kept[str | None] = state.Kept("scaling_on", str | None, None, "page", private=True)
QUESTION: state.Kept[int | None] = state.Kept("question", int | None, None, "page")  # its turn
TURNS = state.Kept("turns", int, LONGEST, "page")
LOG = state.Kept("log", bool, False, "page")
TABLE = state.Kept("table", bool, False, "page")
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


def measure_own(scenario: Scenario, query: Query, progress: Progress) -> tuple[scaling.Growth, ...]:
    conversation, fact_turns = scaling.asked_again(scenario, query)
    asked = scaling.asked_apart(conversation) if spec.protocol == "article" else [conversation]
    return scaling.growth(
        run_benchmark(asked, replace(spec, hindsight=False), progress), fact_turns
    )


def with_questions(scenario: Scenario) -> Scenario:
    """With its own tests; or, if it has none, with a few suggested questions."""
    (tested,) = with_tests([scenario], spec)
    return (
        tested
        if scaling.followable(tested)
        else edited(scenario, added=suggested_questions(scenario))
    )


def own_curves(chosen: Scenario, controls: DeltaGenerator) -> tuple[list[report.Curve], str]:
    key = (spec, chosen.digest)
    scenario = cached(("followable", *key), lambda _: with_questions(chosen), "Finding questions")
    if not (questions := scaling.followable(scenario)[:MOST_OFFERED]):
        raise MemdashError(
            "This conversation has no test to follow. Add one under More › Ask and label."
        )
    by_turn = {query.number: query for query in questions}
    shown = QUESTION.widget(by_turn, instead=questions[0].number)
    turn = controls.selectbox(
        "Question", by_turn, 0, lambda n: title(by_turn[n]), width=330, **shown
    )
    query = by_turn[turn]
    points = cached(
        ("own growth", *key, query.number),
        lambda progress: measure_own(scenario, query, progress),
        "Asking as the conversation grows",
    )
    method = f"One question is asked again and again as {shorten(scenario.name)} goes on."
    if changed := scaling.changed_at(scenario, query):
        method += f" The asking stops at turn {changed:,}, where the fact changes."
    if query.suggested:
        method += " It is a suggested one, which favours keyword search."
    return report.curves(points), f"{method} Turns count from its evidence."


def title(query: Query) -> str:
    return shorten(question_title(query), 90)


def show_tokens(headline: DeltaGenerator, controls: DeltaGenerator) -> None:
    selected = {scenario.name: scenario for scenario in state.selected_scenarios()}
    name = controls.selectbox(
        "Conversation",
        list(selected),
        None,
        placeholder="Generated small talk",
        width=220,
        **ON.widget(selected, then=QUESTION.clear),
    )
    if name:
        curves, method = own_curves(selected[name], controls)
    else:
        shown = TURNS.widget(range(STEP, LONGEST + 1, STEP))
        turns = controls.slider("Turns", STEP, LONGEST, step=STEP, **shown)
        points = cached(("growth", spec), measure_growth, "Running the memories at every length")
        curves, method = report.curves(points, turns), report.GENERATED
    log = controls.toggle("Log scale", **LOG.widget())
    with headline:
        widgets.finding(*report.growth_finding(curves, spec, method))
    figures = {
        curve.memory: [
            (f"{curve.tokens:,}", "tokens now"),
            (f"×{curve.factor:,.1f}", "growth"),
            (f"{curve.found.hits}/{curve.found.total}", "fact found"),
        ]
        for curve in curves
    }
    widgets.memory_cards(figures, spec)
    left, right = st.columns(2)
    with left:
        widgets.section(
            "Tokens a question" + " (✕: fact not found)" * any(c.found.share != 1 for c in curves),
            "Generated small talk shares no words with the question, so searches stay well under "
            "the budget. Pick a conversation of your own, or see Stress, for harder noise.",
        )
        widgets.chart(scaling_charts.tokens_a_question(curves, spec, log), "per_question")
    with right:
        widgets.section(
            f"Total, over {counted(len(curves[0].points), 'such question')}",
            "Before any caching. The Cost page prices it with a cache.",
        )
        widgets.chart(scaling_charts.tokens_in_all(curves, spec, log), "in_all")
    st.caption(findings.counting(spec))
    if st.toggle("Show the measurements", **TABLE.widget()):
        rows = report.growth_rows(curves, spec)
        widgets.table(rows, height=280)
        widgets.download_csv(rows, "scaling.csv")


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
