"""Dates as people and programs write them, read into UTC without a zone."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from memdash.conversation.receipt import Notes, quoted
from memdash.core import MemdashError

_NUMBER = re.compile(r"\d{1,20}(?:[.,]\d{1,20})?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")
_CLOCK_ALONE = re.compile(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp][Mm])?")
_WEEKDAY = re.compile(r"\([A-Z][a-z]{2}\)")
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (20_000, 80_000)  # 1954 to 2119
_LONGEST_DATE = 80
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}


def day_comes_first(values: Iterable[object]) -> bool | None:
    """Whether a file's dates such as 03/04/2026 start with the day; None if nothing tells."""
    found = _with_year_last(values)
    day_first = any(int(match[1]) > 12 for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    if day_first != month_first:
        return day_first
    # No country writes the month first with dots.
    return True if found and all(match[2] == "." for match in found) else None


def read_times(values: Sequence[object], notes: Notes) -> list[datetime | None]:
    """A log's times, read together so that they settle whether the day comes first. Those that
    are partial, broken or unclear become None, and `notes` says so."""
    if example := _starts_with_short_year(values):
        notes.warn(f"Dates such as {quoted(example)} were read with the year first.")
        values = [_YEAR_LAST.sub(_in_full, v) if isinstance(v, str) else v for v in values]
    day_first = day_comes_first(values)
    unsettled = day_first is None and next(filter(is_ambiguous, values), None)
    if unsettled:
        day_first = _keeps_order(values)
        if day_first is None:
            notes.warn(
                f"Dates such as {quoted(unsettled)} could start with the day or the month, so the "
                "turns were kept without them. Write dates year first, like 2026-03-02."
            )
            return [None] * len(values)
        notes.warn(
            f"Dates such as {quoted(unsettled)} were read with the "
            f"{'day' if day_first else 'month'} first: only then are the messages in order."
        )
    times = [time_or_none(value, day_first) for value in values]
    if lost := [v for v, time in zip(values, times, strict=True) if v and time is None]:
        notes.leave_out("times with no full date (their turns are kept)", len(lost))
    return times


def time_or_none(value: object, day_first: bool | None = None) -> datetime | None:
    if not value or is_clock(value):
        return None
    try:
        return read_time(value, day_first)
    except MemdashError:
        return None


def is_clock(value: object) -> bool:
    """Whether it is a time of day alone."""
    return isinstance(value, str) and bool(_CLOCK_ALONE.fullmatch(value))


def is_ambiguous(value: object) -> bool:
    """Whether it holds a date such as 03/04/2026, which is another day if read another way."""
    match = _YEAR_LAST.search(value) if isinstance(value, str) else None
    return bool(match and int(match[1]) != int(match[3]) and int(match[1]) < 13 > int(match[3]))


def _starts_with_short_year(values: Sequence[object]) -> str | None:
    """An example, if the dates are like 26/03/14 and 26/03/15: days change more than years."""
    found = _with_year_last(values)
    if not found or any(len(m[4]) > 2 or int(m[1]) < 13 or int(m[4]) > 31 for m in found):
        return None
    firsts, lasts = ({match[group] for match in found} for group in (1, 4))
    return found[0][0] if len(lasts) > len(firsts) else None


def _in_full(match: re.Match[str]) -> str:
    return f"20{match[1]}-{match[3]:0>2}-{match[4]}"


def _with_year_last(values: Iterable[object]) -> list[re.Match[str]]:
    return [match for v in values if isinstance(v, str) and (match := _YEAR_LAST.search(v))]


def _keeps_order(values: Sequence[object]) -> bool | None:
    """Whether the day comes first, if only one of the two readings has the dates in order."""
    found = _with_year_last(values)
    day_first = [(int(m[4]), int(m[3]), int(m[1])) for m in found]
    month_first = [(year, month, day) for year, day, month in day_first]
    fits = [dates == sorted(dates) for dates in (day_first, month_first)]
    return None if fits[0] == fits[1] else fits[0]


def read_time(value: object, day_first: bool | None = None) -> datetime:
    try:
        moment = _read(value, day_first)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, ArithmeticError):
        raise MemdashError(
            f"{quoted(value)} is not a full date. Write it like 2026-03-02 or 2026-03-02T10:04:00."
        ) from None


def _read(value: object, day_first: bool | None) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, float):
        return _from_number(value)
    if not isinstance(value, str | int | date) or len(text := str(value).strip()) > _LONGEST_DATE:
        raise ValueError(value)
    if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text, day_first)


def _from_number(number: float) -> datetime:
    if _SPREADSHEET_DAYS[0] <= number <= _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if not 1e8 <= number < 1e20:
        raise ValueError(number)
    while number >= 1e11:  # milli-, micro- or nanoseconds
        number /= 1000
    return _EPOCH + timedelta(seconds=number)


def _from_words(text: str, day_first: bool | None) -> datetime:
    text = _WEEKDAY.sub("", text)
    if day_first is None and is_ambiguous(text):
        raise MemdashError(
            f"{quoted(text)} could start with the day or the month, and the file's other "
            "dates don't tell which. Write dates year first, like 2026-03-02."
        )
    match = _YEAR_LAST.search(text)
    if match and (len(match[4]) == 4 or match[4] < "70") and not match.start():
        # The usual form in a table or a chat, which dateutil would read far more slowly.
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        year = match[4] if len(match[4]) == 4 else f"20{match[4]}"
        with suppress(ValueError):
            return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{text[match.end() :]}")
    # dateutil fills what is missing from its default, so two defaults show a partial date.
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(match and day_first), tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise MemdashError(
            f"the time zone {quoted(name)} is unknown or has several meanings. "
            "Write an offset, like 2026-03-02T10:04:00+01:00."
        )
    return _ZONE_HOURS[name] * 3600
