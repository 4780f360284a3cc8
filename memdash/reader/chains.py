"""Chains of up to three lines, from what a question names to a value that may answer it."""

from collections.abc import Iterator
from typing import NamedTuple

from memdash.reader.lines import Mention
from memdash.reader.match import Credits, Match
from memdash.reader.options import WORDY

_SEEDS = 7
_EXTENDED_SEEDS = 4
_BEAM = (6, 3)  # how many chains of two lines are kept, and how many of three
_FAN_OUT = 5
_UNMATCHED_SEEDS = 20  # the latest statements: the question may share no word with its answer


class Link(NamedTuple):
    kind: str  # mention, pronoun, or revision (to a newer value)
    strength: float
    bridge: Mention | None = None  # in the line that the link leaves
    arrival: Mention | None = None  # in the line that it reaches


class Chain(NamedTuple):
    places: tuple[int, ...]
    links: tuple[Link, ...]
    credits: Credits
    cover: float


def find_chains(match: Match) -> list[Chain]:
    seeds = _seeds(match)
    chains = [Chain((at,), (), match.by_line.get(at, {}), match.covers.get(at, 0)) for at in seeds]
    frontier = [chain for chain in chains[:_EXTENDED_SEEDS] if chain.cover or match.likeness]
    for width in _BEAM:
        longer = [
            _extend(match, chain, at, link)
            for chain in frontier
            for at, link in _links(match, chain)
            if at not in chain.places
        ]
        longer.sort(key=_promise, reverse=True)
        chains += longer[:width]
        frontier = longer[: min(width, _EXTENDED_SEEDS)]
    return chains


def _seeds(match: Match) -> list[int]:
    question, passage, likeness = match.question, match.passage, match.likeness
    latest = passage.statements[-_UNMATCHED_SEEDS:]
    places = range(len(passage.lines)) if likeness else {*match.covers, *latest}
    ranked = []
    for at in places:
        line = passage.lines[at]
        score = match.covers.get(at, 0.0) + (0.7 * likeness[at] if likeness else 0.0) + 0.01
        if not line.tentative:
            kinds = {option.kind for option in line.named - question.options}
            if suited := kinds & question.want.suits:
                score += 0.08 if suited <= WORDY else 0.3
            score += 0.2 * (not line.named.isdisjoint(question.options))
            ranked.append((score, at))
        elif not all(mention.asked for mention in line.mentions):
            ranked.append((score * 0.3, at))
    ranked.sort(reverse=True)
    return [at for _, at in ranked[:_SEEDS]]


def _leads_into_next(match: Match, at: int) -> bool:
    lines = match.passage.lines
    return at + 1 < len(lines) and lines[at + 1].refers_back and not lines[at + 1].tentative


def _extend(match: Match, chain: Chain, at: int, link: Link) -> Chain:
    credits, cover = chain.credits, chain.cover
    for term, credit in match.by_line.get(at, {}).items():
        if (gain := credit - credits.get(term, 0)) > 0:
            credits = credits | {term: credit}
            cover += gain * match.weights[term]
    return Chain((*chain.places, at), (*chain.links, link), credits, cover)


def _promise(chain: Chain) -> float:
    return chain.cover + 0.4 * min(link.strength for link in chain.links)


def _links(match: Match, chain: Chain) -> Iterator[tuple[int, Link]]:
    passage, question = match.passage, match.question
    at = chain.places[-1]
    line = passage.lines[at]
    arrival = chain.links[-1].arrival if chain.links else None
    revised = arrival is not None and chain.links[-1].kind != "mention"
    reached = set()
    for mention in () if line.tentative else line.mentions:
        # After a revision only the new value leads on; after a hop, anything but the way in.
        if arrival and (mention.option is arrival.option) != revised:
            continue
        named = mention.option in question.options
        for rival in () if named or revised or question.past else passage.successors(at, mention):
            yield rival.at, Link("revision", rival.strength, mention, rival.mention)
        if named or mention.implied or mention.asked or mention.option.kind not in WORDY:
            continue
        strength = 1.0 if question.past else 1 - passage.staleness(at, mention)
        others = [(match.covers.get(o, 0.0), o) for o in passage.by_option[mention.option]]
        for _, other in sorted(others, reverse=True)[: _FAN_OUT + 1]:
            reached.add(other)
            landing = next(m for m in passage.lines[other].mentions if m.option is mention.option)
            if landing.asserted and other != at:
                yield other, Link("mention", strength, mention, landing)
    if at + 1 not in reached and _leads_into_next(match, at):
        yield at + 1, Link("pronoun", 0.8)
