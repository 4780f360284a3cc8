"""Chains of up to three lines, from what a question names to a value that may answer it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from memdash.bench.reader.english import RELATED
from memdash.bench.reader.lines import Mention
from memdash.bench.reader.passage import Passage
from memdash.bench.reader.question import Question

MOST_LINES = 3
_SEEDS = 7
_BEAM = (9, 5)  # the chains of two and of three lines that are kept
_FAN_OUT = 6
_RELATED_CREDIT = 0.6
_NAME_WEIGHT = 1.5


class Link(NamedTuple):
    kind: str  # mention, term, pronoun, reply, revision or rewind
    strength: float = 1.0
    bridge: Mention | None = None  # in the line that the link leaves
    arrival: Mention | None = None  # in the line that it reaches


class Chain(NamedTuple):
    places: tuple[int, ...]
    links: tuple[Link, ...]
    matched: dict[str, float]  # the credit for each of the question's terms, from 0 to 1
    cover: float


class Match:
    """How well each line of a passage matches a question."""

    def __init__(self, question: Question, passage: Passage) -> None:
        self.question = question
        self.passage = passage
        named = frozenset().union(*question.names)
        # No term's weight depends on the size of the context, only on how often it is in it.
        weights = {
            term: (_NAME_WEIGHT if term in named else 1)
            / (1 + 0.35 * math.log(max(1, len(passage.by_term.get(term, ())))))
            for term in question.terms
        }
        self.total = sum(weights.values()) or 1.0
        self.weights = {term: weight / self.total for term, weight in weights.items()}
        self.by_line: dict[int, dict[str, float]] = defaultdict(dict)
        for term in question.terms:
            for other in () if term in named else RELATED.get(term, ()):
                for at in passage.by_term.get(other, ()):
                    self.by_line[at][term] = _RELATED_CREDIT
            for at in passage.by_term.get(term, ()):
                self.by_line[at][term] = 1.0
        self.known = frozenset(term for term in question.terms if passage.by_term.get(term))
        self.covers = {at: self.cover(matched) for at, matched in self.by_line.items()}

    def cover(self, matched: dict[str, float]) -> float:
        return math.fsum([self.weights[term] * credit for term, credit in matched.items()])

    def start(self, at: int) -> Chain:
        return Chain((at,), (), self.by_line.get(at, {}), self.covers.get(at, 0.0))

    def extend(self, chain: Chain, at: int, link: Link) -> Chain:
        matched = dict(chain.matched)
        for term, credit in self.by_line.get(at, {}).items():
            if credit > matched.get(term, 0):
                matched[term] = credit
        return Chain((*chain.places, at), (*chain.links, link), matched, self.cover(matched))


def find_chains(match: Match, likeness: Sequence[float] | None) -> list[Chain]:
    """`likeness` is each line's similarity in meaning to the question, where it is known."""
    lines = match.passage.lines

    def promise(at: int) -> tuple[float, int]:
        score = match.covers.get(at, 0.0) + (0.7 * likeness[at] if likeness else 0.0)
        return (score + 0.01) * (0.4 if lines[at].tentative else 1.0), at

    useful = [
        at
        for at, line in enumerate(lines)
        if line.mentions or (at in match.covers and at + 1 < len(lines) and lines[at + 1].mentions)
    ]
    # Lines with no value only lead on to the next line, and must not crowd out the rest.
    seeds = nlargest(_SEEDS, (at for at in useful if lines[at].mentions), key=promise)
    seeds += nlargest(2, (at for at in useful if not lines[at].mentions), key=promise)
    chains = frontier = [match.start(at) for at in seeds]
    for width in _BEAM:
        longer = [
            match.extend(chain, at, link)
            for chain in frontier
            if chain.cover or likeness
            for at, link in _links(match, chain)
            if at not in chain.places
        ]
        frontier = nlargest(width, longer, key=lambda chain: _rank(match, chain, likeness))
        chains = chains + frontier
    return chains


def _rank(match: Match, chain: Chain, likeness: Sequence[float] | None) -> tuple[float, int]:
    lines = match.passage.lines
    score = chain.cover + 0.3 * match.covers.get(chain.places[0], 0.0)
    score += sum(0.3 * link.strength for link in chain.links)
    score -= 0.3 * sum(lines[at].tentative for at in chain.places)
    if likeness:
        score += 0.3 * likeness[chain.places[-1]]
    return score, chain.places[-1]


def _links(match: Match, chain: Chain) -> Iterator[tuple[int, Link]]:
    passage, question = match.passage, match.question
    at = chain.places[-1]
    line = passage.lines[at]
    arrival = chain.links[-1].arrival if chain.links else None
    revised = bool(chain.links) and chain.links[-1].kind in ("revision", "rewind")
    reached = set()
    for mention in line.mentions:
        if mention.asked:
            continue
        named = mention.option in question.options
        if not revised or mention is arrival:
            if not named:
                for rival in passage.rivals(at, mention, True):
                    yield rival.at, Link("revision", rival.strength, mention, rival.mention)
            for rival in passage.rivals(at, mention, False) if question.past else ():
                yield rival.at, Link("rewind", rival.strength, mention, rival.mention)
        if named or (arrival and (mention.option is arrival.option) != revised):
            continue
        others = [other for other in passage.by_option[mention.option] if other != at]
        strength = 0.5 if mention.implied else 1.0
        for other in nlargest(_FAN_OUT, others, key=lambda o: (match.covers.get(o, 0.0), o)):
            reached.add(other)
            landing = next(m for m in passage.lines[other].mentions if m.option is mention.option)
            yield other, Link("mention", strength, mention, landing)
    following = at + 1
    if following < len(passage.lines) and passage.lines[following].mentions:
        if line.asks:
            yield following, Link("reply", 0.8)
        elif passage.lines[following].refers_back and following not in reached:
            yield following, Link("pronoun", 0.8)
        elif following not in reached:
            yield following, Link("next", 0.1)
    if not line.asks and not chain.links:
        asked = frozenset(question.terms)
        for other in passage.neighbours(at)[:3]:
            shared = (line.terms & passage.lines[other].terms) - asked
            if shared and other not in reached:
                rarity = math.fsum(2 / len(passage.by_term[term]) for term in shared)
                yield other, Link("term", min(rarity, 2) / 3)
