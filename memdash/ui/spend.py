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
    for column, (by, explanation) in zip(st.columns(2), words.SPLITS.items(), strict=True):
        with column:
            widgets.section(f"By {by}", explanation)
            widgets.chart(spend_charts.split_chart(spend, by), f"spend_by_{by}")
    widgets.section("One session's prompt over time")
    by_name = {scenario.name: scenario for scenario in scenarios}
    costliest_first = dict.fromkeys([*(each.name for each in spend.sessions), *spend.prompts])
    scenario = widgets.pick_scenario([by_name[name] for name in costliest_first])
    widgets.chart(spend_charts.prompt_over_time(spend, scenario.name), "prompt_over_time")
    for title, explanation, rows in words.costliest(spend):
        widgets.section(title, explanation)
        widgets.table(rows)
