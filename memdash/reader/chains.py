"""Chains of up to three lines, from what a question names to a value that may answer it."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from memdash.reader.context import Context, Credits
from memdash.reader.lines import Mention
from memdash.reader.options import WORDY

_SEEDS = 7
_EXTENDED = 4  # of the chains of each length
_BEAM = (6, 3)  # how many chains of two lines are kept, and how many of three
_FAN_OUT = 6


class Link(NamedTuple):
    """A hop through a value that two lines share, or a revision from a value to a newer one."""

    leaves: Mention
    arrives: Mention
    strength: float

    @property
    def is_hop(self) -> bool:
        return self.leaves.option is self.arrives.option


class Chain(NamedTuple):
    places: tuple[int, ...]
    links: tuple[Link, ...]
    credits: Credits
    cover: float


def find_chains(context: Context, likeness: Sequence[float]) -> list[Chain]:
    """`likeness` is each line's similarity in meaning to the question."""
    promise = ((_promise(context, at) + 0.7 * alike, at) for at, alike in enumerate(likeness))
    seeds = [at for _, at in nlargest(_SEEDS, promise)]
    chains = [Chain((at,), (), context.credits[at], context.covers[at]) for at in seeds]
    frontier = [chain for chain in chains if chain.cover]
    for width in _BEAM:
        longer = (
            _extend(context, chain, at, link)
            for chain in frontier[:_EXTENDED]
            for at, link in _links(context, chain)
            if at not in chain.places
        )
        frontier = nlargest(width, longer, key=_worth)
        chains += frontier
    return chains


def _promise(context: Context, at: int) -> float:
    """A line that names nothing beyond the question has no value to give or follow."""
    question, line = context.question, context.lines[at]
    kinds = {option.kind for option in line.options - (question.options - question.choices)}
    suited = kinds & question.suits
    bonus = 0.3 if suited - WORDY else 0.08 if suited else 0
    return (context.covers[at] + bonus + 0.01) * (1 if kinds else 0.3)


def _worth(chain: Chain) -> float:
    return chain.cover + 0.4 * min(link.strength for link in chain.links)


def _extend(context: Context, chain: Chain, at: int, link: Link) -> Chain:
    credits = dict(chain.credits)
    for term, credit in context.credits[at].items():
        credits[term] = max(credit, credits.get(term, 0))
    return Chain((*chain.places, at), (*chain.links, link), credits, context.cover(credits))


def onward(context: Context, chain: Chain) -> Sequence[Mention]:
    """What a chain's last line adds: after a revision the new value, else all but the way in."""
    if chain.links and not chain.links[-1].is_hop:
        return (chain.links[-1].arrives,)
    passed = [option for at in chain.places[:-1] for option in context.lines[at].options]
    mentions = context.lines[chain.places[-1]].mentions
    return [each for each in mentions if not any(map(each.option.overlaps, passed))]


def _links(context: Context, chain: Chain) -> Iterator[tuple[int, Link]]:
    question, at = context.question, chain.places[-1]
    for mention in onward(context, chain):
        if mention.option in question.options or mention.implied or mention.supposed:
            continue
        for later, new, chance in () if question.past else context.successors(at, mention):
            yield later, Link(mention, new, chance)
        if mention.option.kind not in WORDY:
            continue
        gone = mention.withdrawn or context.is_withdrawn(at, mention)
        stale = max(context.staleness(at, mention), gone)
        others = ((context.covers[other], other) for other in context.by_option[mention.option])
        for _, other in nlargest(_FAN_OUT, others):
            landing = next(m for m in context.lines[other].mentions if m.option is mention.option)
            if landing.asserted:
                yield other, Link(mention, landing, 1.0 if question.past else 1 - stale)
