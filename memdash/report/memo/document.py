"""The memo as one HTML file that loads nothing from outside."""

import json
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from memdash.conversation.model import Scenario
from memdash.conversation.records import encodable
from memdash.decision.case import Case
from memdash.english.counts import counted
from memdash.masking import masked, masking, masking_note
from memdash.questions.suggest import without_probes
from memdash.replay.spec import portable
from memdash.report import charts, findings, tables
from memdash.report.caveats import budget_warnings, failures
from memdash.report.cost import charts as cost_charts
from memdash.report.cost import text as cost_text
from memdash.report.decision import words
from memdash.report.decision.adoption import adoption
from memdash.report.decision.caveats import caveats
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.flips import flips
from memdash.report.decision.losses import losses_of
from memdash.report.decision.settings import setting_rows
from memdash.report.decision.side_by_side import side_by_side
from memdash.report.graph.drawing import picture
from memdash.report.graph.html import graph_html
from memdash.report.graph.tables import growth_finding
from memdash.report.memo import limits
from memdash.report.memo.redaction import redacted_case, redacted_graph
from memdash.report.memo.rerun import Origin, content_hash, rerun_of
from memdash.report.memo.spend import spend_section
from memdash.report.overview.charts import ladder_chart
from memdash.report.overview.ladder_text import EXPLANATION, ladder_finding, ladder_rows
from memdash.report.style import colour, label, shorten
from memdash.scoring.run import Run
from memdash.scoring.summary import MEASURES, rates_by_type, scored_measures
from memdash.studies.graph_history import GraphHistory
from memdash.studies.ladder import Ladder
from memdash.version import memdash_version

_MOST_NAMED = 12
_MOST_ROWS = 6


def drawn_conversation(case: Case) -> Scenario | None:
    """The one whose graph a memo shows: it has the most questions, and then the most turns.

    A memo on an agent's own settings shows none.
    """
    if case.decision.among_settings:
        return None
    return max(case.run.scenarios, key=lambda each: (len(each.queries), len(each.turns)))


def write_memo(
    case: Case,
    origin: Origin,
    ladder: Ladder | None,
    history: GraphHistory | None,
    *,
    text: bool = True,
) -> str:
    """The memo's HTML, with secrets masked. `history` is the graph of `drawn_conversation`.

    Without `text`, nothing that was said or named in the conversations is in the file.
    """
    with masking(case.run.scenarios):
        return encodable(_html(case, origin, ladder, history, text))


def _html(
    case: Case, origin: Origin, ladder: Ladder | None, history: GraphHistory | None, text: bool
) -> str:
    shown = case if text else redacted_case(case)
    decision, spec = case.decision, portable(shown.run.spec)
    names = [shorten(scenario.name, 40) for scenario in shown.run.scenarios]
    points = words.telling_points(decision, _MOST_ROWS)
    spend, spent = spend_section(case, shown, text)
    page = _templates().get_template("memo.html")
    return page.render(
        text=text,
        today=datetime.now(UTC).date(),
        version=memdash_version(),
        scope=words.scope(decision),
        subject=names[0] if text and len(names) == 1 else counted(len(names), "conversation"),
        conversations=names[:_MOST_NAMED] if text else [],
        unnamed=len(names[_MOST_NAMED:]),
        month=cost_text.month_basis([point.bill for point in decision.points]),
        decision=decision,
        verdict=words.verdict_of(decision),
        constraints=words.constraints_text(decision),
        options=list(zip(points, words.point_rows(points, decision), strict=True)),
        caveats=caveats(decision, case.pricing, text=text),
        settings=setting_rows(decision),
        flips=flips(decision, case.pricing),
        request=case.specimen and side_by_side(case.specimen, decision, text=text),
        losses=losses_of(decision, text=text),
        adoption=adoption(decision, case.pricing, text=text),
        budget=spec.budget,
        warnings=_warnings(case, shown),
        accuracy=_accuracy(shown),
        ladder=ladder
        and {"finding": ladder_finding(ladder), "rows": ladder_rows(ladder), "how": EXPLANATION},
        cost=_cost(shown),
        spend=spend,
        figures=_figures(shown, ladder) | {name: _on_paper(each) for name, each in spent.items()},
        graph=history and _graph(history, case.run, text),
        masked_note=masking_note(case.run.scenarios) if text else "",
        receipts=[limits.receipt_lines(receipt, text) for receipt in origin.receipts],
        assumptions=limits.assumptions(case, text),
        limits=limits.limits(case),
        content_hash=content_hash([without_probes(each) for each in case.run.scenarios]),
        rerun=rerun_of(decision, case.pricing, origin, text),
        uses_model=bool(spec.model_roles),
        label=lambda memory: label(memory, spec),
        colour=colour,
        style=(files(__package__) / "memo.css").read_text("utf-8"),
        plotly=get_plotlyjs(),
    )


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        finalize=lambda value: value if hasattr(value, "__html__") else masked(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _warnings(case: Case, shown: Case) -> list[str]:
    """On the run at one budget. Only the real one can say whether its evidence fits."""
    return list(dict.fromkeys((*budget_warnings(case.run), *failures(shown.run))))


def _accuracy(case: Case) -> dict[str, Any]:
    run, choice = case.run, case.decision.choice
    first = choice and choice.set_up.memory
    return {
        "finding": findings.overall(run),
        "rates": tables.accuracy_rows(run),
        # A table, as a page is too narrow for the dashboard's groups of bars.
        "by_type": {MEASURES[each]: rates_by_type(run, each) for each in scored_measures(run)},
        "comparisons": tables.comparison_rows(run, first if first in run.spec.memories else None),
        "risks": tables.risk_rows(run),
    }


def _cost(case: Case) -> dict[str, Any]:
    bills, spec = case.bills, case.run.spec
    return {
        "finding": findings.Finding(
            cost_text.bill_finding(bills, spec),
            cost_text.bill_detail(case.run.scenarios, bills, spec),
        ),
        "rows": cost_text.bill_rows([bill for bill in bills if bill.requests], spec),
    }


def _figures(case: Case, ladder: Ladder | None) -> dict[str, Any]:
    run, spec, decision = case.run, case.run.spec, case.decision
    figures: dict[str, Figure] = {}
    if decision.tests and decision.candidates:
        figures["tradeoff"] = accuracy_against_cost(decision).update_layout(height=400)
    if decision.among_settings:
        return {name: _on_paper(figure) for name, figure in figures.items()}
    if ladder:
        figures["ladder"] = ladder_chart(ladder, gains=False)
    if tables.cause_rows(run):
        height = 100 + 34 * len(spec.memories)
        figures["causes"] = charts.causes(run).update_layout(height=height)
    if any(bill.requests for bill in case.bills):
        height = 100 + 34 * len(case.bills)
        figures["month"] = cost_charts.monthly_bills(case.bills, spec).update_layout(height=height)
        figures["so_far"] = cost_charts.cost_so_far(case.bills, spec).update_layout(height=260)
    return {name: _on_paper(figure) for name, figure in figures.items()}


def _on_paper(figure: Figure) -> Any:
    """In place of the dashboard's theme, which is not there."""
    figure.update_layout(template="none", font={"color": "#1b2430", "size": 13}, dragmode=False)
    figure.update_layout(font_family="system-ui, sans-serif")
    figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False)
    return masked(json.loads(figure.to_json()))


def _graph(history: GraphHistory, run: Run, text: bool) -> dict[str, str] | None:
    if not history.facts:
        return None
    if not text:
        place = [each.name for each in run.scenarios].index(history.scenario.name) + 1
        history = redacted_graph(history, f"Conversation {place}")
    return {
        "conversation": shorten(history.scenario.name),
        "finding": growth_finding(history),
        "html": graph_html(picture(history, sentences=text)),
    }
