"""One line of context: who speaks, which options it mentions, and in what spirit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from memdash.bench.reader import english
from memdash.bench.reader.options import Option, OptionIndex, Span
from memdash.bench.reader.words import Word, joined, pairs_of, split_words, terms_of
from memdash.text import sentences

_SPEAKER = re.compile(r"((?:[^\s:]+ ){0,3}[^\s:]+): ")
_CLAUSE_BREAKS = frozenset((";", "—", "–", "but", "so", "because", "since", "though", "although"))
_QUESTION_OPENING = re.compile(
    r"(?:who|what|where|which|how|why)(?:'?s)? |(?:is|are|do|does|did|can|should|shall) "
    r"(?:we|you|it|the|there|anyone|i) ",
    re.IGNORECASE,
)


@dataclass(slots=True, eq=False)
class Mention:
    option: Option
    beside: frozenset[str]  # the terms that touch it
    before: str  # the word that leads up to it
    leads: bool  # it opens its clause, as a subject does
    last: bool
    partial: bool
    implied: bool  # the speaker, by way of "I"
    recased: bool  # a name, but written as an ordinary word
    asked: bool
    supposed: bool
    negated: bool
    retracted: bool
    former: bool  # named as the value that gives way

    @property
    def asserted(self) -> bool:
        return not (self.asked or self.supposed or self.negated or self.retracted or self.former)


@dataclass(slots=True, eq=False)
class Line:
    text: str
    speaker: str
    terms: frozenset[str]  # with the speaker's name, where the speaker says "I"
    mentions: tuple[Mention, ...]
    options: frozenset[Option]
    named: frozenset[Option]  # those that are written out
    topic: frozenset[str]  # the terms outside its mentions
    pairs: frozenset[tuple[str, str]]
    uncased: bool  # typed without capitals, so that names look like other words
    asks: bool
    tentative: bool  # nothing in it is stated as a fact
    refers_back: bool
    changes: bool
    adds: bool


def parse_line(text: str, index: OptionIndex) -> Line:
    prefix = _SPEAKER.match(text)
    speaker, body = (prefix[1], text[prefix.end() :]) if prefix else ("", text)
    own = index.named(speaker)
    mentions: list[Mention] = []
    all_words: list[Word] = []
    asks = False
    for sentence in sentences(body):
        words = split_words(sentence)
        asks = _is_question(sentence)
        spans = list(index.find(words))
        if own:
            firsts = [at for at, word in enumerate(words) if word.lower in english.FIRST_PERSON]
            spans = sorted(spans + [Span(own, at, at + 1) for at in firsts[:1]], key=_start)
        if spans:
            mentions += _mentions(spans, words, asks)
        all_words += words
    plain = joined(all_words)
    terms = terms_of(all_words)
    named = frozenset(mention.option for mention in mentions if not mention.implied)
    topic = terms.difference(*(option.terms for option in named))
    if any(word.lower in english.FIRST_PERSON for word in all_words):
        terms |= terms_of(split_words(speaker))
    return Line(
        text=text,
        speaker=speaker,
        terms=terms.union(*(option.terms for option in named)),
        mentions=tuple(mentions),
        options=frozenset(mention.option for mention in mentions),
        named=named,
        topic=topic,
        pairs=pairs_of(all_words),
        uncased=body[:1].islower() and not any(word.text.istitle() for word in all_words),
        asks=asks,
        tentative=all(mention.asked or mention.supposed for mention in mentions),
        refers_back=bool(english.BACK_REFERENCE.search(plain) or english.POINTER.match(plain)),
        changes=bool(mentions and english.CHANGE.search(plain)),
        adds=bool(mentions and english.ADDITION.search(plain)),
    )


def _is_question(sentence: str) -> bool:
    ending = sentence.rstrip("\"'”)*")[-1:]
    return ending in ("?", "？") or (ending not in ".!" and bool(_QUESTION_OPENING.match(sentence)))


def _start(span: Span) -> int:
    return span.start


def _mentions(spans: list[Span], words: list[Word], asked: bool) -> Iterator[Mention]:
    refused = bool(english.REFUSAL.search(joined(words)))
    for first, last in _clauses(words):
        inside = [span for span in spans if first <= span.start < last]
        if not inside:
            continue
        clause = joined(words[first:last])
        supposed = refused or bool(english.SUPPOSITION.search(clause))
        retracted = bool(english.RETRACTION.search(clause))
        negation = None if "without" in clause else english.NEGATION.search(clause)
        for span in inside:
            option, start, end, partial = span
            lead_up = joined(words[max(first, start - 5) : start])
            before = lead_up.removesuffix("the").strip().rpartition(" ")[2]
            implied = words[start].lower in english.FIRST_PERSON
            yield Mention(
                option=option,
                beside=terms_of(words[max(0, start - 1) : end + 1]),
                before=before,
                leads=start - first <= 1 or (span is inside[0] and len(inside) > 1),
                last=span.start == spans[-1].start,
                partial=partial,
                implied=implied,
                recased=not implied and option.text.istitle() and words[start].text.islower(),
                asked=asked,
                supposed=supposed,
                negated=bool(negation) and _is_negated(words[first:last], start - first),
                retracted=retracted and before not in ("to", "now"),
                former=bool(english.FORMER_BEFORE.search(lead_up))
                or (before == "from" and _moves_on(clause)),
            )


def _clauses(words: list[Word]) -> Iterator[tuple[int, int]]:
    first = 0
    for at, word in enumerate(words):
        if word.lower in _CLAUSE_BREAKS or (word.lower == "and" and words[at - 1].text == ","):
            yield first, at
            first = at + 1
    yield first, len(words)


def _is_negated(words: list[Word], at: int) -> bool:
    """A negation stops at a comma: "It is Redis, not Kafka" denies only Kafka."""
    commas = [-1, *(place for place, word in enumerate(words) if word.text == ","), len(words)]
    first, last = next(pair for pair in pairwise(commas) if at <= pair[1])
    return bool(english.NEGATION.search(joined(words[first + 1 : last])))


def _moves_on(clause: str) -> bool:
    return " to " in clause or bool(english.CHANGE.search(clause))
