"""When a statement holds, as against when it was said."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from memdash.english.periods import periods
from memdash.extract.frame import Triple

_RECENT = timedelta(days=45)  # a change made since then is still news
_ANY_DAY = date(2000, 6, 15)  # to count from, where a turn has no date
_LONG_AGO = re.compile(
    r"(?i)\b(?:originally|previously|formerly|initially|back (?:then|when|in the)|in the past"
    r"|at (?:first|the time|one point)|(?:years?|months|ages|long|a while) (?:ago|back)"
    r"|(?:when|before) (?:i|we) (?:was|were|\w+ed)|last (?:year|summer|winter|spring|autumn))\b"
)
_TO_COME = re.compile(
    r"(?i)\b(?:soon|later|eventually|in (?:the )?future|at some point|next \w+"
    r"|(?:once|after|when) (?:the|we|i|our|that|this|it))\b"
)
_STARTING = re.compile(r"(?i)(?:^|\b(?:(?:starting|effective)(?: from| on| in)?|as of) |^from )$")
_HANDING_OVER = re.compile(r"\b(?:takes? over|moves?|switch(?:es)?|replaces?|being)\b")
_BETWEEN_CLAUSES = re.compile(r"[;—]| - |,? (?:but|so|because|which) |, and ")
_CORRECTING = re.compile(r"(?i)\b(?:actually|correction|turn(?:s|ed) out|after all|sorry)\b")


class Timing(NamedTuple):
    tense: str = "present"
    day: date | None = None


def without_its_start(sentence: str) -> str:
    """The sentence less a phrase such as "From 1 June", which is no part of its fact."""
    for period in periods(sentence, _ANY_DAY, ahead=True):
        start, end = period.span
        starting = _STARTING.search(sentence[:start])
        if starting and (starting[0] or sentence.startswith("Next")):
            return (sentence[: starting.start()] + sentence[end:]).lstrip(", ")
    return sentence


def timing_of(triple: Triple, sentence: str, today: date | None) -> Timing:
    """Whether the words place a fact well before `today` or after it, and on which day."""
    looks_back, ends = triple.aspect in ("over", "done"), (triple.subject.text, triple.object.text)
    is_correction = _CORRECTING.search(sentence)
    # Another clause may have another time.
    sentence = next(
        (part for part in _BETWEEN_CLAUSES.split(sentence) if ends[1] in part), sentence
    )
    # "The launch will be on 9 May" holds already, since there the date is the value.
    found = periods(sentence, today or _ANY_DAY, ahead=not looks_back)
    apart = [each for each in found if sentence[slice(*each.span)] not in " ".join(ends)]
    for period in apart[-1:] if "since" not in sentence else ():
        has_year = re.search(r"\d{4}", sentence[slice(*period.span)]) is not None
        day = period.first if today or has_year else None
        # With no date to count from, a year that is spelt out is taken to be over.
        is_over = today - period.last > _RECENT if today else has_year
        if looks_back and is_over and (has_year or period.counted_to or _LONG_AGO.search(sentence)):
            return Timing("past", day)
        has_a_start = _HANDING_OVER.search(sentence) or without_its_start(sentence) != sentence
        is_planned = triple.aspect == "to come" or (has_a_start and not looks_back)
        if is_planned and period.first > (today or _ANY_DAY):
            return Timing("future", day)
    if triple.aspect == "to come" and _TO_COME.search(sentence) and not triple.object.is_measure:
        return Timing("future")
    is_over = triple.aspect == "over" and not is_correction
    return Timing("past" if is_over or (looks_back and _LONG_AGO.search(sentence)) else "present")
