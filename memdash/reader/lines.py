"""The lines of a context: which options each mentions, and in what spirit."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memdash.reader import english
from memdash.reader.options import Option, OptionIndex
from memdash.text import sentences

_LONG_LINE = 600  # characters
_DATE_LINE = re.compile(r"\[\d{4}-\d\d-\d\d\]")
_SPEAKER = re.compile(r"(?:((?:[^\s:]+ ){0,3}[^\s:]+): )?")
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|me|[Mm]y|mine|myself)\b")
_ADDRESSED = re.compile(r"(?:, |\b(?:Hey|Hi|Thanks|Wow) )[A-Z][a-z]+(?=[,.!])|^[A-Z][a-z]+(?=, )")
_QUESTION = re.compile(r"[?？]$|^(?:who|what|where|which|how|why)'?s? .*\w$", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[;—]| – |, and |,? (?:but|so|because|since|though|although) ")
_LEAD_UP = 5  # tokens


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    option: Option
    before: str = ""  # the word that leads up to it
    sentence: frozenset[str] = frozenset()  # the terms of its sentence
    implied: bool = False  # the speaker, by way of "I"
    supposed: bool = False  # in a proposal or a guess
    negated: bool = False
    retracted: bool = False
    former: bool = False  # named as the value that gives way

    @property
    def withdrawn(self) -> bool:
        return self.retracted or self.former

    @property
    def asserted(self) -> bool:
        return not (self.supposed or self.negated or self.withdrawn)


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    text: str
    terms: frozenset[str]  # with the speaker's name, where the speaker says "I"
    pairs: frozenset[tuple[str, str]]
    speaker: frozenset[str]  # the terms of the speaker's name
    mentions: tuple[Mention, ...]  # those outside its questions
    options: frozenset[Option]
    codes: frozenset[str]  # identifiers such as node-7 that are no option
    asks: bool
    uncased: bool  # typed without capitals, so that names look like other words
    refers_back: bool
    changes: bool
    adds: bool


def in_time_order(texts: Sequence[str]) -> list[str]:
    """Without date lines, and with a backfilled day moved to where it belongs."""
    days: dict[str, list[str]] = {}
    current = days[""] = []
    for text in texts:
        if _DATE_LINE.fullmatch(text):
            current = days.setdefault(text, [])
        else:
            current.append(text)
    return [text for day in sorted(days) for text in days[day]]


def parse_lines(text: str, index: OptionIndex) -> list[Line]:
    """A long message becomes several lines, so that words far apart are not read together."""
    opening = _SPEAKER.match(text)
    speaker, body = (opening[1] or "", text[opening.end() :]) if opening else ("", text)
    if len(body) <= _LONG_LINE:
        return [_parse(speaker, body, index)]
    pieces = [""]
    for sentence in sentences(body):
        for part in textwrap.wrap(sentence, _LONG_LINE):
            if len(pieces[-1]) + len(part) > _LONG_LINE // 2:
                pieces.append("")
            pieces[-1] += f"{part}\n"
    return [_parse(speaker, piece, index) for piece in pieces if piece]


def _parse(speaker: str, body: str, index: OptionIndex) -> Line:
    said = sentences(index.in_full(body))
    stated = [sentence for sentence in said if not _QUESTION.search(sentence)]
    mentions = [mention for sentence in stated for mention in _mentions(sentence, index)]
    found = english.words(_ADDRESSED.sub(" ", body))
    terms = frozenset(english.terms_of(found))
    speaker_terms = frozenset(english.terms_of(english.words(speaker)))
    if _FIRST_PERSON.search(body):
        terms |= speaker_terms
        if stated and (own := index.named(speaker)):
            mentions.insert(0, Mention(own, implied=True))
    plain = " ".join(found)
    of_options = frozenset().union(*(mention.option.terms for mention in mentions))
    return Line(
        text=f"{speaker}: {body}",
        terms=terms | of_options,
        pairs=english.pairs_of(found),
        speaker=speaker_terms,
        mentions=tuple(mentions),
        options=frozenset(mention.option for mention in mentions),
        codes=frozenset(term for term in terms - of_options if term.endswith(">")),
        asks=said[-1:] != stated[-1:],
        uncased=body[:1].islower(),
        refers_back=bool(english.BACK_REFERENCE.search(plain)),
        changes=bool(english.CHANGE.search(plain)),
        adds=bool(english.ADDITION.search(plain)),
    )


def _mentions(sentence: str, index: OptionIndex) -> Iterator[Mention]:
    terms = frozenset(english.terms_of(english.words(sentence)))
    for clause in map(english.words, _CLAUSE_BREAK.split(sentence)):
        plain = " ".join(clause)
        for start, option in index.find(clause):
            lead_up = " ".join(clause[max(start - _LEAD_UP, 0) : start])
            before = lead_up.removesuffix("the").strip().rpartition(" ")[2]
            supposed = english.SUPPOSITION.search(" ".join(clause[: start + 4]))
            retracted = before not in ("to", "now") and english.RETRACTION.search(plain)
            moved_from = before == "from" and "to" in clause and english.CHANGE.search(plain)
            yield Mention(
                option,
                before,
                terms,
                supposed=bool(supposed or english.REFUSAL.search(plain)),
                negated=bool(english.NEGATION.search(lead_up)),
                retracted=bool(retracted),
                former=bool(moved_from or english.FORMER_BEFORE.search(lead_up)),
            )
