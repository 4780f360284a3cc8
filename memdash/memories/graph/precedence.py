"""Which of two facts at odds holds now: by when each holds, and by who said it."""

import re
from collections.abc import Sequence
from itertools import islice

from memdash.core import Turn
from memdash.extract.retractions import rejects, takes_back
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.rivals import Rivals
from memdash.memories.graph.standing import Standing

_UNDOING = re.compile(r"no longer|cancel|remov|dropp|withdr", re.IGNORECASE)
_LOOK_BACK = 64  # plans, or values of one relation; bounds the work for each turn


class Precedence:
    def __init__(self, standing: Standing, rivals: Rivals) -> None:
        self._standing, self._rivals = standing, rivals
        self._plans: dict[Edge, list[Edge]] = {}  # future facts, and those that they will close

    def settle(self, edge: Edge, rivals: Sequence[Edge], is_change: bool) -> None:
        """Makes the fact current and closes its rivals, unless one of them goes before it."""
        if edge.negated and (rejects(edge.sentence) or takes_back(edge.sentence)):
            self._undo(edge, rivals)
        elif edge.tense == "future":
            self._plans[edge] = list(rivals)
        elif above := [old for old in rivals if _goes_before(old, edge, is_change)]:
            self._standing.close(edge, _first_after(edge, above[0]))
        else:
            self._replace(rivals, edge)

    def advance(self, turn: Turn) -> None:
        """Lets each future fact whose day has come take over."""
        for plan in list(islice(reversed(self._plans), _LOOK_BACK))[::-1]:
            if turn.at and plan.holds_from and plan.holds_from <= turn.at.date():
                foreseen = [old.successor for old in self._plans.pop(plan)]
                plan.at, plan.tense = turn.at, "present"
                rivals = (*foreseen, *self._rivals.contradicted(plan))
                self._replace([old for old in rivals if old.value != plan.value], plan, turn.number)

    def remove(self, edge: Edge) -> None:
        self._plans.pop(edge, None)

    def _replace(self, rivals: Sequence[Edge], edge: Edge, turn: int | None = None) -> None:
        if edge.closed_by:  # a plan that was withdrawn
            return
        for old in rivals:
            if not old.closed_by and (edge.negated or old not in self._plans):
                self._standing.close(old, edge, turn)
        self._standing.add(edge)

    def _undo(self, denial: Edge, rivals: Sequence[Edge]) -> None:
        """Closes the claims that a denial calls untrue, and reopens the facts that they closed."""
        ends = {denial.subject, denial.object}
        candidates = (*self._standing.said_of(denial.object), *islice(reversed(self._plans), 8))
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


def _first_after(edge: Edge, later: Edge) -> Edge:
    """The value that directly followed a backfilled one, which may itself be superseded."""
    for _ in range(_LOOK_BACK):
        between = [old for old in later.closed[-_LOOK_BACK:] if edge.predates(old)]
        if not between:
            break
        later = between[-1]
    return later
