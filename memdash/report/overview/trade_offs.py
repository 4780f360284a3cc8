"""Accuracy, tokens, latency and the bill side by side."""

from collections.abc import Sequence

from memdash.cost.bills import Bill
from memdash.report.cost.text import amount
from memdash.report.findings import milliseconds
from memdash.report.overview.ladder_text import OUTDATED
from memdash.report.style import label
from memdash.scoring.run import Run
from memdash.scoring.summary import MEASURES, scored_measures, summarise


def trade_off_rows(run: Run, bills: Sequence[Bill]) -> list[dict[str, str]]:
    monthly = {b.memory: amount(b.monthly_usd, b.priced) for b in bills if b.requests}
    return [
        {
            "Memory": label(memory, run.spec),
            **{MEASURES[measure]: str(each.rate(measure)) for measure in scored_measures(run)[:1]},
            **({OUTDATED: str(each.stale_in_context)} if each.stale_in_context.total else {}),
            "Tokens sent": f"{each.tokens:,.0f}",
            "Time to recall": milliseconds(each.latency_median_ms),
            **({"Bill a month": monthly.get(memory, "–")} if bills else {}),
        }
        for memory, each in summarise(run).items()
    ]
