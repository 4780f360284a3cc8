"""A run as tables. The rows are plain dicts, for the terminal and for pandas alike."""

from collections.abc import Iterable
from typing import Any

from memdash.conversation.model import Answer
from memdash.report.findings import milliseconds, p_value, verdict
from memdash.report.style import label
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import (
    MEASURES,
    is_ceiling,
    is_reference,
    paired,
    ranking,
    rates_by_type,
    scored_measures,
    summarise,
)

Row = dict[str, Any]

CAUSE_LABELS = {
    "error": "Error",
    "invalid_request": "Invalid request",
    "not_stored": "Not stored",
    "not_retrieved": "Not retrieved",
    "over_budget": "Over budget",
    "stale": "Stale value",
    "reader": "Misread",
}
CAUSE_MEANINGS = {
    "error": "the memory or the model failed, or the prompt was too long",
    "invalid_request": "no provider would accept it, as when a call lacks its result",
    "not_stored": "the memory no longer holds the evidence",
    "not_retrieved": "it holds the evidence and did not return it",
    "over_budget": "it returned the evidence, which was too long or ranked too low to fit",
    "stale": "the evidence was there, and an outdated value won",
    "reader": "the evidence was there, and the answer was wrong or missing",
}
_LONGEST_VALUE = 28
RIGHT, EVIDENCE_ONLY, NOT_SCORED = "Right", "Evidence found", "Not scored"
ABSTAINED, INVENTED = "Rightly abstained", "Should have abstained"


def answer_text(answer: Answer | None) -> str:
    return ", ".join(answer) if isinstance(answer, tuple) else answer or ""


def values_text(values: Iterable[str]) -> str:
    """Needed values for a narrow place. A long one keeps its end, where a path's name is."""
    return ", ".join(v if len(v) <= _LONGEST_VALUE else f"…{v[-_LONGEST_VALUE:]}" for v in values)


def result_text(outcome: Outcome) -> str:
    """One label for how a question went."""
    if outcome.unanswerable and outcome.correct is not None and not outcome.error:
        return ABSTAINED if outcome.correct else INVENTED
    if outcome.cause:
        return CAUSE_LABELS[outcome.cause]
    if outcome.correct is not None:
        return RIGHT if outcome.correct else "Wrong"
    return EVIDENCE_ONLY if outcome.evidence_found else NOT_SCORED


def rate_text(rate: Rate) -> str:
    """The share, its counts and its 95% interval."""
    if not rate.total:
        return "–"
    return f"{rate.percent} ({rate.hits:,}/{rate.total:,}, {interval_text(rate)})"


def share_text(share: float | None) -> str:
    """A share in percent, which is 100% only if nothing is missing."""
    return "–" if share is None else Rate(round(share * 100_000), 100_000).percent


def interval_text(rate: Rate) -> str:
    low, high = rate.interval
    places = 0 if high - low >= 0.02 else 1  # or a narrow one would read 100–100%
    return f"{round(100 * low, places):g}–{round(100 * high, places):g}%"


def accuracy_rows(run: Run) -> list[Row]:
    is_log = any(each.hindsight for each in run.scenarios)
    rows = [
        {
            "Memory": label(memory, run.spec),
            "Evidence found": rate_text(summary.evidence),
            "Conversations with no miss": str(summary.conversations_unharmed) if is_log else "–",
            "Share that arrived": share_text(summary.evidence_share),
            "Values in replies": rate_text(summary.reply_values),
            "Answered": rate_text(summary.answered),
            "Token F1": "–" if summary.f1 is None else f"{summary.f1:.2f}",
            "Tokens": f"{summary.tokens:,.0f}",
        }
        for memory, summary in summarise(run).items()
    ]
    return without_empty_columns(rows)


def type_rows(run: Run, measure: str) -> list[Row]:
    return [
        {"Type": name} | {label(memory, run.spec): str(rate) for memory, rate in rates.items()}
        for name, rates in rates_by_type(run, measure).items()
    ]


def comparison_rows(run: Run) -> list[Row]:
    """The leader against each of the others. A ceiling takes no part."""
    measures = scored_measures(run)
    if not (first := next((each.memory for m in measures for each in ranking(run, m)), None)):
        return []
    others = [memory for memory in run.spec.memories if memory != first and not is_ceiling(memory)]
    rows = []
    for other in sorted(others, key=lambda memory: is_reference(memory, run)):
        for measure in measures:
            test = paired(run, first, other, measure)
            difference = f"{100 * test.difference:+.0f}"
            if test.interval:
                difference += " ({:+.0f} to {:+.0f})".format(*(100 * end for end in test.interval))
            rows.append(
                {
                    f"{label(first, run.spec)} against": label(other, run.spec),
                    "On": MEASURES[measure],
                    "Wins": f"{test.wins:,}",
                    "Ties": f"{test.ties:,}",
                    "Losses": f"{test.losses:,}",
                    "Points": difference,
                    "Verdict": f"{verdict(test).capitalize()} ({p_value(test)})",
                }
            )
    return rows


def cause_rows(run: Run) -> list[Row]:
    rows = [
        {"Memory": label(memory, run.spec)}
        | {
            CAUSE_LABELS[cause]: f"{count:,}" if count else "–"
            for cause, count in summary.causes.items()
        }
        for memory, summary in summarise(run).items()
    ]
    return without_empty_columns(rows)


def risk_rows(run: Run) -> list[Row]:
    """The ways of going wrong that accuracy alone does not show."""
    rows = [
        {
            "Memory": label(memory, run.spec),
            "Outdated value sent": rate_text(summary.stale_in_context),
            "True facts retired": rate_text(summary.wrongly_retired),
            "Abstained on unanswerable": rate_text(summary.abstained),
            "Lucky guesses": f"{summary.lucky:,}" if summary.lucky else "–",
        }
        for memory, summary in summarise(run).items()
    ]
    return without_empty_columns(rows)


def speed_rows(run: Run) -> list[Row]:
    return [
        {
            "Memory": label(memory, run.spec),
            "Tokens a question": f"{summary.tokens:,.0f}",
            "Recall, median": milliseconds(summary.latency_median_ms),
            "Recall, 95th percentile": milliseconds(summary.latency_p95_ms),
            "Ingest, a turn": milliseconds(summary.ingest_ms_per_turn),
        }
        for memory, summary in summarise(run).items()
    ]


def without_empty_columns(rows: list[Row]) -> list[Row]:
    """The rows without the columns that no row fills. No rows, if only the first is left."""
    columns = [
        column
        for column in (rows[0] if rows else ())
        if any(row[column] not in ("–", "", None) for row in rows)
    ]
    return [{column: row[column] for column in columns} for row in rows] if columns[1:] else []
