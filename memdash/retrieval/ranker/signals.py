"""How well each passage, with its surroundings, fits a question.

A signal has a name, the rows that it applies to (each once) and a value for each. weights.json
says what it is worth, and CROSSES by which traits of a row that worth may vary.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

import numpy as np

from memdash.english.periods import periods
from memdash.retrieval.ranker.everyday import EVERYDAY_TERMS
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.match import Match
from memdash.retrieval.ranker.traits import Traits

Wide = tuple[str, slice | np.ndarray, np.ndarray | float]
Narrow = tuple[str, list[int], list[float]]  # for a few rows
Signal = Wide | Narrow
Cells = Sequence[float]  # a score for each row
Seeds = Sequence[tuple[int, float]]  # the best rows, each with its share of the belief

EVERY = slice(None)
PRESENT = 1.0  # the value of a signal that either applies to a row or does not

_ANSWER_TRAITS = ("has_date", "has_relative_time", "has_amount", "has_name", "has_place")
CROSSES = {
    "prior": Traits._fields,
    "match": (
        *("asks", "hedges", "length", "by_user", "turn_size", "announces_change", "has_name"),
        *("first_person", "second_person", "tells_event", "novelty", "new_topic"),
        "follows_question",
    ),
    "after_match": (
        *("follows_question", "refers_back", "same_speaker", "length"),
        *("asks", "first_person", "new_topic"),
    ),
    "before_match": ("asks", "by_user", "length", "new_topic", "first_person", "tells_event"),
    "two_after_match": ("refers_back", "length", "follows_question", "new_topic"),
    "match_in_session": ("asks", "tells_event", "length", "first_person"),
    "in_period": ("tells_event", "has_relative_time", "length"),
    "two_before_match": ("length",),
    "full_match": ("turn_size", "by_assistant"),
    "nearby_coverage": ("length", "asks"),
    "named_speaker": (
        *("first_person", "second_person", "tells_event", "length", "asks", "hedges"),
        *("has_name", "has_relative_time", "has_amount", "has_date", "novelty"),
        *("new_topic", "follows_question", "has_place", "denies"),
    ),
    "mentions_speaker": ("first_person", "second_person", "length"),
    "about_asker": ("by_user", "first_person", "states_rule"),
    "about_listener": ("by_assistant", "turn_size"),
    "about_past": ("tells_event", "announces_change"),
    "wants_several": ("has_name", "tells_event"),
    "shared_rare_term": ("asks", "hedges", "has_name", "length"),
    **{f"wants_{kind}": _ANSWER_TRAITS for kind in ("date", "amount", "person", "place", "name")},
    "wants_thing": _ANSWER_TRAITS,
}

_STRONG_MATCH = 0.6  # of the best
_RECENCY = np.exp(np.arange(-15, 1, dtype=np.float32) / 4)
_BRIDGE_TERMS = 6
_BRIDGING_SEEDS = 4
_COMMONEST_BRIDGE = 24  # rows


def first_signals(match: Match) -> Iterator[Signal]:
    """The signals that need only the question and the index."""
    index, question = match.index, match.question
    yield "prior", EVERY, PRESENT
    yield f"wants_{question.wants}", EVERY, PRESENT
    for name, applies in (
        ("wants_several", question.several),
        ("about_past", question.about_past),
        ("about_asker", question.about_asker),
        ("about_listener", question.about_listener),
    ):
        if applies:
            yield name, EVERY, PRESENT
    yield from _in_context("match", match.scores, index)
    if index.vectors:
        yield from _in_context("meaning", index.vectors.scores(question.text), index)
    yield from _coverage(match)
    if not question.about_past:  # a later statement may have overtaken an earlier one
        yield "late", EVERY, np.arange(len(index)) / len(index)
    recent = min(len(index), len(_RECENCY))
    yield "just_said", slice(-recent, None), _RECENCY[-recent:]
    if match.speakers:
        yield from _speakers(match)
    if question.may_name_a_day and index.last_day:
        yield from _dates(question.text, index)


def second_signals(match: Match, seeds: Seeds) -> Iterator[Signal]:
    """Rare words that the best rows share with others lead on to those, in any language."""
    index, asked = match.index, match.question.terms
    rows_of = index.words.rows
    ceiling = min(max(8, len(index) // 25), _COMMONEST_BRIDGE)
    linked: dict[int, float] = {}
    for seed, belief in seeds[:_BRIDGING_SEEDS]:
        rare = [
            rows
            for term in dict.fromkeys(index.terms[seed])
            if 1 < len(rows := rows_of[term]) <= ceiling
            and term not in asked
            and term not in EVERYDAY_TERMS
        ]
        for rows in sorted(rare, key=len)[:_BRIDGE_TERMS]:
            share = belief / len(rows)
            for row in rows:
                if row != seed:
                    linked[row] = linked.get(row, 0.0) + share
    if linked:
        strong = {row: math.sqrt(share) for row, share in linked.items()}
        later = [row for row in strong if row > seeds[0][0]]
        matched = [strength * match.scores.item(row) for row, strength in strong.items()]
        yield "shared_rare_term", list(strong), list(strong.values())
        yield "shared_rare_term_and_match", list(strong), matched
        yield "shared_rare_term_later", later, [strong[row] for row in later]


def _in_context(name: str, scores: np.ndarray, index: PassageIndex) -> Iterator[Signal]:
    """A score, and what it says of the rows nearby, of the rest of the turn and of the session."""
    yield name, EVERY, scores
    yield f"after_{name}", slice(1, None), scores[:-1]
    yield f"before_{name}", slice(-1), scores[1:]
    yield f"two_after_{name}", slice(2, None), scores[:-2]
    yield f"two_before_{name}", slice(-2), scores[2:]
    if len(index.turn_starts) < len(index):
        yield f"{name}_in_turn", EVERY, _over(np.maximum, scores, index.turn_starts) - scores
    if len(index.session_starts) > 1:
        yield f"{name}_in_session", EVERY, _over(np.maximum, scores, index.session_starts)


def _coverage(match: Match) -> Iterator[Signal]:
    """How much of the question a row has, with its neighbours and with its session."""
    index, bits = match.index, match.bit_array
    nearby = bits.copy()
    nearby[2:] |= bits[:-2]
    nearby[1:] |= bits[:-1]
    nearby[:-1] |= bits[1:]
    yield "nearby_coverage", EVERY, match.shares.take(nearby)
    # A row with nearly every word of the question is wanted whoever wrote it, and however long.
    rows = (match.scores > _STRONG_MATCH).nonzero()[0]
    covered = match.shares.take(bits[rows]) * match.scores[rows]
    yield "full_match", rows, covered * covered * match.tracked_share**2
    if len(index.session_starts) > 1:
        in_session = _over(np.bitwise_or, bits, index.session_starts)
        yield "session_coverage", EVERY, match.shares.take(in_session)


def _speakers(match: Match) -> Iterator[Signal]:
    index = match.index
    for place, speaker in enumerate(match.speakers):
        rows = np.array(index.rows_by_speaker[speaker])
        yield "named_speaker", rows, PRESENT
        if not place:
            yield "first_named_speaker", rows, PRESENT
    for term in match.speaker_terms:
        if term in index.words.rows:
            yield "mentions_speaker", np.array(index.words.rows[term]), index.words.idf(term) / 3


def _dates(text: str, index: PassageIndex) -> Iterator[Signal]:
    """A memory is not told the day of a question, so "today" is the last day that it has seen."""
    days = np.array(index.days)
    for period in islice(periods(text, date.fromordinal(index.last_day)), 2):
        first, last = period.first.toordinal(), period.last.toordinal()
        within = (days >= first) & (days <= last + 1)
        # The less of the conversation a period holds, the more it tells.
        yield "in_period", within.nonzero()[0], -np.log((within.sum() + 1) / len(days)) / 3
        if period.counted_to and first < last:
            # "Two weeks ago" may be any day of that week, but is likeliest 14 days back.
            day = period.counted_to.toordinal()
            yield "in_period", ((days == day) | (days == day + 1)).nonzero()[0], PRESENT


def _over(combine: np.ufunc, values: np.ndarray, starts: Sequence[int]) -> np.ndarray:
    """For each row, the values of its whole turn or session combined, given where each starts."""
    return combine.reduceat(values, starts).repeat(np.diff(starts, append=len(values)))
