"""What a question asks for, as far as its wording shows. No label is involved."""

import re
from dataclasses import dataclass

from memdash.extract.values import MONTHS
from memdash.text import terms

_PAST = re.compile(
    r"\b(?:before|previous(?:ly)?|earlier|former(?:ly)?|original(?:ly)?|initial(?:ly)?|prior|old"
    r"|used to|use to|until|at first|ever|history|replaced?|changed?|supposed to|first)\b"
    r"|^\W*(?:when|why)\b.*\b(?:did|was|were)\b|\bwhen (?:did|was|were)\b",
    re.IGNORECASE,
)
_PAST_TENSE = re.compile(r"^\W*(?:\w+ ){1,3}(?:was|were|did|had)\b", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:now|current(?:ly)?|today|latest|at present|still)\b", re.IGNORECASE)
_WANTS = {
    "date": r"when|(?:what|which)(?:'s| is| was)?(?: the| our)?(?: \w+)? (?:\w*day|date|month|year"
    r"|time|deadline)|how (?:late|early|soon|long ago)",
    "amount": r"how (?!do|does|did|is|are|was|were|has|have|can|will|would|should)\w+"
    r"|(?:what|which)(?:'s| is| was)?(?: the| our| my)?(?: \w+)? (?:number|amount|price|cost|rate"
    r"|size|limit|version|share|percentage|budget|age)",
    "person": r"who|whom|whose|which (?:person|team)",
    "name": r"where|which",
}
_WANTED = re.compile("|".join(rf"\b(?P<{kind}>{said})\b" for kind, said in _WANTS.items()), re.I)
_FOCUS = re.compile(r"\b(?:which|what|how) (\w+)", re.IGNORECASE)
_SEVERAL = re.compile(
    r"\b(?:(?:which|what) (?:\w+ )?\w{2,}[^su\W]s(?<!does)|(?:what|who|which) (?:are|were)"
    r"|how many|all|list)\b|\b(?:has|have) \w+ \w+(?:ed|en|ne)\b",
    re.IGNORECASE,
)
_MONTH = "|".join(month.title() for month in MONTHS)
_DATE = re.compile(
    rf"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?<!^)(?P<month>{_MONTH})\b"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_FILLER = frozenset(terms("currently current today present right kind type remind tell many much"))


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: tuple[str, ...]
    focus: tuple[str, ...]  # the terms of the noun in "which region"
    wants: str  # "date", "amount", "person", "name" or ""
    several: bool
    about_past: bool
    year: int | None
    month: int | None
    day: int | None


def read_question(text: str) -> Question:
    found = dict.fromkeys(terms(text))
    wanted, focus = _WANTED.search(text), _FOCUS.search(text)
    year, month, day = _named_date(text)
    looks_back = _PAST.search(text) or _PAST_TENSE.search(text) or month or year
    return Question(
        text,
        tuple(term for term in found if term not in _FILLER) or tuple(found),
        tuple(terms(focus[1])) if focus else (),
        (wanted and wanted.lastgroup) or "",
        several=bool(_SEVERAL.search(text)),
        about_past=bool(looks_back) and (bool(_PAST.search(text)) or not _PRESENT.search(text)),
        year=year,
        month=month,
        day=day,
    )


def _named_date(text: str) -> tuple[int | None, int | None, int | None]:
    if iso := _ISO_DATE.search(text):
        return int(iso[1]), int(iso[2]), int(iso[3])
    year, date = _YEAR.search(text), _DATE.search(text)
    day = date and (date["before"] or date["after"])
    month = MONTHS.index(date["month"].lower()) + 1 if date else None
    return int(year[0]) if year else None, month, int(day) if day else None
