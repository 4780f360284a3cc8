"""The signals that say how well a chain of lines supports a value as the answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.reader.chains import Chain, find_chains
from memdash.reader.conflicts import are_siblings
from memdash.reader.english import RELATED
from memdash.reader.lines import Line, Mention, name_terms
from memdash.reader.match import Match
from memdash.reader.model import Signals
from memdash.reader.options import NAMES, OptionIndex
from memdash.reader.values import value_signals

_HOPS = ("mention", "term", "pronoun")


class Candidate(NamedTuple):
    chain: Chain
    line: Line
    mention: Mention
    of_chain: Signals
    of_value: Signals


def find_candidates(match: Match, index: OptionIndex) -> Iterator[Candidate]:
    chains = find_chains(match)
    best_cover = max((chain.cover for chain in chains), default=0.0)
    onward = _onward_gains(match, chains)
    seeds = [chain for chain in chains if not chain.links]
    known: dict[tuple[int, Mention], Signals] = {}
    for chain in chains:
        at = chain.places[-1]
        mentions = _answers_in(match, chain)
        of_chain = _chain_signals(match, chain, best_cover) if mentions else {}
        for mention in mentions:
            if (at, mention) not in known:
                known[at, mention] = value_signals(match, at, mention, index, onward.get(mention))
                known[at, mention]["later_match"] = _is_outmatched(match, at, mention, seeds)
            yield Candidate(chain, match.passage.lines[at], mention, of_chain, known[at, mention])


def _onward_gains(match: Match, chains: Sequence[Chain]) -> dict[Mention, float]:
    """For each mention that leads to another line, how much more of the question that explains."""
    gains: dict[Mention, float] = {}
    for chain in chains:
        if chain.links and chain.links[-1].kind in _HOPS:
            lines, link = match.passage.lines, chain.links[-1]
            before = [match.by_line.get(at, {}) for at in chain.places[:-1]]
            gain = chain.cover - max(map(match.cover, before))
            for bridge in (link.bridge,) if link.bridge else lines[chain.places[-2]].mentions:
                gains[bridge] = max(gain, gains.get(bridge, 0.0))
    return gains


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
    may_be_speaker = question.want.person and not question.personal
    if question.choices:
        return [mention for mention in mentions if mention.option in question.choices]
    return [
        mention
        for mention in mentions
        if mention.option not in question.options
        and not (mention.asked or mention.carried)
        and (not mention.implied or may_be_speaker)
    ]


def _chain_signals(match: Match, chain: Chain, best_cover: float) -> Signals:
    question, passage, credits = match.question, match.passage, chain.credits
    lines = [passage.lines[at] for at in chain.places]
    unmatched = [term for term in match.known if term not in credits]
    signals: Signals = {
        "bias": 1,
        "cover": chain.cover,
        "mass": min(chain.cover * match.total, 3),
        "cover_shortfall": best_cover - chain.cover,
        "known_unmatched": sum([match.weights[term] for term in unmatched]),
        "unmatched_guess": not credits and best_cover > 0,
        "replies": sum([line.is_reply for line in lines]),
        "pair_matched": any(not question.pairs.isdisjoint(line.pairs) for line in lines),
        "focus_elsewhere": not question.focus.isdisjoint(unmatched),
    }
    if missing := [name for name in question.names if not name <= credits.keys()]:
        lost = [len(name - credits.keys()) / len(name) for name in missing]
        unmet = [one for one in question.anchors if any(name <= one.terms for name in missing)]
        others = [option for line in lines for option in line.named - question.options]
        no_name = all(name.isdisjoint(credits) for name in question.names)
        signals["names_missing"] = sum(lost) / len(question.names)
        signals["other_speaker"] = any(
            name_terms(speaker).isdisjoint(credits) for speaker in match.speakers
        )
        signals["option_missing"] = bool(unmet) and max(lost) == 1
        # The lines are about something else: they name a thing of their own, and a value for it.
        signals["other_name_instead"] = no_name and (
            sum(option.kind in NAMES for option in others) > 1
            or not lines[0].codes.isdisjoint(lines[0].topic)
            or any(m.leads and m.option.kind in NAMES and not m.last for m in lines[0].mentions)
        )
        signals["sibling_instead"] = any(are_siblings(a, b) for a in unmet for b in others)
    if question.focus and question.focus.isdisjoint(credits):
        # The question and the line each use a word for a known relation, and not the same one.
        signals["other_relation"] = not RELATED.keys().isdisjoint(question.focus) and any(
            term in RELATED and term not in match.weights for term in lines[-1].topic
        )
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
    signals: Signals = {}

    def add(name: str, value: float) -> None:
        signals[name] = signals.get(name, 0) + value

    hops = 0
    for step, link in enumerate(chain.links):
        at, following = chain.places[step : step + 2]
        add(f"link_{link.kind}", 1)
        if link.kind in ("revision", "rewind", "term"):
            add(f"doubt_{link.kind}", 1 - link.strength)
            add(
                "leaves_name",
                not question.anchors & passage.lines[at].named <= passage.lines[following].named,
            )
        elif link.kind == "pronoun":
            # A line with a subject and a value of its own leans on nothing before it.
            add("stands_alone", len(passage.lines[following].named - passage.lines[at].named) > 1)
        elif (bridge := link.bridge) and link.arrival:
            gone = not bridge.asserted or passage.is_withdrawn(at, bridge)
            add("stale_bridge", 0 if question.past else max(passage.staleness(at, bridge), gone))
            add("busy_bridge", min(len(passage.by_option[bridge.option]) - 2, 6) / 6)
            add("bridge_backwards", bridge.leads and not link.arrival.leads)
            add("bridge_ends_both", not bridge.leads and not link.arrival.leads)
        if link.kind in _HOPS:
            hops += 1
            add("hop_to_peer", _brings_peer(passage.lines[at], passage.lines[following]))
    if hops:
        first, last = passage.lines[chain.places[0]], match.by_line.get(chain.places[-1], {})
        signals["third_line"] = hops > 1
        signals["described_hop"] = min(question.descriptions, hops)
        signals["undescribed_hop"] = max(0, hops - question.descriptions)
        signals["first_line_cover"] = match.covers.get(chain.places[0], 0)
        signals["last_line_cover"] = match.cover(last)
        signals["focus_in_first"] = question.focus <= match.by_line.get(chain.places[0], {}).keys()
        signals["idle_first_line"] = chain.cover <= match.cover(last) + 1e-9
        signals["starts_tentative"] = first.tentative
        signals["focus_before_last"] = sum(
            credit > last.get(term, 0)
            for term, credit in chain.credits.items()
            if term in question.focus
        )
    return signals


def _brings_peer(line: Line, following: Line) -> bool:
    """Whether the next line says the same of something else, and so leads nowhere new."""
    return any(
        one.pattern == other.pattern and (are_siblings(one, other) or line.topic & following.topic)
        for one in line.named - following.named
        for other in following.named - line.named
    )
