"""A run as JSON. The field names are public: add to them, and never change one."""

from dataclasses import asdict
from typing import Any

from memdash.replay.request import FirstLines
from memdash.report import findings
from memdash.report.tables import contests
from memdash.scoring.run import Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import summarise

_OUTCOME_FIELDS = (
    *("scenario", "memory", "turn", "question", "query_type", "context", "tokens", "latency_ms"),
    *("evidence_found", "answer", "correct", "cause", "ground_truth", "unanswerable", "lucky"),
    *("suggested", "generated", "f1", "error", "evidence_share", "needs", "missing", "distance"),
    *("aside", "context_tokens", "lost"),
)
_RATE_NAMES = {"evidence": "evidence_found"}


def run_document(run: Run, *, contexts: bool = True) -> dict[str, Any]:
    """What `memdash run --json` prints. The contexts are most of its size, and can be left out."""
    names = [name for name in _OUTCOME_FIELDS if contexts or name != "context"]
    finding = findings.overall(run)
    return {
        "spec": asdict(run.spec),
        "finding": f"{finding.headline} {finding.detail}".strip(),
        "summary": [
            {_RATE_NAMES.get(name, name): _plain(value) for name, value in vars(summary).items()}
            for summary in summarise(run).values()
        ],
        "comparisons": [
            {"measure": _RATE_NAMES.get(measure, measure), "memory": leader, "against": other}
            | {**asdict(test), "too_close": test.too_close}
            for measure, leader, other, test in contests(run)
        ],
        "outcomes": [
            {name: _plain(getattr(outcome, name)) for name in names} for outcome in run.outcomes
        ],
    }


def _plain(value: object) -> object:
    if isinstance(value, FirstLines):
        return tuple(value)
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if not isinstance(value, Rate):
        return value
    interval = value.interval if value.total else None
    return {"rate": value.share, "hits": value.hits, "total": value.total, "interval": interval}
