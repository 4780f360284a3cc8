"""The signals that say how well a chain of lines supports a value as the answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdash.bench.reader.chains import Chain, Match
from memdash.bench.reader.conflicts import are_siblings
from memdash.bench.reader.english import RELATED
from memdash.bench.reader.lines import Line, Mention
from memdash.bench.reader.model import Signals
from memdash.bench.reader.options import NAMES, OptionIndex

_HOPS = ("mention", "term", "pronoun", "next")
_PLACE_WORDS = frozenset("in at to on into inside near under from".split())


class Candidate(NamedTuple):
    chain: Chain
    line: Line
    mention: Mention
    signals: Signals


def find_candidates(
    match: Match, chains: Sequence[Chain], index: OptionIndex, likeness: Sequence[float] | None
) -> Iterator[Candidate]:
    question, lines = match.question, match.passage.lines
    best_cover = max((chain.cover for chain in chains), default=0.0)
    # How much more of the question a hop through each mention would explain.
    onward: dict[Mention, float] = {}
    for chain in chains:
        if chain.links and (bridge := chain.links[0].bridge) and chain.links[0].kind == "mention":
            gain = chain.cover - match.covers.get(chain.places[0], 0.0)
            onward[bridge] = max(gain, onward.get(bridge, 0.0))
    own_signals: dict[tuple[int, Mention], Signals] = {}
    for chain in chains:
        at = chain.places[-1]
        mentions = list(_answers_in(match, chain))
        shared = _chain_signals(match, chain, best_cover, likeness) if mentions else {}
        for mention in mentions:
            if (at, mention) not in own_signals:
                own_signals[at, mention] = (
                    _kind_signals(match, mention, index)
                    | _wording_signals(match, lines[at], mention)
                    | _time_signals(match, at, mention)
                )
            signals = shared | own_signals[at, mention]
            signals["leads_on"] = onward.get(mention, 0.0)
            signals["described_leads_on"] = question.describes and mention in onward
            yield Candidate(chain, lines[at], mention, signals)


def _answers_in(match: Match, chain: Chain) -> Iterator[Mention]:
    question, lines = match.question, match.passage.lines
    last = chain.links[-1] if chain.links else None
    if last and last.arrival and last.kind != "mention":
        mentions: Sequence[Mention] = (last.arrival,)
    else:
        passed = [option for at in chain.places[:-1] for option in lines[at].named]
        if last and last.kind == "reply":
            passed = []
        mentions = [m for m in lines[chain.places[-1]].mentions if m.option not in passed]
    for mention in mentions:
        if question.choices:
            if mention.option in question.choices:
                yield mention
        elif mention.option not in question.options and not mention.asked:
            yield mention


def _chain_signals(
    match: Match, chain: Chain, best_cover: float, likeness: Sequence[float] | None
) -> Signals:
    question, passage = match.question, match.passage
    lines = [passage.lines[at] for at in chain.places]
    matched, last = chain.matched, match.by_line.get(chain.places[-1], {})
    hops = [link for link in chain.links if link.kind in _HOPS]
    missing = [name for name in question.names if not all(term in matched for term in name)]
    strangers = [option for line in lines for option in line.named - question.options]
    unmet = [option for option in question.options if not all(t in matched for t in option.terms)]
    named = frozenset().union(*question.names)
    relation = [term for term in question.terms if term not in named]
    first_cover = match.covers.get(chain.places[0], 0.0)
    signals: Signals = {
        "bias": 1,
        "cover": chain.cover,
        "mass": min(chain.cover * match.total, 3),
        "cover_shortfall": best_cover - chain.cover,
        "no_cover": not matched,
        "known_unmatched": sum(match.weights[t] for t in sorted(match.known) if t not in matched),
        "names_missing": len(missing) / len(question.names) if missing else 0,
        "name_unknown": any(match.known.isdisjoint(name) for name in missing),
        "name_matched": len(missing) < len(question.names),
        "option_missing": bool(unmet),
        "sibling_instead": any(are_siblings(one, other) for one in unmet for other in strangers),
        "only_names": bool(relation) and not any(term in matched for term in relation),
        "focus_in_last": sum(last.get(term, 0) for term in sorted(question.focus)),
        "focus_elsewhere": any(t in match.known and t not in matched for t in question.focus),
        "described_hop": question.describes and bool(hops),
        "third_line": len(hops) > 1,
        "tentative_on_the_way": any(line.tentative and not line.asks for line in lines[:-1]),
        "recency": (chain.places[-1] + 1) / len(passage.lines) * (-1 if question.past else 1),
    }
    if hops:
        earlier = [match.by_line.get(at, {}) for at in chain.places[:-1]]
        gains = [t for t in last if all(last[t] > other.get(t, 0) for other in earlier)]
        signals["idle_last_line"] = not gains
        signals["idle_first_line"] = chain.cover <= match.covers.get(chain.places[-1], 0.0) + 1e-9
        signals["first_line_cover"] = first_cover
        signals["starts_at_name"] = any(name <= lines[0].terms for name in question.names)
        signals["focus_before_last"] = any(t in matched and t not in last for t in question.focus)
    for at, link in zip(chain.places, chain.links, strict=False):
        signals[f"link_{link.kind}"] = signals.get(f"link_{link.kind}", 0) + 1
        if link.kind in ("revision", "rewind", "term"):
            name = f"doubt_{link.kind}"
            signals[name] = signals.get(name, 0) + 1 - link.strength
        elif link.bridge and link.arrival:
            bridge = link.bridge
            gone = passage.is_withdrawn(at, bridge) or not bridge.asserted
            stale = 0 if question.past else max(passage.staleness(at, bridge), gone)
            signals["stale_bridge"] = max(stale, signals.get("stale_bridge", 0))
            signals["implied_bridge"] = bridge.implied or link.arrival.implied
            signals["busy_bridge"] = min(len(passage.by_option[bridge.option]) - 2, 6) / 6
    if likeness:
        closest = max(likeness[at] for at in chain.places)
        signals["likeness"] = closest
        signals["likeness_last"] = likeness[chain.places[-1]]
        signals["likeness_shortfall"] = max(likeness) - closest
    return signals


def _kind_signals(match: Match, mention: Mention, index: OptionIndex) -> Signals:
    question, option, head = match.question, mention.option, match.question.head
    suits = option.kind in question.suits
    in_option = head in option.parts
    passage = match.passage
    elsewhere = (m for at in passage.by_option[option][:8] for m in passage.lines[at].mentions)
    return {
        "kind_suits": suits,
        "quantity_suits": suits and option.kind not in NAMES and option.kind != "phrase",
        "kind_unsuited": bool(question.suits) and not suits,
        "kind_wrong": bool(question.suits) and not suits and option.kind not in question.may_suit,
        "unasked_quantity": not question.suits
        and option.kind not in NAMES
        and option.kind != "phrase",
        "unasked_date": not question.suits and option.kind in ("date", "time"),
        "which_quantity": question.asks == "which"
        and not suits
        and option.kind not in NAMES
        and option.kind != "phrase",
        "who_person": question.asks in ("who", "whose", "whom")
        and (option.kind == "person" or any(s.speaker == option.text for s in passage.lines[:30])),
        "where_place": question.asks == "where" and mention.before in _PLACE_WORDS,
        "phrase": option.kind == "phrase",
        "head_in_option": in_option and option.kind != "phrase",
        "head_in_phrase": in_option and option.kind == "phrase",
        "head_beside": not in_option
        and any(head in m.beside for m in elsewhere if m.option is option),
        "head_in_sentence": not in_option
        and (head in mention.sentence or not mention.sentence.isdisjoint(RELATED.get(head, ()))),
        "head_names_others": not in_option
        and any(
            p.startswith(head) or p.endswith(head) for p in index.patterns_by_part.get(head, ())
        ),
        "sibling_of_named": any(are_siblings(option, other) for other in question.options)
        and not (question.past or question.choices),
    }


def _wording_signals(match: Match, line: Line, mention: Mention) -> Signals:
    question, option, weights = match.question, mention.option, match.weights
    others = [term for term in question.terms if term not in option.terms]
    echoed = [term for term in option.terms if term in weights and term != question.head]
    return {
        "echo": 0 if question.choices else len(echoed) / max(1, len(option.terms)),
        "nearby": sum(weights[term] for term in others if term in mention.nearby),
        "other_sentence": sum(
            weights[term] for term in others if term in line.terms and term not in mention.sentence
        ),
        "leads": mention.leads,
        "last": mention.last,
        "after_by": mention.before == "by",
        "partial": mention.partial,
        "implied": mention.implied,
        "implied_for_who": mention.implied and question.asks == "who" and len(line.options) <= 2,
        "recased": mention.recased,
        "supposed": mention.supposed,
        "negated": mention.negated and not question.negative,
        "negation_matches": (mention.negated or mention.retracted) and question.negative,
        "crowded": min(len(line.named - question.options), 4) / 4,
    }


def _time_signals(match: Match, at: int, mention: Mention) -> Signals:
    question, passage = match.question, match.passage
    line = passage.lines[at]
    stale = passage.staleness(at, mention)
    withdrawn = passage.is_withdrawn(at, mention)
    if not question.past:
        return {
            "stale": stale * (not question.several),
            "withdrawn": withdrawn and not question.negative,
            "retracted": mention.retracted and not question.negative,
            "former": mention.former,
            "changes": line.changes,
        }
    successors = sorted((r.strength for r in passage.rivals(at, mention, True)), reverse=True)
    forerunner = max((r.strength for r in passage.rivals(at, mention, False)), default=0.0)
    replaced_twice = successors[1] if len(successors) > 1 else 0.0
    return {
        "past_stale": max(stale, withdrawn),
        "past_former": mention.former or mention.retracted,
        "past_current": not (stale or withdrawn or mention.former or mention.retracted),
        "first_has_forerunner": forerunner * question.first,
        "previous_replaced_twice": replaced_twice * (not question.first),
    }
