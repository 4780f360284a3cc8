"""When a statement holds, as against when it was said."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from memdash.english.calendar import MONTH_NUMBERS, WEEKDAYS
from memdash.english.periods import Period, periods
from memdash.extract.clauses import Clause
from memdash.extract.frame import Triple
from memdash.extract.lexicon import STATIVE
from memdash.extract.relations import REPLACEMENT, relation_of

_RECENT = timedelta(days=45)  # a change made since then is still news
_ANY_DAY = date(2000, 6, 15)  # to count from, where a turn has no date
_WORD = re.compile(r"[a-z]+|(?:19|20)(?=\d\d\b)")
_OF_TIME = {*MONTH_NUMBERS, *WEEKDAYS} | set(
    """19 20 last next ago back tomorrow yesterday day days week weeks month months year years
    soon later eventually when once after originally previously formerly initially historically
    before past first time beginning point kid child student teenager future course line
    road""".split()
)
_LONG_AGO = re.compile(
    r"\b(?:originally|previously|formerly|initially|historically|back (?:then|when|in the)"
    r"|in the (?:past|beginning|(?:old|early) days)|at (?:first|the time|one point)"
    r"|(?:was|were) once|(?:years?|months|ages|long|a while|decades?) (?:ago|back)"
    r"|(?:when|before) (?:i|we) (?:was|were|\w+ed)|as a (?:kid|child|student|teenager)"
    r"|last (?:year|summer|winter|spring|autumn|fall)"
    r"|before th(?:at|e \w+),)",
)
_TO_COME = re.compile(
    r"\b(?:soon|later|eventually|in (?:the )?future|at some point|in due course|down the (?:line"
    r"|road)|(?:once|after|when) (?:the|we|i|our|that|this|it)|next (?:\w+))\b"
)
_WILL = re.compile(
    r"\b(?:will|going to|(?:due|set|about|plan(?:s|ning)?|scheduled) to|(?:is|are|am) \w+ing)\b"
    r"|'ll\b|'(?:m|re) \w+ing\b"
)
_STARTING = re.compile(
    r"\b(?:(?:starting|beginning|effective|with effect)(?: from| on| in)?|from|as of|as from|come"
    r"|after)(?: the)?(?: (?:start|end) of)? $"
)
_LEADS_TO_A_VALUE = re.compile(r"\b(?:is|are|be|to|until|for|by|of|from) $")
_SINCE = re.compile(r"\bsince (?:\w+ )?$")
_PAST_TENSE = re.compile(r"\b(?:was|were|had|did|ran|led|took|went|got|kept|held|\w\w+ed)\b")
_PRESENT_TENSE = re.compile(r"\b(?:is|are|am|be|has|have|will)\b|'(?:s|m|re|ve|ll)\b")
_CORRECTING = re.compile(
    r"\b(?:actually|correction|turn(?:s|ed) out|after all|sorry|in fact)\b", re.I
)
_BETWEEN_CLAUSES = re.compile(r"[;—]| - |,? (?:but|so|because|which|and(?= (?:I|we)\b)) |, and ")


class Timing(NamedTuple):
    tense: str = "present"
    day: date | None = None
    phrase: str = ""  # the words that say when; no tense is meant if they are the fact's value
    is_a_start: bool = False  # "from 1 June": the phrase is no part of the fact


NOW = Timing()


def timing_of(sentence: str, today: date | None) -> Timing:
    """Whether the words place a sentence well before `today` or after it, and on which day."""
    said = sentence.lower()
    if len(said) != len(sentence) or _OF_TIME.isdisjoint(_WORD.findall(said)):
        return NOW
    looks_back = bool(_PAST_TENSE.search(said)) and not _PRESENT_TENSE.search(said)
    will = not looks_back and bool(_WILL.search(said))
    found = list(periods(sentence, today or _ANY_DAY, ahead=not looks_back))
    for period in reversed(found):
        if timing := _by_date(sentence, period, today, looks_back, will):
            return timing
    if (long_ago := _LONG_AGO.search(said)) and _PAST_TENSE.search(said):
        return Timing("past", None, long_ago[0])
    if will and (to_come := _TO_COME.search(said)):
        return Timing("future", None, to_come[0])
    return NOW


def _by_date(
    sentence: str, period: Period, today: date | None, looks_back: bool, will: bool
) -> Timing | None:
    start, end = period.span
    before, phrase = sentence[:start].lower(), sentence[start:end]
    has_year = re.search(r"\d{4}", phrase) is not None
    day = period.first if today or has_year else None
    if _SINCE.search(before):
        return None
    if looks_back:
        # With no date to count from, a year that is spelt out is taken to be over.
        is_over = (today or _ANY_DAY) - period.last > _RECENT or (has_year and not today)
        is_relative = has_year or re.search(r"(?i)last|ago|back", phrase) is not None
        return Timing("past", day, phrase) if is_over and is_relative else None
    is_ahead = period.first > (today or _ANY_DAY)
    starting = _STARTING.search(before)
    if starting and not re.match(r" (?:to|until|till)\b|[-–]\d", sentence[end:]):
        tense = "future" if is_ahead else "present"
        return Timing(tense, day, sentence[starting.start() : end], is_a_start=True)
    is_placed = re.search(r"(?:^|\b(?:on|in|by) )$", before) or re.match(
        r"(?i)next|tom|in ", phrase
    )
    if is_ahead and is_placed and (will or today or not has_year):
        stands_apart = not before or (phrase[0] in "nt" and not _LEADS_TO_A_VALUE.search(before))
        return Timing("future", day, phrase, is_a_start=stands_apart and will)
    return None


def aspect_of(clause: Clause) -> str:
    """The `Triple.aspect` of a clause's facts."""
    if clause.past:
        return "over" if clause.verb.verb in STATIVE else "done"
    return "done" if clause.perfect else "to come" if clause.future or clause.ongoing else ""


def own_timing(triple: Triple, sentence: str, timing: Timing) -> Timing:
    """What of a sentence's timing applies to one of its facts."""
    if timing is not NOW:
        # "The launch will be on 9 May" holds already, and another clause may have another time.
        is_its_value = (
            timing.phrase.lower() in f"{triple.subject.text} {triple.object.text}".lower()
        )
        parts = [part for part in _BETWEEN_CLAUSES.split(sentence) if triple.object.text in part]
        is_elsewhere = parts and not any(timing.phrase.lower() in part.lower() for part in parts)
        if timing.tense == "past":
            goes_on = triple.parts[0].endswith("s")  # "I started playing it years ago"
            fits = triple.aspect == "over" or (triple.aspect == "done" and not goes_on)
        else:
            is_a_change = relation_of(triple.predicate).is_change or REPLACEMENT.search(sentence)
            moves = not triple.aspect and bool(is_a_change)
            fits = timing.is_a_start or moves or triple.aspect == "to come"
        if fits and not is_its_value and not is_elsewhere:
            return timing
    return Timing("past") if triple.aspect == "over" and not _CORRECTING.search(sentence) else NOW
