"""Puts the rows of a table or a log in time order, and reads their times leniently."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from memdash.conversation.dates import (
    day_comes_first,
    is_ambiguous,
    is_clock,
    read_time,
    read_times,
)
from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError

Row = dict[str, Any]

_QUESTION_FIELDS = ("query_type", "required_fact_ids", "ground_truth", "needs")


def oldest_first(rows: list[Any], notes: Notes) -> list[Any]:
    """The rows in the order in which they were said. Questions added at the end stay there."""
    times = [row["at"] for row in rows if isinstance(row, dict) and row.get("at")]
    if not _run_backwards(times):
        return rows
    notes.warn("The rows go from newest to oldest, so they were read from the last to the first.")
    end = len(rows)
    while _is_undated_question(rows[end - 1]):
        end -= 1
    return [*reversed(rows[:end]), *rows[end:]]


def settle_times(rows: Sequence[Row], notes: Notes, *, ours: bool) -> None:
    """Replace each row's "at" with a datetime, or with None and a warning if it gives no day.

    `ours` says that the column was called "at". It is then left for the parser to check strictly,
    unless it holds times of day alone or ambiguous dates.
    """
    values = [row.get("at") for row in rows]
    if ours and not any(is_clock(value) or is_ambiguous(value) for value in values):
        return
    for row, time in zip(rows, read_times(values, notes), strict=True):
        row["at"] = time
    lost = next((v for row, v in zip(rows, values, strict=True) if v and not row["at"]), None)
    if lost and not is_ambiguous(lost):
        notes.warn(
            f"Times such as {quoted(lost)} hold no full date, so their turns were kept without "
            "them. Write dates like 2026-03-02 10:04."
        )


def _run_backwards(times: Sequence[Any]) -> bool:
    if len(times) < 2 or (is_clock(times[0]) and len(set(map(str, times))) < 3):  # or midnight
        return False
    known = day_comes_first(times)
    readings = (True, False) if known is None else (known,)
    backwards = any(_in_order(times[::-1], day_first) for day_first in readings)
    return backwards and not any(_in_order(times, day_first) for day_first in readings)


def _in_order(times: Sequence[Any], day_first: bool) -> bool:
    moments = (read_time(f"2000-01-01 {at}" if is_clock(at) else at, day_first) for at in times)
    try:
        return all(earlier <= later for earlier, later in pairwise(moments))
    except MemdashError:
        return False


def _is_undated_question(row: Any) -> bool:
    if not isinstance(row, dict) or row.get("at"):
        return False
    return any(map(row.get, _QUESTION_FIELDS)) or str(row.get("turn_type")).lower() == "query"
