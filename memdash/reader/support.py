"""The signals that say how well a chain of lines supports a value as the answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.reader.chains import Chain, find_chains, onward
from memdash.reader.context import Context
from memdash.reader.lines import Line, Mention
from memdash.reader.model import Signals
from memdash.reader.options import NAMES, PEOPLE, WORDY

_PLACE_WORDS = frozenset("in at to on into inside near under from".split())


class Candidate(NamedTuple):
    chain: Chain
    line: Line
    mention: Mention
    signals: Signals


def find_candidates(context: Context, likeness: Sequence[float]) -> Iterator[Candidate]:
    question, chains = context.question, find_chains(context, likeness)
    best_cover = max((chain.cover for chain in chains), default=0.0)
    best_likeness = max(likeness, default=0.0)
    bridges = {link.leaves for chain in chains for link in chain.links if link.is_hop}
    for chain in chains:
        at = chain.places[-1]
        of_chain = _chain_signals(context, chain) | {
            "cover_shortfall": best_cover - chain.cover,
            "unmatched_guess": not chain.cover and best_cover > 0,
            "likeness_shortfall": best_likeness - max(likeness[each] for each in chain.places),
        }
        for mention in onward(context, chain):
            is_news = not (question.choices or mention.option in question.options)
            may_be_speaker = question.asks == "who" or not mention.implied
            if (is_news and may_be_speaker) or mention.option in question.choices:
                signals = of_chain | _value_signals(context, at, mention)
                signals |= _time_signals(context, at, mention, chains)
                signals["leads_on"] = mention in bridges
                signals["referred_to"] = at + 1 in context.leaning
                yield Candidate(chain, context.lines[at], mention, signals)


def _chain_signals(context: Context, chain: Chain) -> Signals:
    question, credits = context.question, chain.credits
    hops = [link for link in chain.links if link.is_hop]
    last = context.credits[chain.places[-1]]
    first = context.lines[chain.places[0]]
    others = [option.kind for option in first.options - question.options]
    has_own_subject = bool(first.codes) or (len(others) > 1 and not NAMES.isdisjoint(others))
    no_name = bool(question.named) and question.named.isdisjoint(credits)
    return {
        "bias": 1,
        "cover": chain.cover,
        # A term that some line has is one that the right lines could have matched.
        "known_unmatched": context.cover({t: 1 for t in context.matched if t not in credits}),
        "pair_matched": any(question.pairs & context.lines[at].pairs for at in chain.places),
        "other_speaker": any(
            name <= question.named and name.isdisjoint(credits) for name in context.speakers if name
        ),
        "other_name_instead": no_name and has_own_subject,
        "only_names": bool(question.focus and credits) and question.named.issuperset(credits),
        "leans": chain.places[-1] in context.leaning and question.descriptions > 0,
        "doubt_revision": sum(1 - link.strength for link in chain.links if not link.is_hop),
        "stale_bridge": sum(1 - link.strength for link in hops),
        "busy_bridge": sum(min(len(context.by_option[h.leaves.option]) - 2, 6) / 6 for h in hops),
        "described_hop": min(question.descriptions, len(hops)),
        "first_line_cover": context.covers[chain.places[0]] if hops else 0,
        "focus_before_last": bool(hops)
        and sum(credits.get(term, 0) > last.get(term, 0) for term in question.focus),
    }


def _value_signals(context: Context, at: int, mention: Mention) -> Signals:
    question, option, mentions = context.question, mention.option, context.lines[at].mentions
    kind = "name" if option.kind == "phrase" and context.lines[at].uncased else option.kind
    if option.terms in context.speakers:
        kind = "person"
    has_head = bool(question.head & option.terms) and kind in WORDY
    is_suited = kind in question.suits or has_head
    elsewhere = context.lines[at].terms - mention.sentence - question.named
    echoes = option.terms.intersection(question.terms) - question.head
    return {
        "has_head": has_head,
        "quantity_suits": is_suited and kind not in WORDY,
        "may_suit": not is_suited and kind in question.may_suit,
        "unsuited": bool(question.suits) and not (is_suited or kind in question.may_suit),
        "who_person": kind == "person" and question.suits == PEOPLE,
        "where_place": question.asks == "where" and mention.before in _PLACE_WORDS,
        "echo": len(echoes) / len(option.terms) if echoes and not question.choices else 0,
        "other_sentence": sum(context.weights[t] for t in question.terms if t in elsewhere),
        "common_value": min(len(context.by_option[option]), 20) / 20,
        "comes_before_value": any(
            other.asserted and other.before != "and" and other.option not in question.options
            for other in mentions[mentions.index(mention) + 1 :]
            if other.sentence == mention.sentence
        ),
        "supposed": mention.supposed,
        "implied": mention.implied,
        "negated": mention.negated,
    }


def _time_signals(context: Context, at: int, mention: Mention, chains: Sequence[Chain]) -> Signals:
    question = context.question
    withdrawn, stale = context.is_withdrawn(at, mention), context.staleness(at, mention)
    if question.past:
        later = [each.chance for each in context.successors(at, mention)]
        return {
            "past_stale": max(stale, withdrawn, mention.withdrawn),
            "replaced_again": sum(later[1:2]) * (-1 if question.first else 1),
        }
    gone: Signals = {
        "withdrawn": withdrawn,
        "retracted": mention.retracted,
        "former": mention.former,
    }
    if question.several:
        return gone
    # Whether a later line fits the question as well, and gives another value of this kind.
    outmatched = any(
        other.asserted and other.option.kind == mention.option.kind
        for chain in chains
        if not chain.links and chain.places[0] > at and chain.cover >= context.covers[at] > 0
        for other in context.lines[chain.places[0]].mentions
        if other.option.rivals(mention.option) and other.option not in question.options
    )
    return gone | {"stale": stale, "later_match": outmatched}
