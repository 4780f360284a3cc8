"""Timestamps as chat programs write them, in the forms of many locales."""

import re
from collections.abc import Sequence
from datetime import datetime, time

from memdash.conversation.dates import read_times
from memdash.conversation.receipt import Notes
from memdash.english.calendar import MONTH, WEEKDAYS

_AM = "am|vorm|morgens|vormittags|in the morning|da manhã|da madrugada|πμ|ص|上午|凌晨|清晨|早上"
_AM += "|오전|午前|öö"
_PM = "pm|nachm|mittags|nachmittags|abends|in the afternoon|in the evening|da tarde|da noite|μμ|م"
_PM += "|下午|中午|傍晚|晚上|오후|午後|ös"
_HALF_DAY = rf"(?:[ap]\.? ?m|[πμ]\.μ|{_AM}|{_PM})\.?(?![^\W\d])"
_IS_PM = re.compile(_PM.replace(" ", ""), re.I)

_MONTH = rf"(?:{MONTH})\.?"
_WEEKDAY = rf"(?:(?:{'|'.join(f'{day}|{day[:3]}' for day in WEEKDAYS)}),? )?"
_DATE = (
    rf"{_WEEKDAY}(?:\d{{4}}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?"
    r"|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)\.?"
    rf"|\d\d?[ -]{_MONTH}[ -](?:\d{{4}}|\d\d(?!:))|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
)
_NO_YEAR = rf"{_WEEKDAY}(?:today|yesterday|\d\d?[/.]\d\d?\.?|{_MONTH} \d\d?(?:st|nd|rd|th)?)"
_JOINER = r"(?:T|[,،]? {1,3}(?:(?:at|à|um|om|às|klo|kl\.|-) )?)"


def _clock(separator: str) -> str:
    return (
        rf"(?:{_HALF_DAY} ?)?\d\d?{separator}\d\d(?:{separator}\d\d)?(?:[.,]\d{{1,9}})?"
        rf"(?: ?{_HALF_DAY})?(?:Z| ?UTC|[+-]\d\d:?\d\d)?"
    )


# Only beside a date is 10.04 a time.
_LOOSE_CLOCK = _clock(r"(?:[:.]| h )")
# In a language that is not listed, the words for a part of the day stand between known marks.
_OTHER_WORDS = r"(?-i:[A-Z]{2,3}|[^\W\dA-Z][^\d\sA-Z\]:-]{0,12}(?: [^\d\sA-Z\]:-]{1,12}){0,2})"
_OTHER_CLOCK = rf"(?:{_OTHER_WORDS} ?{_LOOSE_CLOCK}|{_LOOSE_CLOCK} {_OTHER_WORDS})(?= [-–—] |\])"
STAMP = (
    rf"(?i:{_DATE}(?:{_JOINER}(?:{_OTHER_CLOCK}|{_LOOSE_CLOCK}))?|(?:{_NO_YEAR}{_JOINER})?{_clock(':')}"
    rf"(?:, (?:{_DATE}|{_NO_YEAR}))?)"
)
_FIND_DATE = re.compile(rf"(?<![\d:]){_DATE}", re.I)
_NO_WORDS = re.compile(rf"{_JOINER}?\W*(?:Z|UTC)?", re.I)
_FIND_CLOCK = re.compile(
    rf"(?P<before>{_HALF_DAY})? ?(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)"
    rf"(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<after>{_HALF_DAY})?(?P<zone>[+-][\d:]+)?",
    re.I,
)


def parts_of(stamp: str) -> tuple[str, str]:
    """A stamp's full date, if it has one, and the rest of it."""
    found = _FIND_DATE.search(stamp)
    return (found[0], stamp[: found.start()] + stamp[found.end() :]) if found else ("", stamp)


def moments(stamps: Sequence[str | None], notes: Notes) -> list[datetime | None]:
    """When each of a file's stamps was; None where one has no full date, or an unclear one."""
    times = read_times([stamp and _usual_form(stamp) for stamp in stamps], notes)
    for index, at in enumerate(times[1:], 1):
        before = times[index - 1]
        if before and at and at == datetime.combine(before.date(), time.min):
            times[index] = before  # a date with no hour must not turn the clock back
    return times


def _usual_form(stamp: str) -> str:
    """With ASCII digits, the date first and a 24-hour clock."""
    if not stamp.isascii():
        stamp = re.sub(r"\d", lambda digit: str(int(digit[0])), stamp)
    date, rest = parts_of(stamp)
    date = re.sub(r"(?<=[-/.]) |[.日]$", "", date) if date[:1].isdigit() else date
    date = re.sub("[年月]", "-", date)
    if not date:
        return "00:00"
    if not (clock := _FIND_CLOCK.search(rest)):
        return date
    hour = int(clock["hour"])
    if 0 < hour <= 12 and not _NO_WORDS.fullmatch(rest.replace(clock[0].strip(), "")):
        return date  # it may be morning or evening
    if half := clock["before"] or clock["after"]:
        hour = hour % 12 + 12 * bool(_IS_PM.fullmatch(re.sub(r"[. ]", "", half)))
    return f"{date} {hour:02}:{clock['minute']}:{clock['second'] or '00'}{clock['zone'] or ''}"
