"""The memo's section on where the recorded bill went."""

from typing import Any

from plotly.graph_objects import Figure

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
    if not (spend := spend_of(case.run.scenarios, case.pricing)):
        return None, {}
    if not text:
        pairs = zip(case.run.scenarios, shown.run.scenarios, strict=True)
        spend = words.without_text(spend, {real.name: blank.name for real, blank in pairs})
    costliest = spend.sessions[0].name
    sampled = ["This is for the sampled sessions alone."] if case.decision.sweep.sample_size else []
    section = {
        "finding": words.spend_finding(spend),
        "need": " ".join((words.need_finding(spend), *sampled)),
        "costliest": f"{shorten(costliest)}.",
        "sessions": words.session_rows(spend, _MOST_ROWS),
        "results": words.result_rows(spend)[:_MOST_ROWS],
        "how": words.RESULTS_EXPLAINED,
    }
    return section, {
        "by_source": spend_charts.by_source(spend),
        "by_cause": spend_charts.by_cause(spend),
        "prompt": spend_charts.prompt_over_time(spend, costliest).update_layout(height=300),
    }
