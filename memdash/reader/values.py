"""The signals that belong to one mention of a value, whichever chain reaches it."""

from memdash.reader.lines import Line, Mention
from memdash.reader.match import Match
from memdash.reader.model import Signals
from memdash.reader.options import NAMES, WORDY, OptionIndex

_PLACE_WORDS = frozenset("in at to on into inside near under from".split())
_SHORT = 120  # characters; a line this short is about one thing


def value_signals(match: Match, at: int, mention: Mention, index: OptionIndex) -> Signals:
    line = match.passage.lines[at]
    of_time = _past_signals if match.question.past else _now_signals
    return (
        _kind_signals(match, line, mention, index)
        | _wording_signals(match, line, mention)
        | of_time(match, at, mention)
    )


def _kind_signals(match: Match, line: Line, mention: Mention, index: OptionIndex) -> Signals:
    question, passage, option = match.question, match.passage, mention.option
    suits, may_suit = question.want.suits, question.want.may_suit
    kind, head = option.kind, question.head
    if kind == "phrase" and line.uncased and not suits.isdisjoint(NAMES):
        kind = "person" if len(option.parts) == 2 else "name"
    if option.text in passage.speakers:
        kind = "person"
    has_head = head in option.parts
    is_suited = kind in suits or (has_head and kind != "phrase")
    return {
        "head_in_phrase": has_head and kind == "phrase",
        "head_names_others": not has_head and head in index.sorts and kind in WORDY,
        "quantity_suits": is_suited and kind not in WORDY,
        "may_suit": not is_suited and kind in may_suit,
        "unsuited": bool(suits) and not is_suited and kind not in may_suit,
        "who_person": kind == "person" and kind in suits,
        "where_place": question.asks == "where" and mention.before in _PLACE_WORDS,
    }


def _wording_signals(match: Match, line: Line, mention: Mention) -> Signals:
    question, terms = match.question, mention.option.terms
    echoes = [term for term in terms if term in match.weights and term != question.head]
    stray = (line.terms - mention.sentence - question.named) if len(line.text) > _SHORT else ()
    return {
        "echo": len(echoes) / len(terms) if echoes and not question.choices else 0,
        "other_sentence": sum([match.weights[term] for term in question.terms if term in stray]),
        "addressed": bool(terms)
        and terms <= line.addressed
        and mention.option.text in match.passage.speakers,
        "common_value": min(len(match.passage.by_option[mention.option]), 20) / 20,
        "comes_before_value": not mention.last
        and any(
            other.asserted
            and not other.implied
            and other.before != "and"  # the next of a list
            and other.option not in question.options
            and not other.option.overlaps(mention.option)
            for other in line.mentions[line.mentions.index(mention) + 1 :]
        ),
        "partial": mention.partial,
        "implied": mention.implied,
        "supposed": mention.supposed,
        "negated": mention.negated and not question.negative,
    }


def _now_signals(match: Match, at: int, mention: Mention) -> Signals:
    question, passage = match.question, match.passage
    return {
        "stale": 0 if question.several else passage.staleness(at, mention),
        "withdrawn": not question.negative and passage.is_withdrawn(at, mention),
        "retracted": mention.retracted and not question.negative,
        "former": mention.former and not question.negative,
    }


def _past_signals(match: Match, at: int, mention: Mention) -> Signals:
    question, passage = match.question, match.passage
    strengths = [rival.strength for rival in passage.successors(at, mention)]
    successors = sorted([*strengths, 0.0, 0.0], reverse=True)
    given_up = mention.former or mention.retracted
    return {
        "past_stale": max(successors[0], given_up, passage.is_withdrawn(at, mention)),
        "first_has_forerunner": question.first and passage.forerunner(at, mention),
        "previous_replaced_twice": 0 if question.first else successors[not given_up],
    }
