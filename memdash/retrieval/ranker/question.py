"""What a question asks for, as far as its wording shows. No label is involved."""

import re
from typing import NamedTuple

from memdash.english.calendar import MONTH_NUMBERS, WEEKDAYS
from memdash.text import WORD, terms, word_terms

_LONGEST = 4_000  # characters that are read; the message may be a tool's whole output
_LONGEST_ASKING = 300

_PREVIOUS_WORDS = frozenset("before until previous previously former formerly".split())
_PAST_WORDS = _PREVIOUS_WORDS | frozenset(
    """earlier original originally initial initially prior old ever history replaced changed
    supposed""".split()
)
_PRESENT_WORDS = frozenset("now current currently today latest still".split())
_DATE_WORDS = frozenset((*MONTH_NUMBERS, *WEEKDAYS, "ago", "back", "last", "yesterday"))
_PAST_PHRASE = re.compile(r"\bused? to\b|\bwhen (?:did|was|were)\b|^\W*why\b.*\b(?:did|was|were)\b")
_TENSE = re.compile(r"\b(?:(?P<past>was|were|did|had)|is|are|am|do|does|will|should|can|s)\b")
_YOU_SAID = re.compile(r"\b(?:did|had|have) you\b|\byou (?:\w+ed|said|told|gave|wrote|sent)\b")
_WANTS = {
    "date": r"when(?= (?:is|are|was|were|do|does|did|will|should|can|has|have|'s)\b)|when's"
    r"|(?:what|which)(?:'s| is| was)?(?: the| our)?(?: \w+)? (?:\w*day|date|month|year"
    r"|time|deadline|week|morning|evening|night)|how (?:late|early|soon|long ago)",
    "amount": r"how (?!do|does|did|is|are|was|were|has|have|can|will|would|should)\w+"
    r"|(?:what|which)(?:'s| is| was)?(?: the| our| my)?(?: \w+)? (?:number|amount|price|cost|rate"
    r"|size|limit|version|share|percentage|budget|age)",
    "person": r"who|whom|whose|which (?:person|team)",
    "place": r"where|(?:what|which) (?:city|town|country|street|room|building|place|region)",
    "name": r"which",
}
_WANTED = re.compile(
    r"\b(?=wh|how)(?:" + "|".join(f"(?P<{kind}>{said})" for kind, said in _WANTS.items()) + r")\b"
)
_QUESTION = re.compile(
    r"\W*(?:wh(?:o|ose|at|ich|ere|en|y)|how|is|are|was|were|does|did|has|(?:do|have) (?:i|we))\b"
)
_FOCUS = re.compile(r"\b(?:which|what|how) (\w+)")
_SEVERAL = re.compile(
    r"\b(?=[whal])(?:(?:which|what) (?:\w+ )?\w{2,}[^su\W]s"
    r" (?:are|were|do|does|did|has|have|can|will|is|of|for|need)|(?:what|who|which) (?:are|were)"
    r"|how many|all|list|(?:has|have) \w+ \w+(?:ed|en|ne))\b"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_FILLER = frozenset(terms("currently current today present right kind type remind tell many much"))


class Asking(NamedTuple):
    text: str
    words: tuple[str, ...]  # as written
    terms: tuple[str, ...]
    focus: tuple[str, ...]  # the terms of the noun in "which region"
    wants: str  # "date", "amount", "person", "place", "name" or "thing"
    asks: bool  # it is a question, and not a request or a tool's result
    several: bool
    about_past: bool
    only_by_tense: bool  # nothing but a past tense makes it about the past
    about_previous: bool  # it asks for the value before some change
    may_name_a_day: bool
    about_asker: bool  # it says "I" or "my"
    about_listener: bool  # it asks what "you" said


def read_question(text: str) -> Asking:
    text = text[:_LONGEST]
    lower, written = text.lower(), tuple(WORD.findall(text))
    said = set(map(str.lower, written))
    found = {term: None for word in written for term in word_terms(word)}
    asking = _asking_part(lower)
    wanted, focus = _WANTED.search(asking), _FOCUS.search(asking)
    may_name_a_day = not said.isdisjoint(_DATE_WORDS) or bool(_YEAR.search(text))
    tense = _TENSE.search(asking)
    is_past_tense = tense.lastgroup == "past" if tense else may_name_a_day or "first" in said
    looks_back = is_past_tense and said.isdisjoint(_PRESENT_WORDS)
    names_the_past = bool(said & _PAST_WORDS or _PAST_PHRASE.search(asking))
    return Asking(
        text=text,
        words=written,
        terms=tuple([term for term in found if term not in _FILLER] or found),
        focus=tuple(terms(focus[1])) if focus else (),
        wants=(wanted and wanted.lastgroup) or "thing",
        asks=len(text) <= _LONGEST_ASKING
        and bool(_QUESTION.match(asking) or ("?" in text and (wanted or focus))),
        several=bool(_SEVERAL.search(asking)),
        about_past=looks_back or names_the_past,
        only_by_tense=looks_back and not (names_the_past or may_name_a_day),
        about_previous=bool(said & _PREVIOUS_WORDS) or "used to" in asking,
        may_name_a_day=may_name_a_day,
        about_asker="i" in said or "my" in said,
        about_listener="you" in said and bool(_YOU_SAID.search(lower)),
    )


def _asking_part(text: str) -> str:
    """The first sentence with a question mark, without the remarks that lead up to it."""
    end = text.find("?")
    if end < 0:
        return text[:_LONGEST_ASKING]
    start = max(text.rfind(". ", 0, end), text.rfind("! ", 0, end), text.rfind("\n", 0, end))
    return text[max(start + 1, end - _LONGEST_ASKING) : end]
