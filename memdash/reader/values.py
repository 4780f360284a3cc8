"""The signals that belong to one mention of a value, whichever chain reaches it."""

from memdash.reader.conflicts import are_siblings
from memdash.reader.lines import Line, Mention
from memdash.reader.match import Match
from memdash.reader.model import Signals
from memdash.reader.options import NAMES, WORDY, OptionIndex

_PLACE_WORDS = frozenset("in at to on into inside near under from".split())
_SHORT = 120  # characters; a line this short is about one thing
_LINES_CHECKED = 6


def value_signals(
    match: Match, at: int, mention: Mention, index: OptionIndex, onward: float | None
) -> Signals:
    """`onward` is how much more of the question is explained by going on through the value."""
    line = match.passage.lines[at]
    signals = _kind_signals(match, line, mention, index)
    signals |= _wording_signals(match, line, mention)
    signals |= (
        _past_signals(match, at, mention)
        if match.question.past
        else _now_signals(match, at, mention)
    )
    if onward is not None:
        signals["leads_on"] = 1
        signals["leads_on_to_more"] = onward
    return signals


def _kind_signals(match: Match, line: Line, mention: Mention, index: OptionIndex) -> Signals:
    question, passage, option = match.question, match.passage, mention.option
    suits, may_suit = question.want.suits, question.want.may_suit
    kind, head = option.kind, question.head
    signals: Signals = {"phrase": kind == "phrase" and not line.uncased}
    if kind == "phrase" and line.uncased and not suits.isdisjoint(NAMES):
        kind = "person" if len(option.parts) == 2 else "name"
    elif mention.recased and not line.uncased and kind in ("person", "name"):
        kind = "phrase"
    if option.text in passage.speakers:
        kind = "person"
    if head in option.parts:
        signals["head_in_phrase" if kind == "phrase" else "head_in_value"] = 1
    elif head:
        others = (passage.lines[at] for at in passage.by_option[option][:_LINES_CHECKED])
        beside = (m.beside for other in others for m in other.mentions if m.option is option)
        signals["head_beside"] = any(head in terms for terms in beside)
        signals["head_names_others"] = head in index.sorts and kind in WORDY
    if kind in suits or (head in option.parts and kind != "phrase"):
        signals["suits" if kind in WORDY else "quantity_suits"] = 1
    elif suits:
        signals["may_suit" if kind in may_suit else "unsuited"] = 1
    elif kind in ("date", "time"):
        signals["unasked_time"] = 1
    elif kind not in WORDY:
        signals["which_quantity" if question.asks == "which" else "unasked_quantity"] = 1
    if question.want.person:
        signals["who_person"] = kind == "person"
    elif head and not suits:
        signals["person_for_thing"] = kind == "person"
    elif question.asks == "where":
        signals["where_place"] = mention.before in _PLACE_WORDS
    if not (question.past or question.choices):
        signals["sibling_of_named"] = any(are_siblings(option, one) for one in question.options)
    return signals


def _wording_signals(match: Match, line: Line, mention: Mention) -> Signals:
    question, terms = match.question, mention.option.terms
    echoes = [term for term in terms if term in match.weights and term != question.head]
    stray = (line.terms - mention.sentence - question.named) if len(line.text) > _SHORT else ()
    denied = mention.negated or mention.retracted
    return {
        "echo": len(echoes) / len(terms) if echoes and not question.choices else 0,
        "other_sentence": sum([match.weights[term] for term in question.terms if term in stray]),
        "addressed": bool(terms)
        and terms <= line.addressed
        and mention.option.text in match.passage.speakers,
        "common_value": min(len(match.passage.by_option[mention.option]), 20) / 20,
        "leads": mention.leads,
        "comes_before_value": not mention.last
        and any(
            other.asserted
            and not other.implied
            and other.option not in question.options
            and not other.option.overlaps(mention.option)
            for other in line.mentions[line.mentions.index(mention) + 1 :]
        ),
        "same_preposition": mention.before == question.preposition != "",
        "partial": mention.partial,
        "implied": mention.implied,
        "recased": mention.recased and not line.uncased,
        "supposed": mention.supposed,
        "negated": mention.negated and not question.negative,
        "negation_matches": denied and question.negative,
        "crowded": min(len(line.named - question.options), 4) / 4,
    }


def _now_signals(match: Match, at: int, mention: Mention) -> Signals:
    question, passage = match.question, match.passage
    return {
        "stale": 0 if question.several else passage.staleness(at, mention),
        "withdrawn": not question.negative and passage.is_withdrawn(at, mention),
        "retracted": mention.retracted and not question.negative,
        "former": mention.former and not question.negative,
        "changes": passage.lines[at].changes,
    }


def _past_signals(match: Match, at: int, mention: Mention) -> Signals:
    question, passage = match.question, match.passage
    rivals = passage.rivals(at, mention, True)
    successors = sorted((rival.strength for rival in rivals), reverse=True)
    successors += [0.0, 0.0]
    forerunner = max((r.strength for r in passage.rivals(at, mention, False)), default=0.0)
    given_up = mention.former or mention.retracted
    later_lines = (passage.lines[other] for other in passage.neighbours(at) if other > at)
    return {
        "past_stale": max(successors[0], given_up, passage.is_withdrawn(at, mention)),
        "past_followed": any(
            one is not mention.option and one.kind == mention.option.kind
            for line in later_lines
            for one in line.named
        ),
        "past_question": 1,
        "like_successor": any(one.pattern == mention.option.pattern for one in question.successors),
        "replaced_by_other": given_up
        and bool(question.successors)
        and question.successors.isdisjoint(passage.lines[at].named),
        "replaced_by_named": any(r.mention.option in question.successors for r in rivals),
        "first_has_forerunner": forerunner * question.first,
        "previous_replaced_twice": 0 if question.first else successors[not given_up],
    }
