"""Orders an agent's lines so that each adds the most likely identifiers for its length."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from heapq import heapify, heappop, heappush
from itertools import groupby
from operator import attrgetter, itemgetter

import numpy as np

from memdash.retrieval.ranker.fields import Field, Flat, flat_line
from memdash.retrieval.ranker.identifiers import Identifiers
from memdash.retrieval.ranker.next_step import NextStep
from memdash.retrieval.ranking import descending

# What a passage that matches the message is worth, where a needed identifier is worth 1.
_WORTH_OF_A_MATCH = 0.3
_WORTH_OF_AN_ANSWER = 30.0  # the same, when the message is a question
_LIKELIEST = 40  # identifiers whose fields are offered
_LATEST_RESULTS = 12

_Offer = tuple[Flat, Sequence[int]]  # a line, and the identifiers in it
_record = attrgetter("record")


def covering(
    step: NextStep, in_view: Set[int], may_send: Callable[[Field], bool] = lambda field: True
) -> Iterator[int | Flat]:
    """Rows of passages and lines of single JSON fields, best first.

    `in_view` are the turns that the prompt holds already. A passage some of whose fields were sent
    on their own gives way to a line of the others.
    """
    index, chances = step.match.index, step.chances(in_view)
    offers = _offers(step, chances, in_view, may_send)
    begun: set[Field] = set()
    finished: set[Field] = set()
    for row in _greedy(step, chances, offers):
        if row < 0:
            line = offers[~row][0]
            begun.update(line.fields)
            finished.update(each for each in line.fields if each.forms[-1] in line.snippet.text)
            yield line
        elif begun and not begun.isdisjoint(fields := index.fields_in(row)):
            rest = [field for field in fields if field not in finished and may_send(field)]
            begun.update(rest)
            finished.update(rest)
            yield from _in_full(rest)
        else:
            yield row


def _in_full(fields: Iterable[Field]) -> Iterator[Flat]:
    """A line for each record. The field that gives its id is there already, at the line's head."""
    others = (field for field in fields if field.forms[-1] != field.record)
    for _, of_record in groupby(others, _record):
        yield flat_line([(field, field.forms[-1]) for field in of_record])


def _offers(
    step: NextStep, chances: np.ndarray, in_view: Set[int], may_send: Callable[[Field], bool]
) -> list[_Offer]:
    """Lines of the fields that hold the likeliest identifiers, from the latest results."""
    index = step.match.index
    least = max(np.sort(chances)[-_LIKELIEST:][0], 1e-9)
    rows = np.unique(step.sighted_in[chances[step.sighted] >= least])[::-1].tolist()
    turns = [index.turns[row] for row in rows if index.turns[row].role == "tool"]
    results = {turn.number: turn for turn in turns if turn.number not in in_view}
    likely = {number: chances.item(number) for number in (chances >= least).nonzero()[0].tolist()}
    return [
        offer
        for turn in list(results.values())[:_LATEST_RESULTS]
        for record, fields in groupby(filter(may_send, index.fields(turn)), _record)
        for offer in _of_one_record(record, fields, likely, step.identifiers)
    ]


def _of_one_record(
    record: str, fields: Iterable[Field], likely: Mapping[int, float], identifiers: Identifiers
) -> Iterator[_Offer]:
    """Each form of a field alone, and the best few fields together, which name the record once."""
    wanted = []
    for field in fields:
        for form in field.forms:
            held = identifiers.known_in(form)
            if form != record and (gain := sum(likely.get(each, 0.0) for each in held)):
                wanted.append((gain / len(form), field, form, held))
    own = identifiers.known_in(record)
    together: dict[Field, str] = {}
    held_together = set(own)
    for _, field, form, held in sorted(wanted, key=itemgetter(0), reverse=True):
        yield flat_line([(field, form)]), list({*own, *held})
        if field not in together:
            together[field] = form
            held_together.update(held)
            if len(together) > 1:
                yield flat_line(list(together.items())), list(held_together)


def _greedy(step: NextStep, chances: np.ndarray, offers: Sequence[_Offer]) -> Iterator[int]:
    """Rows, and offers as negative numbers: ~ their place."""
    index, by_row = step.match.index, step.identifiers.by_row
    own = (_WORTH_OF_AN_ANSWER if step.match.question.asks else _WORTH_OF_A_MATCH) * step.answers
    at_first = own + np.bincount(step.sighted_in, chances[step.sighted], len(own))
    at_first /= np.array(index.sizes)
    unsent: list[float] = chances.tolist()

    def holding(row: int) -> Sequence[int]:
        return by_row[row] if row >= 0 else offers[~row][1]

    def worth(row: int) -> float:
        gain = sum(map(unsent.__getitem__, holding(row)))
        if row < 0:
            return gain / len(offers[~row][0].snippet.text)
        return float(gain + own.item(row)) / index.sizes[row]

    # A line's worth only falls as others are sent, so it is checked again only when it leads.
    waiting = [(-worth(~place), place + 1) for place in range(len(offers))]
    heapify(waiting)
    for row, bound in _with_bounds(descending(at_first), at_first):
        while waiting and -waiting[0][0] >= bound:
            listed, flipped = heappop(waiting)
            if (now := worth(-flipped)) < -listed:
                heappush(waiting, (-now, flipped))
            elif now or flipped <= 0:
                for number in holding(-flipped):
                    unsent[number] = 0.0
                yield -flipped
        if row is not None:
            heappush(waiting, (-worth(row), -row))


def _with_bounds(rows: Iterable[int], worth: np.ndarray) -> Iterator[tuple[int | None, float]]:
    """Each row with the most that it or any later one can be worth, and then an end."""
    yield from ((row, worth.item(row)) for row in rows)
    yield None, 0.0
