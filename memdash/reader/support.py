"""The signals that say how well a chain of lines supports a value as the answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memdash.reader.chains import Chain, find_chains
from memdash.reader.conflicts import are_siblings
from memdash.reader.lines import Line, Mention, name_terms
from memdash.reader.match import Match
from memdash.reader.model import Signals
from memdash.reader.options import NAMES, OptionIndex
from memdash.reader.values import value_signals

_HOPS = ("mention", "pronoun")


class Candidate(NamedTuple):
    chain: Chain
    line: Line
    mention: Mention
    of_chain: Signals
    of_value: Signals


def find_candidates(match: Match, index: OptionIndex) -> Iterator[Candidate]:
    chains = find_chains(match)
    best_cover = max((chain.cover for chain in chains), default=0.0)
    bridges = _bridges(match, chains)
    seeds = [chain for chain in chains if not chain.links]
    known: dict[tuple[int, Mention], Signals] = {}
    for chain in chains:
        at = chain.places[-1]
        mentions = _answers_in(match, chain)
        of_chain = _chain_signals(match, chain, best_cover) if mentions else {}
        for mention in mentions:
            if (at, mention) not in known:
                known[at, mention] = value_signals(match, at, mention, index)
                known[at, mention]["leads_on"] = mention in bridges
                known[at, mention]["later_match"] = _is_outmatched(match, at, mention, seeds)
            yield Candidate(chain, match.passage.lines[at], mention, of_chain, known[at, mention])


def _bridges(match: Match, chains: Sequence[Chain]) -> set[Mention]:
    """The mentions that lead on to another line, and so are more likely a step than the answer."""
    found: set[Mention] = set()
    for chain in chains:
        if chain.links and (link := chain.links[-1]).kind in _HOPS:
            before = match.passage.lines[chain.places[-2]]
            found.update((link.bridge,) if link.bridge else before.mentions)
    return found


def _is_outmatched(match: Match, at: int, mention: Mention, seeds: Sequence[Chain]) -> bool:
    """Whether a later line fits the question as well, and gives another value of this kind."""
    question, cover = match.question, match.covers.get(at, 0)
    return (
        cover > 0
        and not (question.past or question.several)
        and any(
            other.option.kind == mention.option.kind
            and other.asserted
            and not (other.option.overlaps(mention.option) or other.option in question.options)
            for seed in seeds
            if seed.places[0] > at and seed.cover >= cover - 1e-9
            for other in match.passage.lines[seed.places[0]].mentions
        )
    )


def _answers_in(match: Match, chain: Chain) -> list[Mention]:
    question, lines = match.question, match.passage.lines
    last = chain.links[-1] if chain.links else None
    mentions: Sequence[Mention] = lines[chain.places[-1]].mentions
    if last and last.arrival and last.kind != "mention":
        mentions = (last.arrival,)
    elif last:
        passed = [option for at in chain.places[:-1] for option in lines[at].named]
        mentions = [m for m in mentions if not any(map(m.option.overlaps, passed))]
    may_be_speaker = "person" in question.want.suits and not question.personal
    if question.choices:
        return [mention for mention in mentions if mention.option in question.choices]
    return [
        mention
        for mention in mentions
        if mention.option not in question.options
        and not mention.asked
        and (not mention.implied or may_be_speaker)
    ]


def _chain_signals(match: Match, chain: Chain, best_cover: float) -> Signals:
    question, passage, credits = match.question, match.passage, chain.credits
    lines = [passage.lines[at] for at in chain.places]
    unmatched = [term for term in match.known if term not in credits]
    signals: Signals = {
        "bias": 1,
        "cover": chain.cover,
        "cover_shortfall": best_cover - chain.cover,
        "known_unmatched": sum([match.weights[term] for term in unmatched]),
        "unmatched_guess": not credits and best_cover > 0,
        "pair_matched": any(not question.pairs.isdisjoint(line.pairs) for line in lines),
    }
    if any(not name <= credits.keys() for name in question.names):
        others = [option for line in lines for option in line.named - question.options]
        no_name = all(name.isdisjoint(credits) for name in question.names)
        signals["other_speaker"] = any(
            name_terms(speaker).isdisjoint(credits) for speaker in match.speakers
        )
        # The lines are about something else: they name a thing of their own, and a value for it.
        signals["other_name_instead"] = no_name and (
            sum(option.kind in NAMES for option in others) > 1
            or not lines[0].codes.isdisjoint(lines[0].topic)
            or any(m.leads and m.option.kind in NAMES and not m.last for m in lines[0].mentions)
        )
        unmet = [o for o in question.options if o.kind in NAMES and o.terms - credits.keys()]
        signals["sibling_instead"] = any(are_siblings(a, b) for a in unmet for b in others)
    if question.names and question.focus and question.named.issuperset(credits):
        signals["only_names"] = 1
    if chain.links:
        signals |= _link_signals(match, chain)
    if likeness := match.likeness:
        closest = max(likeness[at] for at in chain.places)
        signals["likeness"] = closest
        signals["likeness_last"] = likeness[chain.places[-1]]
        signals["likeness_shortfall"] = max(likeness) - closest
    return signals


def _link_signals(match: Match, chain: Chain) -> Signals:
    question, passage = match.question, match.passage
    signals: Signals = defaultdict(float)
    for link, (at, following) in zip(chain.links, pairwise(chain.places), strict=True):
        line, next_line = passage.lines[at], passage.lines[following]
        if link.kind == "revision":
            signals["doubt_revision"] += 1 - link.strength
            continue
        signals["hop_to_peer"] += _brings_peer(line, next_line)
        if link.kind == "pronoun":
            # A line with a subject and a value of its own leans on nothing before it.
            signals["stands_alone"] += len(next_line.named - line.named) > 1
        elif bridge := link.bridge:
            gone = not bridge.asserted or passage.is_withdrawn(at, bridge)
            stale = max(passage.staleness(at, bridge), gone)
            signals["stale_bridge"] += 0 if question.past else stale
            signals["busy_bridge"] += min(len(passage.by_option[bridge.option]) - 2, 6) / 6
    if hops := sum(link.kind in _HOPS for link in chain.links):
        last = match.by_line.get(chain.places[-1], {})
        signals["described_hop"] = min(question.descriptions, hops)
        signals["first_line_cover"] = match.covers.get(chain.places[0], 0)
        signals["focus_before_last"] = sum(
            chain.credits.get(term, 0) > last.get(term, 0) for term in question.focus
        )
    return signals


def _brings_peer(line: Line, following: Line) -> bool:
    """Whether the next line says the same of something else, and so leads nowhere new."""
    return any(
        one.pattern == other.pattern and (are_siblings(one, other) or line.topic & following.topic)
        for one in line.named - following.named
        for other in following.named - line.named
    )
