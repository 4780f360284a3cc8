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
from memdash.retrieval.ranker.match import REACH, Match
from memdash.retrieval.ranker.traits import TRAITS

Wide = tuple[str, slice | np.ndarray, np.ndarray | float]
Narrow = tuple[str, list[int], list[float]]  # for a few rows, plain Python is quicker than NumPy
Signal = Wide | Narrow
Cells = Sequence[float]  # a score for each row
Seeds = Sequence[tuple[int, float]]  # the best rows, each with its share of the belief

EVERY = slice(None)
PRESENT = 1.0  # the value of a signal that either applies to a row or does not

_ANSWER_TRAITS = ("has_date", "has_relative_time", "has_amount", "has_name", "has_place")
CROSSES = {
    "prior": TRAITS,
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
    yield from _in_context("match", match.padded, index)
    if match.meaning is not None:
        yield from _in_context("meaning", np.pad(match.meaning, REACH), index)
    yield from _coverage(match)
    if not question.about_past:  # a later statement may have overtaken an earlier one
        yield "late", EVERY, index.places.values * (1 / len(index))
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


def _in_context(name: str, padded: np.ndarray, index: PassageIndex) -> Iterator[Signal]:
    """A score, and what it says of the rows nearby, of the rest of the turn and of the session."""
    scores = padded[REACH:-REACH]
    yield name, EVERY, scores
    yield f"after_{name}", EVERY, padded[1:-3]
    yield f"before_{name}", EVERY, padded[3:-1]
    yield f"two_after_{name}", EVERY, padded[:-4]
    yield f"two_before_{name}", EVERY, padded[4:]
    if len(index.turn_starts) < len(index):
        starts, sizes = _runs(index.turn_starts, len(index))
        best = np.maximum.reduceat(scores, starts)
        yield f"{name}_in_turn", EVERY, best.repeat(sizes) - scores
        # A long reply says at length what its prompt was about.
        reply = np.where(sizes > 1, np.add.reduceat(scores, starts) / sizes, 0)
        yield f"{name}_throughout_reply", slice(starts[-1]), reply[1:].repeat(sizes[:-1])
        reply = np.where(sizes > 1, best, 0)
        yield f"{name}_in_reply", slice(starts[-1]), reply[1:].repeat(sizes[:-1])
        prompt = best[:-1] * (sizes[1:] > 1)
        yield f"{name}_in_prompt", slice(sizes[0], None), prompt.repeat(sizes[1:])
    if len(index.session_starts) > 1:
        starts, sizes = _runs(index.session_starts, len(index))
        yield f"{name}_in_session", EVERY, np.maximum.reduceat(scores, starts).repeat(sizes)


def _coverage(match: Match) -> Iterator[Signal]:
    """How much of the question a row has, with its neighbours and with its session."""
    index, bits, padded = match.index, match.bit_array, match.padded_bits
    nearby = bits | padded[:-4]
    nearby |= padded[1:-3]
    nearby |= padded[3:-1]
    yield "nearby_coverage", EVERY, match.shares.take(nearby, mode="wrap")  # no check of bounds
    # A row with nearly every word of the question is wanted whoever wrote it, and however long.
    rows = (match.scores > _STRONG_MATCH).nonzero()[0]
    covered = match.shares.take(bits[rows]) * match.scores[rows]
    yield "full_match", rows, covered * covered * match.tracked_share**2
    if len(index.session_starts) > 1:
        starts, sizes = _runs(index.session_starts, len(index))
        covered = match.shares.take(np.bitwise_or.reduceat(bits, starts))
        yield "session_coverage", EVERY, covered.repeat(sizes)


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
        yield "soon_after_period", EVERY, (days > last) * np.exp(-np.abs(days - last) / 7)
        yield "just_before_period", EVERY, (days < first) * np.exp(-np.abs(days - first) / 7)


def _runs(starts: Sequence[int], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The first row and the number of rows of each turn, or of each session."""
    first = np.array(starts)
    return first, np.concatenate((first[1:], (rows,))) - first
