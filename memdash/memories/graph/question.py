"""What a question asks for, as far as its wording shows. No label is involved."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from memdash.extract.mood import is_question
from memdash.extract.values import MEASURES, MONTHS, kind_of
from memdash.text import sentences, terms, words

_PAST = re.compile(
    r"\b(?:before|previous(?:ly)?|earlier|former(?:ly)?|original(?:ly)?|initial(?:ly)?|prior|old"
    r"|used to|use to|until|at first|ever|history|replaced?|changed?|supposed to|first)\b"
    r"|^\W*(?:when|why)\b.*\b(?:did|was|were)\b|\bwhen (?:did|was|were)\b",
    re.IGNORECASE,
)
_PAST_TENSE = re.compile(r"^\W*(?:\w+ ){1,3}(?:was|were|did|had)\b", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:now|current(?:ly)?|today|latest|at present|still)\b", re.IGNORECASE)
_WANTS = {
    "date": r"when(?= (?:is|are|was|were|do|does|did|will|should|can|has|have|'s)\b)|when's"
    r"|(?:what|which)(?:'s| is| was)?(?: the| our)?(?: \w+)? (?:\w*day|date|month|year"
    r"|time|deadline)|how (?:late|early|soon|long ago)",
    "amount": r"how (?!do|does|did|is|are|was|were|has|have|can|will|would|should)\w+"
    r"|(?:what|which)(?:'s| is| was)?(?: the| our| my)?(?: \w+)? (?:number|amount|price|cost|rate"
    r"|size|limit|version|share|percentage|budget|age)",
    "person": r"who|whom|whose|which (?:person|team)",
    "place": r"where",
    "name": r"which",
}
_WANTED = re.compile("|".join(rf"\b(?P<{kind}>{said})\b" for kind, said in _WANTS.items()), re.I)
_FOCUS = re.compile(r"\b(?:which|what|how) (\w+)", re.IGNORECASE)
_SEVERAL = re.compile(
    r"\b(?:(?:which|what) (?:\w+ )?\w{2,}[^su\W]s"
    r" (?:are|were|do|does|did|has|have|can|will|is|of|for|need)|(?:what|who|which) (?:are|were)"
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
_IDENTIFIER = re.compile(r"[\d_/]|[a-z][A-Z]")
_FILLER = frozenset(terms("currently current today present right kind type remind tell many much"))


class Fit(NamedTuple):
    """How an entity stands to a question."""

    is_named: bool
    named_share: float
    is_wanted: bool  # it is the sort of thing that the question asks for
    as_answer: float


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: tuple[str, ...]
    beginnings: frozenset[str]  # of its terms: "auth" is named by "authentication"
    focus: tuple[str, ...]  # the terms of the noun in "which region"
    wants: str  # "date", "amount", "person", "place", "name" or ""
    several: bool
    about_past: bool
    year: int | None
    month: int | None
    day: int | None
    _fits: dict[str, Fit] = field(default_factory=dict)

    def fit(self, entity: str) -> Fit:
        if entity not in self._fits:
            self._fits[entity] = self._fit(entity)
        return self._fits[entity]

    def _fit(self, entity: str) -> Fit:
        named = _name_terms(entity)
        said = [term for term in named if term in self.terms or term in self.beginnings]
        is_wanted = self._is_wanted(entity)
        as_answer = 0.4 * is_wanted
        if said:
            # "Team Rush" suits "which team"; any other echo of the question counts against it.
            of_the_kind = sum(term in self.focus for term in said)
            echoes = (len(said) - of_the_kind) / (len(named) - of_the_kind or 1)
            as_answer += 0.1 * bool(of_the_kind) - 0.2 * echoes
        return Fit(len(said) == len(named), len(said) / len(named), is_wanted, as_answer)

    def _is_wanted(self, value: str) -> bool:
        kind = kind_of(value)
        if self.wants == "date":
            return kind in ("date", "time")
        if self.wants == "amount":
            return kind == "amount" or (value[-1:].isdigit() and "how " not in self.text.lower())
        if self.wants == "person":
            is_a_name = kind == "name" or (kind == "word" and self.text.islower())
            return is_a_name and not _IDENTIFIER.search(value)
        return kind not in MEASURES or not self.wants or bool(self.focus)


@lru_cache(maxsize=1 << 14)
def _name_terms(entity: str) -> tuple[str, ...]:
    return tuple(terms(" ".join(words(entity)))) or (entity,)


def read_question(text: str) -> Question:
    found = dict.fromkeys(terms(text))
    asking = next(filter(is_question, sentences(text)), text)  # not the remark that leads up to it
    wanted, focus = _WANTED.search(asking), _FOCUS.search(asking)
    year, month, day = _named_date(text)
    may_look_back = _PAST_TENSE.search(asking) or month or year
    return Question(
        text,
        tuple(term for term in found if term not in _FILLER) or tuple(found),
        frozenset([term[:size] for term in found for size in range(4, min(len(term), 9))]),
        tuple(terms(focus[1])) if focus else (),
        (wanted and wanted.lastgroup) or "",
        several=bool(_SEVERAL.search(asking)),
        about_past=bool(_PAST.search(text) or (may_look_back and not _PRESENT.search(text))),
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
