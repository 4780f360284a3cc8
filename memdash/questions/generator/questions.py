"""Questions about the world as it stands, labelled from its state."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import TypeVar

from memdash.conversation.model import Query
from memdash.conversation.parse import DISTANT_TURNS
from memdash.questions.generator.world import Slot, Value, World

_SAMPLE = 30

_Item = TypeVar("_Item")
_Maker = Callable[[int], Iterator[tuple[object, Query]]]  # each question with what it is about


class Examiner:
    def __init__(self, world: World, hops: int, random: Random) -> None:
        self._world = world
        self._random = random
        self._asked: set[object] = set()
        theme = world.theme
        # Each sort of question with its share. Those that are hardest to come by go first.
        self._makers: list[tuple[_Maker, int]] = [
            (self._history, 1),
            (self._set, 1),
            (self._lesson, 1),
            (self._direct, 2),
            (self._update, 2),
            *((partial(self._join, size), 3) for size in range(2, hops + 1)),
            (self._distant, 3),
            (self._unanswerable, 1),
        ]
        self._plain = (*theme.chain, *theme.details, theme.reason)
        self._counts: Counter[int] = Counter()

    def ask(self, number: int) -> Query | None:
        """A new question of the sort that is furthest behind its share, if there is one."""
        order = range(len(self._makers))
        for index in sorted(order, key=lambda at: self._counts[at] / self._makers[at][1]):
            for topic, query in self._makers[index][0](number):
                if (index, topic) not in self._asked:
                    self._asked.add((index, topic))
                    self._counts[index] += 1
                    return query
        return None

    def _direct(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.slots[-DISTANT_TURNS:]):
            if self._is_plain(slot) and number - slot.current[0].turn <= DISTANT_TURNS:
                yield slot, self._about(number, "direct", slot)

    def _distant(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.slots):
            if self._is_plain(slot) and number - slot.current[0].turn > DISTANT_TURNS:
                yield slot, self._about(number, "distant", slot)

    def _lesson(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.by_relation[self._world.theme.lesson]):
            yield slot, self._about(number, "lesson", slot)

    def _update(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.changed):
            yield slot.current[0], self._about(number, "update", slot)

    def _history(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.changed):
            *older, previous = slot.stale
            text = self._phrase(slot.relation.asks_before, slot.subject)
            query = _query(number, text, "history", [previous, *slot.current], older)
            yield previous, replace(query, ground_truth=previous.text)

    def _set(self, number: int) -> Iterator[tuple[object, Query]]:
        for slot in self._sample(self._world.by_relation[self._world.theme.group]):
            if len(slot.current) > 1:
                members = tuple(value.text for value in slot.current)
                yield members, replace(self._about(number, "set", slot), ground_truth=members)

    def _join(self, hops: int, number: int) -> Iterator[tuple[object, Query]]:
        chain = self._world.theme.chain
        first = self._random.randrange(len(chain) - hops + 1)
        for start in self._sample(self._world.by_relation[chain[first]]):
            path, subject = [start], start.subject
            for relation in chain[first + 1 : first + hops]:
                if not (onward := self._world.slot(relation, path[-1].current[0].text)):
                    break
                subject = path[-1].relation.describes.format(s=subject)
                path.append(onward)
            else:
                required = [slot.current[0] for slot in path]
                stale = [value for slot in path for value in slot.stale]
                text = self._phrase(path[-1].relation.asks, subject)
                yield tuple(required), _query(number, text, "join", required, stale)

    def _unanswerable(self, number: int) -> Iterator[tuple[object, Query]]:
        relation = self._random.choice(self._world.theme.details)
        for subject in self._sample(self._world.named[relation.subject]):
            if not self._world.slot(relation, subject):
                text = self._phrase(relation.asks, subject)
                query = Query(number, "", text, "unanswerable", unanswerable=True)
                yield (relation, subject), query

    def _is_plain(self, slot: Slot) -> bool:
        return slot.relation in self._plain and not slot.stale

    def _about(self, number: int, query_type: str, slot: Slot) -> Query:
        text = self._phrase(slot.relation.asks, slot.subject)
        return _query(number, text, query_type, slot.current, slot.stale)

    def _phrase(self, phrases: tuple[str, ...], subject: str) -> str:
        return self._random.choice(phrases).format(s=subject)

    def _sample(self, items: Sequence[_Item]) -> list[_Item]:
        return self._random.sample(items, min(len(items), _SAMPLE))


def _query(
    number: int, text: str, query_type: str, required: Sequence[Value], stale: Sequence[Value]
) -> Query:
    return Query(
        number,
        "",
        text,
        query_type,
        required_fact_ids=tuple(value.fact_id for value in required),
        stale_fact_ids=tuple(value.fact_id for value in stale),
        ground_truth=required[-1].text,
    )
