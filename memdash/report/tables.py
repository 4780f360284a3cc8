"""A run as tables. The rows are plain dicts, for the terminal and for pandas alike."""

from collections.abc import Iterator, Sequence
from typing import Any

from memdash.conversation.model import Answer
from memdash.report.findings import milliseconds, verdict
from memdash.report.style import label
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Comparison, Rate
from memdash.scoring.summary import (
    MEASURES,
    is_ceiling,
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
PARTS_EXPLAINED = (
    "The **task** is what the user has said, and the **thread** the agent's own turns since its "
    "last reply: it cannot get those back. The **values** are the ids, paths, dates and lines "
    "that it used next, and their **source** the results that held them: it can fetch those "
    "again, which is billed as one more request."
)
_LONGEST_VALUE = 28
RIGHT, EVIDENCE_ONLY, NOT_SCORED = "Right", "Evidence found", "Not scored"
ABSTAINED, INVENTED = "Rightly abstained", "Should have abstained"


def answer_text(answer: Answer | None) -> str:
    return ", ".join(answer) if isinstance(answer, tuple) else answer or ""


def values_text(values: Sequence[str], most: int | None = None) -> str:
    """Needed values for a narrow place. A long one keeps its end, where a path's name is."""
    shown = [v if len(v) <= _LONGEST_VALUE else f"…{v[-_LONGEST_VALUE:]}" for v in values[:most]]
    rest = len(values) - len(shown)
    return ", ".join(shown) + f" and {rest:,} more" * bool(rest)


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
    low, high = rate.interval
    places = 0 if high - low >= 0.02 else 1  # or a narrow one would read 100–100%
    interval = f"{round(100 * low, places):g}–{round(100 * high, places):g}%"
    return f"{rate.percent} ({rate.hits:,}/{rate.total:,}, {interval})"


def share_text(share: float | None) -> str:
    """A share in percent, which is 100% only if nothing is missing."""
    return "–" if share is None else Rate(round(share * 100_000), 100_000).percent


def points_text(difference: float, interval: tuple[float, float] | None) -> str:
    """A difference of two rates in percentage points, with its interval if it has one."""
    points, *ends = (f"{round(100 * each):+d}" for each in (difference, *(interval or ())))
    return (f"{points} ({' to '.join(ends)})" if ends else points).replace("-", "−")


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


def contests(run: Run) -> Iterator[tuple[str, str, str, Comparison]]:
    """Each measure, its leader, another memory and how they compare. A ceiling takes no part."""
    for measure in scored_measures(run):
        for leader in ranking(run, measure)[:1]:
            for other in run.spec.memories:
                if other != leader.memory and not is_ceiling(other):
                    yield measure, leader.memory, other, paired(run, leader.memory, other, measure)


def comparison_rows(run: Run) -> list[Row]:
    return [
        {
            "On": MEASURES[measure],
            "Leader": label(leader, run.spec),
            "Against": label(other, run.spec),
            "Wins": f"{test.wins:,}",
            "Ties": f"{test.ties:,}",
            "Losses": f"{test.losses:,}",
            "Points": points_text(test.difference, test.interval),
            "Verdict": verdict(test),
        }
        for measure, leader, other, test in contests(run)
    ]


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


def lost_rows(run: Run) -> list[Row]:
    """How often each part that a step needs was lost. No rows if there is no hindsight test."""
    return [
        {
            "Memory": label(memory, run.spec),
            "Steps kept": str(summary.evidence),
            "Conversations that lost nothing": str(summary.conversations_unharmed),
            **{f"Lost the {part}": rate.percent for part, rate in summary.lost.items()},
            "Invalid requests": f"{summary.causes['invalid_request']:,}",
        }
        for memory, summary in summarise(run).items()
        if summary.lost["task"].total
    ]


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
