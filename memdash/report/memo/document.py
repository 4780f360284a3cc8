"""The memo as one HTML file that loads nothing from outside."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from memdash.conversation.receipt import Receipt
from memdash.conversation.values import encodable
from memdash.cost.pricing import Pricing
from memdash.cost.spend import spend_of
from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.decision.specimen import specimen_of
from memdash.english.counts import counted
from memdash.masking import masked, masking, masking_note
from memdash.questions.suggest import without_probes
from memdash.replay.spec import portable
from memdash.report.caveats import budget_warnings
from memdash.report.cost import spend as spend_words
from memdash.report.cost import spend_charts
from memdash.report.cost.assumptions import assumptions
from memdash.report.cost.text import amount, month_basis, uncached_month
from memdash.report.decision import words
from memdash.report.decision.adoption import adoption
from memdash.report.decision.caveats import caveats
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.losses import losses_of
from memdash.report.decision.side_by_side import side_by_side
from memdash.report.findings import reading
from memdash.report.memo.rerun import Origin, content_hash, rerun_of
from memdash.report.style import colour, shorten
from memdash.report.tables import Row, accuracy_rows
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import TYPE_MEANINGS
from memdash.sweep.results import PASSED, UNSCORED
from memdash.version import memdash_version

_MOST_SET_UPS, _MOST_TYPES, _MOST_WARNINGS = 6, 12, 5
_TEMPLATES = Environment(
    loader=PackageLoader("memdash.report.memo", ""),
    autoescape=True,
    finalize=lambda value: value if hasattr(value, "__html__") else masked(value),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_memo(
    decision: Decision, pricing: Pricing, origin: Origin, run: Run | None, *, text: bool = True
) -> str:
    """The memo's HTML, with secrets masked. Give the `run` if the decision was made from one.

    Without `text`, nothing that was said or named in the conversations is in the file.
    """
    scenarios, spec = decision.sweep.scenarios, portable(decision.sweep.spec)
    points = words.telling_points(decision, _MOST_SET_UPS)
    specimen = specimen_of(decision, pricing.agents)
    assumed = assumptions(scenarios, spec, pricing)
    if not text:
        assumed["Agents"] = "Each turn by an agent is one request. Their names are left out."
    with masking(scenarios):
        spend, figures = _spend(decision, pricing, text)
        if decision.tests and decision.candidates:
            figures["tradeoff"] = accuracy_against_cost(decision)
        page = _TEMPLATES.get_template("memo.html").render(
            text=text,
            today=datetime.now(UTC).date(),
            version=memdash_version(),
            subject=shorten(scenarios[0].name, 40) if text and len(scenarios) == 1 else "",
            scope=words.scope(decision),
            month=month_basis([point.bill for point in decision.points]),
            decision=decision,
            verdict=words.verdict_of(decision),
            constraints=words.constraints_text(decision),
            options=list(zip(points, words.point_rows(points, decision), strict=True)),
            caveats=caveats(decision, pricing, text=text) + (budget_warnings(run) if run else []),
            masked_note=masking_note(scenarios) if text else "",
            details=[] if decision.among_settings else _detail_rows(points, decision, text),
            scores=accuracy_rows(run) if run else [],
            request=specimen and side_by_side(specimen, decision, text=text),
            losses=losses_of(decision, text=text),
            adoption=adoption(decision, pricing, text=text),
            spend=spend,
            figures={name: _on_paper(figure) for name, figure in figures.items()},
            receipts=[_receipt_lines(receipt, text) for receipt in origin.receipts],
            assumptions=assumed,
            reading=reading(spec) if run or decision.constraints.measure == "answered" else "",
            content_hash=content_hash([without_probes(each) for each in scenarios]),
            has_files=bool(origin.files),
            rerun=rerun_of(decision, pricing, origin, text),
            colour=colour,
            style=(files(__package__) / "memo.css").read_text("utf-8"),
            plotly=get_plotlyjs(),
        )
        return encodable(page)


def _detail_rows(points: Sequence[Point], decision: Decision, text: bool) -> list[Row]:
    """A column for each point: its rate on each type of test, and its bill with no cache."""
    columns = {words.name_of(each, decision): each for each in points if each.bill.requests}
    types = Counter(test.query_type for test in decision.tests).most_common(_MOST_TYPES)
    rows = []
    for number, (kind, count) in enumerate(types, 1):
        # A type is any label that a file gives, so it may name a customer or a project.
        row = {"": f"{kind if text or kind in TYPE_MEANINGS else f'type {number}'} ({count:,})"}
        asked = [query.query_type == kind for query in decision.sweep.queries]
        for name, point in columns.items():
            marks = point.marks[asked]
            row[name] = Rate.of((marks[marks != UNSCORED] == PASSED).tolist()).percent
        rows.append(row)
    uncached, billed = {"": "A month, uncached"}, {"": "A month, cached where that pays"}
    for name, point in columns.items():
        uncached[name] = amount(uncached_month(point.bill), point.bill.priced)
        billed[name] = words.monthly(point)
    return [*rows, uncached, billed]


def _spend(
    decision: Decision, pricing: Pricing, text: bool
) -> tuple[dict[str, Any] | None, dict[str, Figure]]:
    """The words and the figures on where the money went, if a log has its usage."""
    scenarios = decision.sweep.scenarios
    if not (spend := spend_of(scenarios, pricing)):
        return None, {}
    if not text:
        numbered = {each.name: f"Conversation {at}" for at, each in enumerate(scenarios, 1)}
        spend = spend_words.without_text(spend, numbered)
    costliest = spend.sessions[0].name
    section = {
        "finding": spend_words.spend_finding(spend),
        "need": spend_words.need_finding(spend),
        "costliest": shorten(costliest),
        "splits": spend_words.SPLITS,
        "tables": list(spend_words.costliest(spend)),
    }
    figures = {by: spend_charts.split_chart(spend, by) for by in spend_words.SPLITS}
    return section, figures | {"prompt": spend_charts.prompt_over_time(spend, costliest)}


def _receipt_lines(receipt: Receipt, text: bool) -> list[str]:
    """What an import kept and left out. Its file name and warnings may quote the text."""
    lines = [f"{receipt.file}. {receipt.summary}." if text else f"{receipt.summary}."]
    if receipt.left_out:
        counts = "; ".join(f"{what}: {count:,}" for what, count in receipt.left_out)
        lines.append(f"Left out: {counts}.")
    shown = receipt.warnings[:_MOST_WARNINGS] if text else ()
    if unshown := len(receipt.warnings) - len(shown):
        return [*lines, *shown, f"Not shown here: {counted(unshown, 'warning')}."]
    return [*lines, *shown]


def _on_paper(figure: Figure) -> Any:
    """In place of the dashboard's theme, which is not there."""
    figure.update_layout(template="none", font={"color": "#1b2430", "size": 13}, dragmode=False)
    figure.update_layout(font_family="system-ui, sans-serif")
    figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False)
    return masked(json.loads(figure.to_json()))
