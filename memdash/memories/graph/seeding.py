"""The first step of recall: how well each turn, with its surroundings, fits the question.

Each signal is a name, the rows that it applies to, and a value for each. weights.json says what
each is worth.
"""

from collections.abc import Iterator
from datetime import date

import numpy as np

from memdash.memories.graph.question import Question
from memdash.memories.graph.turn_index import TurnIndex
from memdash.retrieval.dense import standing_out
from memdash.retrieval.ranking import scaled

Signal = tuple[str, slice | np.ndarray | list[int], np.ndarray | float]

EVERY = slice(None)
_TRACKED_TERMS = 8  # one bit each in a byte
_BITS = ((np.arange(256)[:, None] >> np.arange(_TRACKED_TERMS)) & 1).astype(np.float32)
_TOPIC_SPAN = 6
_KINDRED_WEIGHT = 0.6
_TRAIT_FOR = {"date": "has_time", "amount": "has_amount", "person": "has_name", "name": "has_name"}


class Match:
    """The question's terms found in the turns."""

    def __init__(self, question: Question, index: TurnIndex) -> None:
        self.question, self.index = question, index
        self.speaker_terms = [term for term in question.terms if term in index.speakers_by_term]
        topical = [term for term in question.terms if term not in self.speaker_terms]
        forms = {term: self._forms(term) for term in topical or question.terms}
        self.unknown = [term for term, known in forms.items() if not known]
        rarity = {t: min(map(index.words.idf, known)) for t, known in forms.items() if known}
        self.tracked = sorted(rarity, key=lambda term: -rarity[term])[:_TRACKED_TERMS]
        scores = np.zeros(len(index), np.float32)
        self.bits = np.zeros(len(index), np.uint8)  # which tracked terms each turn has
        self.rows_by_term: list[tuple[int, np.ndarray]] = []
        for term in rarity:
            for form in forms[term]:
                rows, values = index.words.matches(form)
                if form != term:
                    values = values * (_KINDRED_WEIGHT * rarity[term] / index.words.idf(form))
                scores[rows] += values
                if term in self.tracked:
                    bit = 1 << self.tracked.index(term)
                    self.bits[rows] |= bit
                    self.rows_by_term.append((bit, rows))
        self.scores = scaled(scores)
        weights = np.zeros(_TRACKED_TERMS, np.float32)
        weights[: len(self.tracked)] = [rarity[term] for term in self.tracked]
        self.share = _BITS @ weights / (weights.sum() or 1)  # of the question, by `bits`
        self.meaning = standing_out(index.vectors.scores(question.text)) if index.vectors else None

    def _forms(self, term: str) -> list[str]:
        exact = [term] if self.index.words.frequency(term) else []
        return exact + self.index.kindred(term)


def seed_signals(match: Match) -> Iterator[Signal]:
    index, question, scores = match.index, match.question, match.scores
    yield "match", EVERY, scores
    yield "any_match", EVERY, np.sqrt(scores)
    yield "coverage", EVERY, match.share.take(match.bits)
    yield from _neighbours("match", scores, index)
    nearby = match.bits.copy()
    nearby[1:] |= match.bits[:-1]
    nearby[2:] |= match.bits[:-2]
    nearby[:-1] |= match.bits[1:]
    yield "nearby_coverage", EVERY, match.share.take(nearby)
    yield "continues_match", slice(1, None), scores[:-1] * index.trait("refers_back")[1:]
    yield "continued_by_match", slice(-1), scores[1:] * index.trait("refers_back")[1:]
    yield "fact_match", EVERY, scores * index.trait("has_specific_fact")
    yield "asking_match", EVERY, scores * index.trait("asks")
    if match.meaning is not None:
        yield "meaning", EVERY, match.meaning
        yield "close_meaning", EVERY, match.meaning * match.meaning
        yield from _neighbours("meaning", match.meaning, index)
    if question.wants:
        yield f"wanted_{question.wants}", EVERY, index.trait(_TRAIT_FOR[question.wants])
    yield from _first_mentions(match)
    if question.several:
        # The parts of a list lie far apart, each in a turn that tells of something done.
        yield "listed_match", EVERY, scores
        yield "listed_nearby", EVERY, match.share.take(nearby)
        yield "listed_event", EVERY, index.trait("tells_event")
        yield "listed_name", EVERY, index.trait("has_name")
        yield "listed_novelty", EVERY, index.trait("novelty")
    elif question.wants == "date":
        yield "dated_event", EVERY, index.trait("tells_event")
    yield from _sitting(match)
    yield from _speaker(match)
    yield from _dates(question, index)


def _first_mentions(match: Match) -> Iterator[Signal]:
    """A topic is explained where it is raised; the turns after that only comment on it."""
    for bit, rows in match.rows_by_term:
        share = float(match.share[bit])
        yield "first_mention", rows[:1], share
        raised = rows[1:][rows[1:] - rows[:-1] > _TOPIC_SPAN]
        yield "raises_topic", raised, share
        yield "latest_mention", rows[-1:], share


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
    for bit, rows in match.rows_by_term:
        bits[sittings[rows]] |= bit
    yield "sitting_coverage", EVERY, match.share.take(bits).take(sittings)
    starts = np.searchsorted(sittings, np.arange(len(bits)))
    yield "sitting_match", EVERY, np.maximum.reduceat(match.scores, starts).take(sittings)
    if match.meaning is not None:
        yield "sitting_meaning", EVERY, np.maximum.reduceat(match.meaning, starts).take(sittings)
    # People catch up on their news at the start of a sitting, and news is what gets asked about.
    if match.question.wants == "date" or match.question.several:
        yield "news", EVERY, match.index.trait("opens_sitting")


def _speaker(match: Match) -> Iterator[Signal]:
    index = match.index
    named = dict.fromkeys(s for term in match.speaker_terms for s in index.speakers_by_term[term])
    for position, speaker in enumerate(named):
        rows = index.rows_by_speaker[speaker].values
        yield "only_named_speaker" if len(named) == 1 else "named_speaker", rows, 1.0
        yield "own_account", rows, index.trait("first_person")[rows]
        if not position and len(named) > 1:
            yield "first_named_speaker", rows, 1.0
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
    yield "month_after", EVERY, elapsed == 1
    if question.day:
        year = question.year or int(months.max()) // 12
        day = date(max(year, 1), question.month, 1).toordinal() + question.day - 1
        days = index.days.values - day
        yield "same_day", EVERY, days == 0
        yield "days_after", EVERY, (days >= -1) * np.exp(-np.abs(days) / 7)
