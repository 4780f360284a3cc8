"""The Cost page's first part for logs with usage: where the money went."""

from collections.abc import Sequence

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.cost.prompts import Prompts
from memdash.cost.senders import RequestLog
from memdash.cost.spend import Spend
from memdash.report.cost import spend as words
from memdash.report.cost import spend_charts
from memdash.ui import widgets


def draw(spend: Spend, scenarios: Sequence[Scenario], logs: Sequence[RequestLog]) -> None:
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
    _prompt_over_time(spend, scenarios, logs)
    if len(spend.sessions) > 1:
        widgets.section("The costliest sessions", "Each with its sub-agents.")
        widgets.table(words.session_rows(spend))
    if spend.results:
        widgets.section("The costliest results", words.RESULTS_EXPLAINED)
        widgets.table(words.result_rows(spend))


def _prompt_over_time(
    spend: Spend, scenarios: Sequence[Scenario], logs: Sequence[RequestLog]
) -> None:
    widgets.section("One session's prompt over time")
    recorded = {log.scenario: log.recorded for log in logs if log.recorded}
    by_name = {scenario.name: scenario for scenario in scenarios}
    costliest_first = dict.fromkeys([*(session.name for session in spend.sessions), *recorded])
    scenario = widgets.pick_scenario([by_name[name] for name in costliest_first])
    prompts = Prompts.of(scenario, recorded[scenario.name])
    widgets.chart(spend_charts.prompt_over_time(prompts, spend), "prompt_over_time")
