"""One line of context: who speaks, which options it mentions, and in what spirit."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from memdash.reader import english
from memdash.reader.options import Option, OptionIndex, Span
from memdash.reader.words import Word, joined, pairs_of, split_words, terms_of
from memdash.text import sentences

_LONGEST = 600  # characters
_SPEAKER = re.compile(r"((?:[^\s:]+ ){0,3}[^\s:]+): ")
_CLAUSE_BREAKS = frozenset((";", "—", "–", "but", "so", "because", "since", "though", "although"))
_ADDRESSED = re.compile(r"(?:^|, |[.!?] |(?:Hey|Hi|Hello|Thanks|Wow) )([A-Z]\w+)(?=[,!]|\.(?: |$))")
_BARE_REPLY = 2  # words beside its values
_QUESTION_OPENING = re.compile(
    r"(?:who|what|where|which|how|why)(?:'?s)? |(?:is|are|do|does|did|can|should|shall) "
    r"(?:we|you|it|the|there|anyone|i) ",
    re.IGNORECASE,
)


@dataclass(slots=True, eq=False)
class Mention:
    option: Option
    sentence: frozenset[str]  # the terms of its sentence
    before: str  # the word that leads up to it
    leads: bool  # it opens its clause, as a subject does
    last: bool
    partial: bool
    implied: bool  # the speaker, by way of "I"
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
    topic: frozenset[str]  # the terms outside its mentions
    pairs: frozenset[tuple[str, str]]
    asks: bool
    mentions: tuple[Mention, ...] = ()
    options: frozenset[Option] = frozenset()
    named: frozenset[Option] = frozenset()  # those that are written out
    codes: frozenset[str] = frozenset()  # identifiers such as node-7, options or not
    addressed: frozenset[str] = frozenset()  # names that stand as in "Thanks, Ada!"
    tentative: bool = True  # it states nothing of any option
    uncased: bool = False  # typed without capitals, so that names look like other words
    opens_bare: bool = False  # with a value and hardly a word beside it
    refers_back: bool = False
    changes: bool = False
    adds: bool = False


def in_pieces(text: str) -> list[str]:
    """A long message as several lines, so that words far apart in it are not read together."""
    if len(text) <= _LONGEST:
        return [text]
    prefix = _SPEAKER.match(text)
    opening = prefix[0] if prefix else ""
    pieces = [""]
    for sentence in sentences(text[len(opening) :]):
        for part in textwrap.wrap(sentence, _LONGEST) if len(sentence) > _LONGEST else [sentence]:
            if pieces[-1] and len(pieces[-1]) + len(part) > _LONGEST // 2:
                pieces.append("")
            pieces[-1] += f"{part}\n"
    return [opening + piece for piece in pieces]


def parse_line(text: str, index: OptionIndex) -> Line:
    prefix = _SPEAKER.match(text)
    speaker, body = (prefix[1], text[prefix.end() :]) if prefix else ("", text)
    own = index.named(speaker)
    mentions: list[Mention] = []
    all_words: list[Word] = []
    asks = opens_bare = False
    for sentence in sentences(body):
        words = split_words(sentence)
        asks = _is_question(sentence)
        spans = list(index.find(words))
        if own:
            firsts = [at for at, word in enumerate(words) if word.lower in english.FIRST_PERSON]
            spans += [Span(own, at, at + 1) for at in firsts[:1]]
            spans.sort(key=lambda span: span.start)
        if spans:
            opens_bare = opens_bare or (not all_words and _is_bare(words, spans[0]))
            mentions += _mentions(spans, words, asks)
        all_words += words
    terms = terms_of(all_words)
    named = frozenset([mention.option for mention in mentions if not mention.implied])
    topic = terms.difference(*[option.terms for option in named])
    if not english.FIRST_PERSON.isdisjoint([word.lower for word in all_words]):
        terms |= name_terms(speaker)
    line = Line(text, speaker, terms, topic, pairs_of(all_words), asks)
    if not mentions:  # as most lines are
        return line
    plain = joined(all_words)
    line.terms = terms.union(*[option.terms for option in named])
    line.mentions = tuple(mentions)
    line.options = frozenset([mention.option for mention in mentions])
    line.named = named
    line.codes = frozenset([term for term in terms if term[-1] == ">" and term[0].isalpha()])
    line.addressed = name_terms(" ".join(_ADDRESSED.findall(body)))
    line.tentative = all(mention.asked or mention.supposed for mention in mentions)
    line.uncased = body[:1].islower() and not any(word.text.istitle() for word in all_words)
    line.opens_bare = opens_bare
    line.refers_back = bool(english.BACK_REFERENCE.search(plain))
    line.changes = bool(english.CHANGE.search(plain))
    line.adds = bool(english.ADDITION.search(plain))
    return line


@lru_cache(maxsize=1 << 10)
def name_terms(name: str) -> frozenset[str]:
    return terms_of(split_words(name))


def _is_bare(words: list[Word], first: Span) -> bool:
    lead = next((at for at, word in enumerate(words) if word.text == ","), len(words))
    return first.start < lead <= first.end - first.start + _BARE_REPLY


def as_reply(line: Line, asked: Line) -> Line:
    """A bare reply takes its subject and its relation from the question before it."""
    fresh = line.named - asked.named
    leans = line.refers_back or len(line.topic) <= _BARE_REPLY or line.opens_bare
    if line.tentative or line.speaker == asked.speaker or len(fresh) > 1 or not leans:
        return line
    if not fresh and "who" not in asked.text.lower():
        return line
    carried = [
        replace(one, asked=False, supposed=False, leads=True, last=False)
        for one in asked.mentions
        if one.asked and not one.implied and one.option not in line.options
    ]
    options = frozenset(mention.option for mention in carried)
    return replace(
        line,
        terms=line.terms | asked.terms,
        topic=line.topic | asked.topic,
        pairs=line.pairs | asked.pairs,
        mentions=(*carried, *line.mentions),
        options=line.options | options,
        named=line.named | options,
        refers_back=False,
    )


def _is_question(sentence: str) -> bool:
    ending = sentence.rstrip("\"'”)*")[-1:]
    return ending in ("?", "？") or (ending not in ".!" and bool(_QUESTION_OPENING.match(sentence)))


def _mentions(spans: list[Span], words: list[Word], asked: bool) -> Iterator[Mention]:
    sentence = terms_of(words)
    refused = bool(english.REFUSAL.search(joined(words)))
    for first, last in _clauses(words):
        inside = [span for span in spans if first <= span.start < last]
        if not inside:
            continue
        clause = joined(words[first:last])
        supposed = refused or bool(english.SUPPOSITION.search(clause))
        retracted = bool(english.RETRACTION.search(clause))
        denies = "without" not in clause and bool(english.NEGATION.search(clause))
        for span in inside:
            start = span.start
            lead_up = joined(words[max(first, start - 5) : start])
            before = lead_up.removesuffix("the").strip().rpartition(" ")[2]
            yield Mention(
                option=span.option,
                sentence=sentence,
                before=before,
                leads=start - first <= 1 or (span is inside[0] and len(inside) > 1),
                last=span.start == spans[-1].start,
                partial=span.partial,
                implied=words[start].lower in english.FIRST_PERSON,
                asked=asked,
                supposed=supposed,
                negated=denies and _is_negated(words[first:last], start - first),
                retracted=retracted and before not in ("to", "now"),
                former=bool(english.FORMER_BEFORE.search(lead_up))
                or (before == "from" and bool(english.MOVES_FROM.search(clause))),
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
