"""The memo's section on where the recorded bill went."""

from dataclasses import replace
from typing import Any

from plotly.graph_objects import Figure

from memdash.cost.prompts import Prompts
from memdash.cost.spend import spend_of
from memdash.decision.case import Case
from memdash.report.cost import spend as words
from memdash.report.cost import spend_charts
from memdash.report.style import shorten

_MOST_ROWS = 5


def spend_section(
    case: Case, shown: Case, text: bool
) -> tuple[dict[str, Any] | None, dict[str, Figure]]:
    """Its words and its figures, if a log has usage. `shown` has the names to print."""
    scenarios = {each.name: each for each in case.run.scenarios}
    if not (spend := spend_of(case.run.scenarios, case.logs, case.pricing)):
        return None, {}
    name = spend.sessions[0].name
    recorded = next(log.recorded for log in case.logs if log.scenario == name and log.recorded)
    prompts = Prompts.of(scenarios[name], recorded)
    if not text:
        tools = words.numbered_tools(spend)
        prompts = replace(prompts, sources=[tools.get(each, each) for each in prompts.sources])
        names = dict(zip(scenarios, (each.name for each in shown.run.scenarios), strict=True))
        spend = words.without_text(spend, names)
    sampled = ["This is for the sampled sessions alone."] if case.decision.sweep.sample_size else []
    section = {
        "finding": words.spend_finding(spend),
        "need": " ".join((words.need_finding(spend), *sampled)),
        "costliest": f"{shorten(spend.sessions[0].name)}.",
        "sessions": words.session_rows(spend, _MOST_ROWS),
        "results": words.result_rows(spend)[:_MOST_ROWS],
        "how": words.RESULTS_EXPLAINED,
    }
    return section, {
        "by_source": spend_charts.by_source(spend),
        "by_cause": spend_charts.by_cause(spend),
        "prompt": spend_charts.prompt_over_time(prompts, spend).update_layout(height=300),
    }
