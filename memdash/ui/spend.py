"""The Cost page's first part for logs with usage: where the money went."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.cost.pricing import Pricing
from memdash.cost.spend import spend_of
from memdash.replay.spec import Spec
from memdash.report.cost import spend as words
from memdash.report.cost import spend_charts
from memdash.sweep.plan import with_tests
from memdash.ui import widgets
from memdash.ui.cache import cached


def draw(scenarios: Sequence[Scenario], spec: Spec, pricing: Pricing) -> None:
    """It waits for no memory's replay."""
    key = ("spend", spec.hindsight, pricing, pricing.day, *(each.digest for each in scenarios))
    fair = replace(spec, protocol="fair")
    spend = cached(
        key, lambda _: spend_of(with_tests(scenarios, fair), pricing), "Splitting the bill"
    )
    if not spend:
        return
    widgets.finding(words.spend_finding(spend), words.need_finding(spend))
    sources, causes = st.columns(2)
    with sources:
        widgets.section(
            "By source",
            "What the tokens were. Each is charged for every request that carries it, at the list "
            "prices of the log's own models.",
        )
        widgets.chart(spend_charts.by_source(spend), "spend_by_source")
    with causes:
        widgets.section(
            "By cause",
            "Why they were paid for. A miss pays the full price again for tokens that had been "
            "cached. Sub-agents are counted whole, with their output.",
        )
        widgets.chart(spend_charts.by_cause(spend), "spend_by_cause")
    widgets.section("One session's prompt over time")
    by_name = {scenario.name: scenario for scenario in scenarios}
    costliest_first = dict.fromkeys([*(each.name for each in spend.sessions), *spend.prompts])
    scenario = widgets.pick_scenario([by_name[name] for name in costliest_first])
    widgets.chart(spend_charts.prompt_over_time(spend, scenario.name), "prompt_over_time")
    if len(spend.sessions) > 1:
        widgets.section("The costliest sessions", "Each with its sub-agents.")
        widgets.table(words.session_rows(spend))
    if spend.results:
        widgets.section("The costliest results", words.RESULTS_EXPLAINED)
        widgets.table(words.result_rows(spend))
