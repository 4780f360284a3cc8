"""The constraints, the recommendation that follows from them, and the memo to hand round."""

import hashlib
from dataclasses import replace

import streamlit as st

from memdash.memories.registry import is_built_in
from memdash.report import summary
from memdash.report.memo import limits
from memdash.report.memo.case import Case, build_case
from memdash.report.memo.decision import DEFAULT_ACCURACY, Constraints, decide
from memdash.report.memo.document import write_memo
from memdash.report.memo.flips import flips
from memdash.report.memo.rerun import InputFile, rerun_of
from memdash.report.memo.tradeoff import accuracy_against_cost
from memdash.report.memo.verdict import option_rows, verdict_of
from memdash.scenario.bundled import bundled_scenarios
from memdash.scenario.write import to_json
from memdash.ui import pricing, state, widgets

INPUT_NAME = "memo-input.json"

run = state.current_run()


def ask_constraints() -> Constraints:
    least, measure, most = st.columns([2, 3, 2], vertical_alignment="bottom")
    measures = summary.scored_measures(run)
    return Constraints(
        least.number_input(
            "Least accuracy (%)",
            0.0,
            100.0,
            float(DEFAULT_ACCURACY),
            5.0,
            "%g",
            "min_accuracy",
            disabled=not measures,
            **widgets.KEPT,
        ),
        measure.segmented_control(
            "Accuracy as",
            measures or list(summary.MEASURES),
            default=next(iter(measures), "evidence"),
            required=True,
            format_func=summary.MEASURES.__getitem__,
            key="measure",
            disabled=not measures,
            width="stretch",
            help="**Evidence found**: every turn that a question needs reached the prompt."
            "\n\n**Answered**: the shared reader then got it right, too.",
            **widgets.KEPT,
        ),
        most.number_input(
            "Most cost (USD a month)",
            0.0,
            1e12,
            None,
            100.0,
            "%g",
            "max_cost",
            placeholder="No limit",
            **widgets.KEPT,
        ),
    )


def priced() -> Case:
    spec, prices = pricing.billed_spec(run), pricing.controls(run.scenarios)
    if state.opened_run():  # which must start no plug-in, even an installed one
        spec = replace(spec, memories=tuple(filter(is_built_in, run.spec.memories)) or ("history",))
    return build_case(
        run, spec, prices, lambda played, times: pricing.request_logs(played, spec, prices, times)
    )


def conversations_file(case: Case) -> bytes | None:
    """What the memo's command needs as input: an upload may have been labelled or edited here."""
    if case.scenarios == bundled_scenarios():
        return None
    return to_json(case.scenarios).encode("utf-8", "replace")


def inputs(case: Case) -> list[InputFile]:
    content = conversations_file(case)
    return [InputFile(INPUT_NAME, hashlib.sha256(content).hexdigest())] if content else []


top = st.container()
constraints = ask_constraints()
case = priced()
decision = decide(run, case.bills, constraints)
verdict = verdict_of(decision)

with top:
    words, download = st.columns([7, 2], gap="medium")
    with words:
        widgets.finding(verdict.headline, verdict.reason)
    with download:
        button = st.container()
        text = not st.toggle(
            "Leave the text out",
            key="no_text",
            help="No turn, question, answer, speaker or entity's name goes into the file.",
            **widgets.KEPT,
        )
        with button:
            widgets.download(
                "Download memo",
                lambda: write_memo(case, constraints, inputs(case), text=text),
                "memo.html",
                "text/html",
                type="primary",
                width="stretch",
                help="One HTML file that loads nothing from outside, and prints well.",
            )

picture, reasons = st.columns([5, 4], gap="medium")
if decision.measure and decision.candidates:
    with picture:
        widgets.chart(accuracy_against_cost(decision).update_layout(height=270), "tradeoff")
else:
    reasons = st.container()
reasons.markdown("\n".join(f"- {widgets.escape(note)}" for note in verdict.notes))
if warnings := limits.warnings(case, case):
    reasons.caption(f":material/info: {widgets.escape(' '.join(warnings))}")
widgets.table(option_rows(decision))
if found := flips(case, decision):
    widgets.section("When this would flip", "The same rule, with one thing changed at a time.")
    st.markdown("\n".join(f"- **{name}.** {widgets.escape(each)}" for name, each in found.items()))

widgets.section("Write it again from the command line")
st.code(rerun_of(case, decision, inputs(case), text=True).command, "bash", wrap_lines=True)
if case.scenarios != bundled_scenarios():
    widgets.download(
        f"Download {INPUT_NAME}",
        lambda: conversations_file(case) or b"",
        INPUT_NAME,
        "application/json",
        help="The input that the command and the memo's hash refer to, with its full text.",
    )
