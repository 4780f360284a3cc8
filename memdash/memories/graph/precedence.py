"""Which of two facts at odds holds now: by when each holds, and by who said it."""

import heapq
import re
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import count, islice

from memdash.core import Turn
from memdash.extract.retractions import rejects, takes_back
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.rivals import Rivals
from memdash.memories.graph.standing import Standing

_UNDOING = re.compile(r"no longer|cancel|remov|dropp|withdr", re.IGNORECASE)


class Precedence:
    def __init__(self, standing: Standing, rivals: Rivals) -> None:
        self._standing, self._rivals = standing, rivals
        self._timelines: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        self._waiting: dict[Edge, list[Edge]] = {}  # future facts, and those that they will close
        self._agenda: list[tuple[date, int, Edge]] = []  # a heap
        self._arrivals = count()

    def settle(self, edge: Edge, rivals: Sequence[Edge], is_change: bool) -> None:
        """Makes the fact current and closes its rivals, unless one of them goes before it."""
        if edge.negated and (rejects(edge.sentence) or takes_back(edge.sentence)):
            self._undo(edge, rivals)
        elif edge.tense == "future":
            self._schedule(edge, rivals)
        elif above := [old for old in rivals if _goes_before(old, edge, is_change)]:
            self._standing.close(edge, self._first_after(edge, above[0]))
        else:
            for old in rivals:
                if old in self._waiting and not edge.negated:
                    self._standing.discard(old)  # its day is still to come
                    self._waiting[old].append(edge)
                elif not old.closed_by:
                    self._standing.close(old, edge)
            self._standing.add(edge)
        if edge.at and edge.is_listed and not edge.negated:
            insort(self._timelines[edge.holder, edge.relation.key], edge, key=_place_in_time)

    def advance(self, turn: Turn) -> None:
        """Lets each future fact whose day has come take over."""
        while self._agenda and turn.at and self._agenda[0][0] <= turn.at.date():
            day, _, edge = heapq.heappop(self._agenda)
            foreseen = self._waiting.pop(edge, None)
            if foreseen is None or edge.closed_by:
                continue
            self._standing.discard(edge)
            edge.at, edge.tense = datetime.combine(day, time.min, turn.at.tzinfo), "present"
            rivals = dict.fromkeys(
                (*(old.successor for old in foreseen), *self._rivals.contradicted(edge))
            )
            for old in rivals:
                differs = (old.value, old.negated) != (edge.value, edge.negated)
                if differs and old in self._standing and old not in self._waiting:
                    self._standing.close(old, edge, turn.number)
            self._standing.add(edge)

    def remove(self, edge: Edge) -> None:
        self._waiting.pop(edge, None)
        timeline = self._timelines.get((edge.holder, edge.relation.key), [])
        if edge in timeline:
            timeline.remove(edge)

    def _schedule(self, edge: Edge, rivals: Sequence[Edge]) -> None:
        present = [old for old in rivals if old not in self._waiting]
        for old in rivals:
            if old in self._waiting and old.holds_from == edge.holds_from:
                self._standing.close(old, edge)  # a change of plan
        self._waiting[edge] = present
        if edge.holds_from:
            heapq.heappush(self._agenda, (edge.holds_from, next(self._arrivals), edge))
        if not present:
            self._standing.add(edge)

    def _undo(self, denial: Edge, rivals: Sequence[Edge]) -> None:
        """Closes the claims that a denial calls untrue, and reopens the facts that they closed."""
        ends = {denial.subject, denial.object}
        candidates = (*self._standing.said_of(denial.object), *islice(reversed(self._waiting), 8))
        claims = [each for each in candidates if {each.subject, each.object} == ends]
        if not (rivals or claims):  # a change that was reworded as the fact that it changed
            claims = [e for e in candidates if e.closed and e.object == denial.object][:1]
        for claim in dict.fromkeys((*rivals, *claims)):
            if claim.negated or claim.closed_by:
                continue
            self._standing.close(claim, denial)
            for displaced in list(claim.closed):
                if displaced.turn < claim.turn and displaced.tense != "past":
                    self._standing.reopen(displaced)
        self._standing.add(denial)

    def _first_after(self, edge: Edge, later: Edge) -> Edge:
        """The value that directly followed a backfilled one, which may itself be superseded."""
        timeline = self._timelines.get((edge.holder, edge.relation.key), [])
        place = bisect_right(timeline, _place_in_time(edge), key=_place_in_time) if edge.at else 0
        following = timeline[place : place + 8] if edge.at and edge.predates(later) else ()
        others = (old for old in following if old.value != edge.value)
        return next((old for old in others if old.closed_by or old is later), later)


def _goes_before(old: Edge, new: Edge, is_change: bool) -> bool:
    if old.tense == "future":
        return False
    if new.tense == "past" and old.tense != "past":
        # "We moved in May" is news if the old place was last heard of in March.
        return not (is_change and old.at and new.holds_from and old.at.date() < new.holds_from)
    if new.role == "assistant" and old.role == "user":
        # An agent may report what it has changed, but not overrule its user.
        return not (is_change or (new.negated and _UNDOING.search(new.sentence)))
    return new.predates(old) and not (old.tense == "past" and new.tense != "past")


def _place_in_time(edge: Edge) -> tuple[datetime, int]:
    return edge.at or datetime.min, edge.turn
