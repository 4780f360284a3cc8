"""The first step of recall: how well each turn, with its surroundings, fits the question.

Each signal is a name, the rows that it applies to, and a value for each. weights.json says what
each is worth.
"""

from collections.abc import Iterator
from datetime import date

import numpy as np

from memdash.memories.graph.match import Match
from memdash.memories.graph.question import Question
from memdash.memories.graph.turn_index import TurnIndex

Signal = tuple[str, slice | np.ndarray | list[int], np.ndarray | float]

EVERY = slice(None)
_TOPIC_SPAN = 6
_TRAITS_OF_AN_ANSWER = {
    "date": ("has_date", "has_time"),
    "amount": ("has_amount", "has_date"),
    "person": ("has_person",),
    "place": ("has_place",),
    "name": ("has_name",),
    "": ("has_amount",),
}
_RECENCY = np.exp(np.arange(-15, 1, dtype=np.float32) / 4)


def seed_signals(match: Match) -> Iterator[Signal]:
    index, question, scores = match.index, match.question, match.scores
    yield "match", EVERY, scores
    yield from _neighbours("match", scores, index)
    nearby = match.bit_array.copy()
    nearby[1:] |= match.bit_array[:-1]
    nearby[2:] |= match.bit_array[:-2]
    nearby[:-1] |= match.bit_array[1:]
    coverage = match.share_array.take(nearby)
    yield "nearby_coverage", EVERY, coverage
    yield "continues_match", slice(1, None), scores[:-1] * index.trait("refers_back")[1:]
    yield "fact_match", EVERY, scores * index.trait("has_fact")
    yield "asking_match", EVERY, scores * index.trait("asks")
    if match.meaning is not None:
        yield "meaning", EVERY, match.meaning
        yield "close_meaning", EVERY, match.meaning * match.meaning
        yield from _neighbours("meaning", match.meaning, index)
    for trait in _TRAITS_OF_AN_ANSWER[question.wants]:
        yield f"{question.wants or 'what'}_{trait}", EVERY, index.trait(trait)
    recent = min(len(index), len(_RECENCY))
    yield "just_said", slice(-recent, None), _RECENCY[-recent:]
    yield from _raised_topics(match)
    if question.several:
        # The parts of a list lie far apart, each in a turn of its own.
        yield "listed_match", EVERY, scores
        yield "listed_nearby", EVERY, coverage
        yield "listed_name", EVERY, index.trait("has_name")
    yield from _sitting(match)
    yield from _speaker(match)
    yield from _dates(question, index)


def _raised_topics(match: Match) -> Iterator[Signal]:
    """A topic is explained where it is raised; the turns after that only comment on it."""
    for bit, rows in match.rows_by_bit:
        yield "raises_topic", rows[1:][rows[1:] - rows[:-1] > _TOPIC_SPAN], match.share[bit]


def _neighbours(name: str, scores: np.ndarray, index: TurnIndex) -> Iterator[Signal]:
    yield f"after_{name}", slice(1, None), scores[:-1]
    yield f"before_{name}", slice(-1), scores[1:]
    yield f"two_after_{name}", slice(2, None), scores[:-2]
    yield f"two_before_{name}", slice(-2), scores[2:]
    yield f"answers_{name}", slice(1, None), scores[:-1] * index.trait("ends_asking")[:-1]


def _sitting(match: Match) -> Iterator[Signal]:
    sittings = match.index.sittings.values
    if not sittings[-1]:
        return
    bits = np.zeros(sittings[-1] + 1, np.uint8)
    for bit, rows in match.rows_by_bit:
        bits[sittings[rows]] |= bit
    yield "sitting_coverage", EVERY, match.share_array.take(bits).take(sittings)
    starts = match.index.sitting_starts.values
    yield "sitting_match", EVERY, np.maximum.reduceat(match.scores, starts).take(sittings)
    if match.meaning is not None:
        yield "sitting_meaning", EVERY, np.maximum.reduceat(match.meaning, starts).take(sittings)
    # People catch up on their news at the start of a sitting, and news is what gets asked about.
    if match.question.wants == "date" or match.question.several:
        yield "news", EVERY, match.index.trait("opens_sitting")


def _speaker(match: Match) -> Iterator[Signal]:
    index, named = match.index, match.speakers
    for position, speaker in enumerate(named):
        rows = index.rows_by_speaker[speaker].values
        yield "own_account", rows, index.trait("first_person")[rows]
        if not position:
            yield "only_named_speaker" if len(named) == 1 else "first_named_speaker", rows, 1.0
    for term in match.speaker_terms:
        if index.words.frequency(term):
            rows, values = index.words.matches(term)
            yield "mentions_speaker", rows, np.minimum(values, 3) * index.trait("has_fact")[rows]


def _dates(question: Question, index: TurnIndex) -> Iterator[Signal]:
    months = index.months.values
    if not (question.month or question.year) or not months.any():
        return
    if not question.month:
        yield "same_year", EVERY, months // 12 == question.year
        return
    wanted = (question.year or 0) * 12 + question.month - 1
    elapsed = months - wanted if question.year else (months - wanted) % 12
    yield "same_month", EVERY, (elapsed == 0) & (months > 0)
    if question.day:
        year = question.year or int(months.max()) // 12
        day = date(max(year, 1), question.month, 1).toordinal() + question.day - 1
        days = index.days.values - day
        yield "same_day", EVERY, days == 0
        yield "days_after", EVERY, (days >= -1) * np.exp(-np.abs(days) / 7)
