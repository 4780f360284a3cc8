"""The days that a phrase such as "ten days ago" or "1 June 2031" stands for."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from memdash.english.calendar import MONTH, MONTH_NUMBERS, MONTHS, WEEKDAYS
from memdash.english.numbers import SMALL_NUMBERS

_UNITS = {
    "day": relativedelta(days=1),
    "night": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "weekend": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
}
_ROUGH_COUNTS = {"a couple of": 2, "a few": 3, "several": 3, "a": 1}
_DAYS_FROM_TODAY = {
    "the day before yesterday": -2, "the day after tomorrow": 2, "yesterday": -1, "tomorrow": 1,
}  # fmt: skip
_UNIT = "|".join(_UNITS)
_SMALL = "|".join(SMALL_NUMBERS)
_ROUGH, _NEAR_DAY = ("|".join(map(re.escape, each)) for each in (_ROUGH_COUNTS, _DAYS_FROM_TODAY))
_COUNT = rf"\d{{1,3}}|(?:{_SMALL})(?:[ -](?:{_SMALL}))?|{_ROUGH}"
_WHOLE_MONTH = "|".join(month for month in MONTHS if month != "may")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_PHRASE = re.compile(
    rf"""\b(?:(?P<iso>\d{{4}}-\d\d-\d\d)
    |(?P<day>{_NEAR_DAY})
    |(?P<within>in[ ])?(?P<count>{_COUNT})
        [ ](?P<unit>{_UNIT})s?(?(within)|[ ](?P<way>ago|back|from[ ](?:now|today)))
    |(?P<step>last|next)[ ](?P<what>{_UNIT}|{"|".join(WEEKDAYS)}|{"|".join(MONTHS)})
    |(?P<dated>{_DAY}[ ](?:of[ ])?(?:{MONTH})|(?:{MONTH})\.?[ ]{_DAY}|{_WHOLE_MONTH}
        |(?<=[ ])(?-i:May))\b(?:,?[ ](?P<of_year>\d{{4}}))?
    |(?P<year>(?:19|20)\d\d)(?![-.,:/]\d)
    |(?P<weekday>{"|".join(WEEKDAYS)}))\b""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


class Period(NamedTuple):
    first: date
    last: date
    span: tuple[int, int]  # where the text names it
    counted_to: date | None = None  # the very day that "two weeks ago" comes to


def periods(text: str, today: date, ahead: bool = False) -> Iterator[Period]:
    """Each stretch of days that the text names, counting from `today`.

    A weekday, or a date with no year, is the nearest one that is not after today, or with `ahead`
    the nearest that is not before it. Days that no calendar has are passed over.

    >>> next(periods("What did I cook ten days ago?", date(2026, 3, 31))).first
    datetime.date(2026, 3, 21)
    """
    for found in _PHRASE.finditer(text):
        said = {name: part.lower() for name, part in found.groupdict().items() if part}
        try:
            first, last = _days(said, today, ahead)
        except (ValueError, OverflowError):
            continue
        yield Period(first, last, found.span(), _counted_to(said, today))


def _days(said: dict[str, str], today: date, ahead: bool) -> tuple[date, date]:
    if "iso" in said:
        return _around(date.fromisoformat(said["iso"]), "day")
    if "day" in said:
        return _around(today + timedelta(_DAYS_FROM_TODAY[said["day"]]), "day")
    if "year" in said:
        return _around(date(int(said["year"]), 1, 1), "year")
    if counted := _counted_to(said, today):
        return _around(counted, said["unit"])
    named = said.get("what") or said.get("weekday") or said["dated"]
    if "step" in said:
        ahead = said["step"] == "next"
        unit = named if named in _UNITS else "day" if named in WEEKDAYS else "month"
        today += _UNITS[unit] * (1 if ahead else -1)
        if named in _UNITS:
            return _around(today, unit)
    if named in WEEKDAYS:
        gap = (WEEKDAYS.index(named) - today.weekday()) % 7
        return _around(today + timedelta(gap if ahead or not gap else gap - 7), "day")
    return _in_the_calendar(named, said.get("of_year"), today, ahead)


def _counted_to(said: dict[str, str], today: date) -> date | None:
    if "count" not in said:
        return None
    count = _count(said["count"]) * (-1 if said.get("way") in ("ago", "back") else 1)
    return today + _UNITS[said["unit"]] * count


def _count(said: str) -> int:
    if said.isdigit():
        return int(said)
    return _ROUGH_COUNTS.get(said) or sum(SMALL_NUMBERS[word] for word in re.split("[ -]", said))


def _in_the_calendar(named: str, year: str | None, today: date, ahead: bool) -> tuple[date, date]:
    month = next(MONTH_NUMBERS[w] for w in re.findall("[a-z]+", named) if w in MONTH_NUMBERS)
    number = re.search(r"\d+", named)
    day = int(number[0]) if number else None
    place, now = (month, day or today.day), (today.month, today.day)
    nearest = today.year + (place < now if ahead else -(place > now))
    return _around(date(int(year or nearest), month, day or 1), "day" if number else "month")


def _around(day: date, unit: str) -> tuple[date, date]:
    """The calendar week, month or year that a day falls in."""
    if unit in ("day", "night"):
        return day, day
    if unit in ("week", "weekend", "fortnight"):
        monday = day - timedelta(day.weekday())
        return monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6)
    months = {"month": 1, "quarter": 3}.get(unit, 12)
    first = day.replace(month=(day.month - 1) // months * months + 1, day=1)
    return first, first + relativedelta(months=months, days=-1)
