"""A sentence as the scorer of updates sees it: its topic, its values and its cues of change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memdash.core import Turn
from memdash.english.calendar import MONTH_NUMBERS, WEEKDAYS
from memdash.english.numbers import NUMBER_WORDS
from memdash.retrieval.passages import Span
from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.text import STOP_WORDS, WORD, stem, terms, word_terms

_MONTH = "|".join(sorted(MONTH_NUMBERS.keys() - {"may"}, key=len, reverse=True))
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_FIGURE = r"\d+(?:[.,]\d+)*"
_CAPITALISED = r"[A-ZÀ-Þ][\w&-]*"
_VALUE = re.compile(
    rf"""(?<![\w'’])(?:(?i:
     (?P<money>[£$€¥₹]\ ?{_FIGURE}(?:k|m|bn)?
        |{_FIGURE}(?:p|\ ?(?:quid|pounds|euros?|dollars|grand)))
    |(?P<percent>{_FIGURE}\ ?(?:%|percent))
    |(?P<time>\d\d?(?:[:.]\d\d)?\ ?[ap]m|\d\d?:\d\d|noon|midday|midnight|half\ past\ \w+)
    |(?P<date>\d{{4}}-\d\d-\d\d|{_DAY}\ (?:of\ )?(?:{_MONTH}|may)|(?:{_MONTH}|may)\ {_DAY}
        |\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?(?:/\d+)?|{_MONTH}|(?-i:(?<=\w\ )May))
    |(?P<weekday>(?:{"|".join(WEEKDAYS)})s?|mon|tues?|wed|thu(?:rs?)?|fri|tomorrow)
    |(?P<code>[a-z]+(?:[-_.][a-z]+)*[-_]?\d[\w-]*(?:\.\w+)*|\w+(?:[_@/][\w.]*\w)+|\d+(?-i:[A-Z])\w*)
    |(?P<number>{_FIGURE}[a-z]{{0,3}}|{"|".join(NUMBER_WORDS.keys() - {"one"})}))
    |(?P<name>{_CAPITALISED}(?:\ (?:&\ )?(?!I\b){_CAPITALISED})*)
    )(?!\w)""",
    re.VERBOSE,
)
_LEADS_TO_A_VERB = re.compile(r"['’]s\b| (?:is|has|was|will|can|and|from|\w+(?:s|ed|n['’]t))\b")
_NEXT_WORD = re.compile(r" ?([a-z]+)")
_CUES = {
    "replaces": """instead replace replacement switch swap rather migrate takeover succeed inherit
        rebook reassign supersede rewrite rewritten rebuilt redo""",
    "moves": """move push bring put postpone reschedule slip shift relocate transfer hand delay
        pull""",
    "adjusts": """change update revise raise lower bump cut drop reduce increase extend upgrade
        downgrade rise fall grow trim double halve shrink knock rename adjust amend""",
    "is_news": "now nowadays henceforth",
    "corrects": """actually correction sorry mistake wrong misread typo oops scratch ignore meant
        wait apology""",
    "ends": """cancel longer anymore scrap withdraw quit leave resign stop off dead remove retire
        lapse gone""",
    "is_new": "new latest current final",
    "denies": "not no t never cant wont isnt doesnt dont didnt nope lack",
    "adds": "also too another second additional add plus both extra separate alongside other well",
    "keeps": "still same remain unchanged stay confirm reminder keep yes yep again before remember",
    "supposes": """if could would should might maybe perhaps suppose consider wonder hope whether
        propose suggest idea tempt unless shall""",
    "recalls": "last ago originally previously formerly once year were was",
    "gives_reason": "so because since but after",
    "steps": "up down back forward over only",
    "points_back": "it that them they she he her him there its their",
    "of_oneself": "i me my im ill",
}
_CUES_BY_STEM = {stem(word): cue for cue, listed in _CUES.items() for word in listed.split()}
_OF_CHANGE = frozenset(("replaces", "moves", "adjusts", "is_news", "corrects", "ends"))
_SUCCESSION = re.compile(r"\b(?:t(?:ak\w+|ook) over|step\w* in|in place of|in (?:his|her) place)\b")
_OPENS_A_QUESTION = re.compile(
    r"(?i:(?:who|what|where|when|why|how|which)(?:'?s)? (?:is|are|do|does|did|the|time|many|much)"
    r"|(?:is|are|does|did|can|could|should|shall|do) (?:we|i|you|it|the|any\w+))\b"
)


class Value(NamedTuple):
    kind: str  # "money", "percent", "time", "date", "weekday", "code", "number" or "name"
    text: str
    key: str  # the same for two spellings of one value
    form: str  # what interchangeable values share: a unit, a currency or the pattern of a code
    size: float  # of a figure, and else 0

    @property
    def is_a_figure(self) -> bool:
        return self.kind not in ("name", "code")


@dataclass(slots=True, eq=False)
class Claim:
    """One sentence of a turn. Whether it states anything is for the scorer to weigh."""

    turn: Turn
    span: Span
    text: str
    words: tuple[str, ...]  # in lower case, stop words too
    terms: tuple[str, ...]  # in order, without figures, dates and cues of change
    topic: frozenset[str]  # the same terms
    fields: frozenset[int]  # the lines of topics.txt that have one of its words
    values: tuple[Value, ...]
    said: frozenset[str]  # its words, and the keys of its values
    cues: frozenset[str]
    asks: bool
    place: int = 0  # its turn's, among the turns that were read
    lead_in: frozenset[str] = frozenset()  # the topic of the sentence before
    answers: bool = False  # the sentence before is a question
    is_loose: bool = False  # many of the last turns were long or exclaimed
    turn_topic: frozenset[str] = frozenset()
    turn_cues: frozenset[str] = frozenset()

    @property
    def announces_change(self) -> bool:
        return not self.cues.isdisjoint(_OF_CHANGE)

    @property
    def only_adds(self) -> bool:
        return "adds" in self.cues and "replaces" not in self.cues

    @property
    def may_be_an_update(self) -> bool:
        """In loose talk, only a sentence with a value and a word of change is worth scoring."""
        return not self.is_loose or (self.announces_change and bool(self.values))

    @property
    def may_state(self) -> bool:
        return not self.asks and bool(self.terms or self.values)


def read_claim(turn: Turn, span: Span) -> Claim:
    text = turn.text[slice(*span)]
    written, values = WORD.findall(text), tuple(_values(text))
    lowered = tuple(map(str.lower, written))
    found = [term for word in written for term in word_terms(word)]
    figures = {t for each in values if each.is_a_figure for t in terms(each.text)}
    own = tuple(t for t in found if t not in figures and _CUES_BY_STEM.get(t) not in _OF_CHANGE)
    cues = [_CUES_BY_STEM.get(stem(word)) for word in lowered]
    cues += ["replaces"] * bool(_SUCCESSION.search(text))
    return Claim(
        turn,
        span,
        text,
        words=lowered,
        terms=own,
        topic=frozenset(own),
        fields=frozenset(field for term in found for field in _fields().get(term, ())),
        values=values,
        said=frozenset((*lowered, *(each.key for each in values))),
        cues=frozenset(filter(None, cues)),
        asks=text.rstrip("\"')!").endswith("?") or bool(_OPENS_A_QUESTION.match(text)),
    )


def _values(text: str) -> Iterator[Value]:
    for found in _VALUE.finditer(text):
        kind, said = found.lastgroup or "name", found[0]
        if kind == "name":
            if name := _name(found):
                yield Value(kind, name, name.lower(), name.split()[0].lower(), 0)
            continue
        key = said.lower().replace(",", "")
        figure = re.search(r"\d+(?:\.\d+)?", key)
        size = float(figure[0][:15]) if figure else NUMBER_WORDS.get(key, 0)
        form = re.sub(r"[\d.:\s]+", "", key) if figure else ""
        if kind == "number":
            unit = _NEXT_WORD.match(text, found.end())
            form = form or (stem(unit[1]) if unit and unit[1] not in STOP_WORDS else "")
            key = f"{size:g}"
        yield Value(kind, said, key[:3] if kind == "weekday" else key, form, size)


def _name(found: re.Match[str]) -> str:
    """The name in a run of capitalised words, whose first may only open the sentence."""
    first, _, rest = found[0].partition(" ")
    lowered = first.lower()
    if lowered in STOP_WORDS or (
        not found.start() and (stem(lowered) in EVERYDAY_TERMS or lowered.endswith(("ed", "ing")))
    ):
        return rest
    is_sure = found.start() or rest or _LEADS_TO_A_VERB.match(found.string, found.end())
    return found[0] if is_sure else ""


@cache
def _fields() -> dict[str, list[int]]:
    """Each line of topics.txt lists words that people use for one matter, such as a price."""
    by_term: dict[str, list[int]] = {}
    lines = Path(__file__).with_name("topics.txt").read_text("utf-8").splitlines()
    for field, line in enumerate(lines):
        for term in terms(line):
            by_term.setdefault(term, []).append(field)
    return by_term
