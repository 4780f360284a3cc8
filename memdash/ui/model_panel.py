"""The language model in the dashboard: its roles, the estimate, the click, and what it used.

This is the only page code that hands an endpoint to a run, and only in the rerun that a click on
the button caused. The roles are not in the URL, and a visitor can name no endpoint or model.
"""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from cachetools import FIFOCache

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.llm.endpoint import Endpoint, configured_endpoint
from memdash.replay.spec import MODEL_ROLES, Spec
from memdash.report.usage import EXPLANATION, idle_roles_note, usage_rows
from memdash.scoring.run import Run
from memdash.sweep.compare import estimate_calls, run_benchmark
from memdash.ui.kept import Kept
from memdash.ui.widgets import escape, finding, fingerprint, progress, section, table

_ROLES = {
    "reader": "Answers every question in its own words, which adds token F1.",
    "extractor": "Finds the facts in each turn, for the context graph and notes.",
    "summariser": "Writes compaction's summaries.",
    "reflector": "Draws reflective memory's lessons from its episodes.",
}
_SWITCHES = {role: Kept(f"model_{role}", bool, False) for role in MODEL_ROLES}
_RUNS_KEPT = 4


def controls() -> None:
    """The sidebar's switch for each role."""
    with st.expander("Language model"):
        try:
            endpoint = configured_endpoint()
        except MemdashError as error:
            st.warning(escape(str(error)))
            return
        if endpoint is None:
            st.caption(
                "None is set up, so rules do every job. To use one, start memdash with "
                "`MEMDASH_LLM_URL`, `MEMDASH_LLM_MODEL` and `MEMDASH_LLM_KEY` set."
            )
            return
        st.caption(f"Give **{escape(endpoint.model)}** a job. You see an estimate first.")
        for role in MODEL_ROLES:
            st.toggle(role.capitalize(), help=_ROLES[role], **_SWITCHES[role].widget())


def model_run(scenarios: Sequence[Scenario], spec: Spec) -> Run | None:
    """The run with the chosen roles, or None if there are none.

    If it would cost anything, the page shows the estimate in its place and stops there.
    """
    roles = _roles()
    if not roles or spec.protocol == "article" or not (endpoint := configured_endpoint()):
        return None
    spec = replace(spec, model=endpoint.model, model_roles=roles)
    key = fingerprint((spec, [scenario.digest for scenario in scenarios]))
    runs: FIFOCache[str, Run] = st.session_state.setdefault("model_runs", FIFOCache(_RUNS_KEPT))
    if key not in runs:
        clicked = _wait_for_click(key, scenarios, spec, endpoint)
        try:
            with progress("Asking the model" if clicked else "Reading cached replies") as report:
                run = run_benchmark(scenarios, spec, report, endpoint=endpoint if clicked else None)
        finally:
            st.session_state.pop("model_estimate", None)  # some of it may be cached by now
        runs[key] = run
    return runs[key]


def as_run(scenario: Scenario, memory: str, spec: Spec) -> Spec:
    """The spec with the model's roles, if this visitor has had this memory written by the model.

    For pages that look inside a memory: they then replay the cached replies, at no cost.
    """
    for run in st.session_state.get("model_runs", {}).values():
        same = replace(spec, model=run.spec.model, model_roles=_roles()) == run.spec
        has_it = any(each.turns == scenario.turns for each in run.scenarios)
        if same and has_it and memory in spec.memories:
            return run.spec
    return spec


def usage(run: Run) -> None:
    """The model's tokens, if the run had a model."""
    if not run.spec.model_roles:
        return
    section(f"Tokens used by {run.spec.model}", EXPLANATION)
    table(usage_rows(run))
    runs = st.session_state.get("model_runs", {})
    failed = any(each.error for each in run.outcomes) or any(i.failed_turns for i in run.ingests)
    if failed and any(run is kept for kept in runs.values()):
        st.button("Try the failed calls again", on_click=runs.clear)


def _wait_for_click(
    key: str, scenarios: Sequence[Scenario], spec: Spec, endpoint: Endpoint
) -> bool:
    """True after a click, and False if every reply is cached. Otherwise it does not return."""
    estimated, estimate = st.session_state.get("model_estimate", (None, None))
    if estimated != key:
        with progress("Estimating the model's calls") as report:
            estimate = estimate_calls(scenarios, spec, endpoint, report)
        st.session_state["model_estimate"] = key, estimate
    if not estimate.calls:
        return False
    offer = st.empty()
    with offer.container():
        finding(
            f"This run needs about {estimate}.",
            f"Nothing is sent until you click. The text of the chosen conversations then goes to "
            f"{endpoint.model} at {endpoint.host}. Replies are cached, so a stopped run resumes "
            "and a rerun is free.",
        )
        if idle := idle_roles_note(spec):
            st.caption(idle)
        with st.container(horizontal=True):
            # The key ties the click to this estimate: after any change it is another button.
            clicked = st.button("Make these calls", key=f"model_run_{key}", type="primary")
            st.button("Use the rules instead", on_click=_switch_off)
    if not clicked:
        st.stop()
    offer.empty()
    return True


def _roles() -> tuple[str, ...]:
    return tuple(role for role in MODEL_ROLES if _SWITCHES[role].get())


def _switch_off() -> None:
    for role in MODEL_ROLES:
        _SWITCHES[role].clear()
