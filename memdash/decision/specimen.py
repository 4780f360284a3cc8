"""One whole request of the leading set-up beside the logged one, for a person to judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memdash.conversation.model import Query
from memdash.core import Snippet
from memdash.cost.traffic import Traffic
from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.replay.parts import build_parts
from memdash.replay.steps import Replay
from memdash.scoring.run import Outcome
from memdash.sweep.results import HISTORY, PASSED
from memdash.sweep.settings import logged_run

_TRIMMED = 0.9  # of full history's tokens: a longer request shows too little of what is left out


@dataclass(frozen=True, kw_only=True)
class Specimen:
    point: Point
    conversation: int  # its place among the sweep's
    query: Query
    sent: Sequence[Snippet]
    tokens: int
    logged: Sequence[Snippet]  # since the agent's last compaction, if it had one
    compacted: bool


def shown_point(decision: Decision) -> Point | None:
    """The leader or, if that is what the team has already, the best alternative to it."""
    if not (decision.leader and decision.leader.kind.uncut):
        return decision.leader
    by_score = sorted(decision.candidates, key=lambda each: -each.share)
    return next((each for each in (*decision.promising, *by_score) if not each.kind.uncut), None)


def specimen_of(decision: Decision, agents: Sequence[str] = ()) -> Specimen | None:
    """A short request that the `shown_point` trims and passes with, if there is one."""
    point, sweep = shown_point(decision), decision.sweep
    if not (point and decision.tests and HISTORY in sweep.trials):
        return None
    own, whole = (
        [outcome for trial in sweep.trials[each] for outcome in trial.outcomes]
        for each in (point.set_up, HISTORY)
    )
    passing = [int(place) for place in (point.marks == PASSED).nonzero()[0]]
    trimmed = [place for place in passing if own[place].tokens < _TRIMMED * whole[place].tokens]
    if not (places := sorted(trimmed or passing, key=lambda place: whole[place].tokens)):
        return None
    place = places[len(places) // 4]  # short enough to read, and no freak
    return _replayed(point, place, own[place], decision, agents)


def _replayed(
    point: Point, place: int, outcome: Outcome, decision: Decision, agents: Sequence[str]
) -> Specimen:
    sweep = decision.sweep
    conversation, query = int(sweep.conversation_of[place]), sweep.queries[place]
    scenario = sweep.scenarios[conversation]
    parts = build_parts(sweep.spec)
    if point.kind.setting and sweep.plan:
        traffic = Traffic.of(scenario, agents, parts.count_tokens)
        parts = replace(parts, logged=logged_run(traffic, sweep.plan.summary))
    replay = Replay(scenario, [point.set_up, HISTORY], sweep.spec, parts, agents)
    requests = next(each for each in replay.steps(billed=False) if each.query is query).requests
    cuts = [t.number for t in scenario.turns if t.compaction and t.number <= query.asked_at]
    start = max(cuts, default=0)
    return Specimen(
        point=point,
        conversation=conversation,
        query=query,
        sent=requests[point.set_up].messages,
        tokens=outcome.tokens,
        logged=[
            each for each in requests[HISTORY].messages if max(each.sources, default=start) >= start
        ],
        compacted=bool(cuts),
    )
