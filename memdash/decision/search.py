"""The sweep behind a decision. Large input is taken in rounds, so that it can stop early.

Each round adds as much again, up to a limit, in a seeded order of sessions. After each, the set-ups
that cannot win are dropped; and past a stated size, the sweep ends once its verdict is settled.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.conversation.selection import by_session
from memdash.core import Progress, no_progress
from memdash.cost.pricing import Pricing
from memdash.decision.points import Point, points_of
from memdash.decision.rule import Constraints, Decision
from memdash.questions.hindsight import with_hindsight
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.workers import as_they_finish
from memdash.sweep.plan import Plan, with_tests
from memdash.sweep.results import Sweep
from memdash.sweep.running import suitable_jobs, try_all
from memdash.sweep.trial import Trial

# In estimated tokens of conversation. All the sensible memories are far slower to try than a few
# named ones, or than an agent's settings.
ROUNDS_PAST = 500_000
SAMPLE_PAST, SAMPLE_MEMORIES_PAST = 15_000_000, 1_000_000
SEED = 0
_FIRST_ROUND, _LARGEST_ROUND = 60_000, 8_000_000
_FEWEST_TO_DROP, _FEWEST_TO_STOP = 8, 30  # sessions
_NO_MATTER = 0.02  # of a bill, or of the tests: else a near tie would never be settled
_SURE = 3  # standard errors: many set-ups are looked at, and several times


def search(
    scenarios: Sequence[Scenario],
    plan: Plan,
    pricing: Pricing,
    constraints: Constraints,
    progress: Progress = no_progress,
    *,
    everything: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    arrived: Callable[[Sweep], None] = lambda so_far: None,
) -> Sweep:
    """Tries the plan. With `everything`, no session and no set-up is left out.

    `arrived` is given the sweep so far, whenever it has grown by a memory or by a round.
    """
    sessions, total = len(by_session(scenarios)), tokens_in(scenarios)
    may_stop = total > (SAMPLE_MEMORIES_PAST if plan.may_drop else SAMPLE_PAST)
    jobs = suitable_jobs(scenarios, plan) if jobs is None else jobs
    place = {each.name: at for at, each in enumerate(scenarios)}
    so_far = Sweep((), plan.spec, {}, plan, sessions)

    def grow(part: Sweep) -> None:
        nonlocal so_far
        so_far = replace(so_far, scenarios=part.scenarios, trials={**so_far.trials, **part.trials})
        arrived(so_far)

    for tested in _rounds(scenarios, plan, jobs):
        done, last = tokens_in(so_far.scenarios), so_far
        report = partial(_within, progress, done / total, tokens_in(tested) / total)
        # Starting workers takes longer than the first round does.
        is_small = total > ROUNDS_PAST and tokens_in(tested) < min(ROUNDS_PAST, total)
        run = partial(try_all, tested, plan, report, jobs=1 if is_small else jobs, cluster=cluster)
        so_far = _joined(last, run() if last.scenarios else run(arrived=grow), plan, place)
        if len(so_far.scenarios) == len(scenarios):
            break
        arrived(so_far)
        seen = len(by_session(so_far.scenarios))
        if everything or seen < _FEWEST_TO_DROP or not is_large(scenarios, plan):
            continue
        now = Decision(so_far, points_of(so_far, pricing, constraints.measure), constraints)
        if may_stop and seen >= _FEWEST_TO_STOP and _is_settled(now):
            break
        if plan.may_drop:
            plan = replace(plan, dropped=(*plan.dropped, *_hopeless(now)))
    return so_far


def is_large(scenarios: Sequence[Scenario], plan: Plan) -> bool:
    """Whether a search may leave out set-ups or sessions."""
    return tokens_in(scenarios) > (ROUNDS_PAST if plan.may_drop else SAMPLE_PAST)


@dataclass(frozen=True)
class _TestMaking:
    """A job for a worker."""

    scenario: Scenario
    spec: Spec

    def run(self, parts: Parts) -> tuple[Query, ...]:
        return with_hindsight([self.scenario], self.spec.hindsight, enough=True)[0].hindsight


def _rounds(scenarios: Sequence[Scenario], plan: Plan, jobs: int) -> Iterator[list[Scenario]]:
    """Each round's conversations, with their tests. A log's are made only when its turn comes."""
    if tokens_in(scenarios) <= ROUNDS_PAST:
        yield with_tests(scenarios, plan.spec)
        return
    sessions = list(by_session(scenarios))
    random.Random(SEED).shuffle(sessions)
    rounds: list[list[Scenario]] = [[]]
    taken, aim = 0, _FIRST_ROUND
    for session in sessions:
        if taken >= aim:
            rounds.append([])
            aim = taken + min(taken, _LARGEST_ROUND)
        rounds[-1] += session
        taken += tokens_in(session)
    # Which kind of test decides depends on all of them, until there are enough of the surer kind.
    for count in range(1, len(rounds) + 1):
        early = [each for taken_in in rounds[:count] for each in taken_in]
        is_all = count == len(rounds)
        early = (
            with_tests(early, plan.spec) if is_all else with_hindsight(early, plan.spec.hindsight)
        )
        if any(test.aside for each in early for test in each.hindsight):
            break
    ready = iter(early)
    yield from (list(islice(ready, len(each))) for each in rounds[:count])
    for later in rounds[count:]:
        making = [_TestMaking(each, plan.spec) for each in later]
        workers = jobs if tokens_in(later) > ROUNDS_PAST else 1
        tests = dict(as_they_finish(making, workers, None))
        yield [_with_own_text(each, tests.pop(at)) for at, each in enumerate(later)]


def _with_own_text(scenario: Scenario, tests: Sequence[Query]) -> Scenario:
    """A worker's tests come back with copies of the results that they answer, which are large."""
    own = {turn.text: turn.text for turn in scenario.turns}
    shared = (replace(test, text=own.get(test.text, test.text)) for test in tests)
    return replace(scenario, hindsight=tuple(shared))


def tokens_in(scenarios: Sequence[Scenario]) -> int:
    """A quick estimate of their size, and never 0."""
    turns = [turn for each in scenarios for turn in each.turns]
    calls = sum(len(call.arguments) for turn in turns for call in turn.calls)
    return (sum(len(turn.text) for turn in turns) + calls) // 4 or 1


def _within(progress: Progress, start: float, width: float, done: float, doing: str) -> None:
    progress(start + width * done, doing)


def _joined(earlier: Sweep, later: Sweep, plan: Plan, place: dict[str, int]) -> Sweep:
    """Both sweeps' conversations in the order of the input, for the set-ups that are left."""
    scenarios = (*earlier.scenarios, *later.scenarios)
    order = sorted(range(len(scenarios)), key=lambda at: place[scenarios[at].name])
    trials: dict[SetUp, Sequence[Trial]] = {}
    for set_up, own in later.trials.items():
        both = [*earlier.trials.get(set_up, ()), *own]
        trials[set_up] = [both[at] for at in order]
    return replace(
        earlier, scenarios=tuple(scenarios[at] for at in order), trials=trials, plan=plan
    )


def _hopeless(decision: Decision) -> Iterator[SetUp]:
    """Those that no agent could use, that surely miss the minimum, or surely cost more."""
    choice = decision.choice
    for point in decision.points:
        if point.kind.uncut or point.kind.setting or point is decision.leader:
            continue
        too_low = point.tally.interval[1] < decision.least
        if point.excluded or too_low or (choice and _surely_dearer(point, choice, decision)):
            yield point.set_up


def _is_settled(decision: Decision) -> bool:
    """Whether more sessions could bring no other verdict, but for a difference of _NO_MATTER."""
    choice, today = decision.choice, decision.reference
    if not (choice and today):
        return decision.verdict == "none_meets"
    worth = 1 - decision.margin
    if choice is not today and not _surely_dearer(
        today, choice, decision, 1 / (worth + _NO_MATTER)
    ):
        return False
    to_beat = (worth if choice is today else 1) - _NO_MATTER
    hopeful = min(decision.least + _NO_MATTER, 1)
    return all(
        _surely_dearer(each, choice, decision, to_beat)
        for each in decision.affordable
        if each is not choice and each.tally.interval[1] >= hopeful
    )


def _surely_dearer(point: Point, other: Point, decision: Decision, factor: float = 1) -> bool:
    """Whether, session by session, `point` costs more than `factor` times `other`."""
    keys = [each.session_key or each.name for each in decision.sweep.scenarios]
    extra = point.bill.by_conversation - factor * other.bill.by_conversation
    each = np.bincount(np.unique(keys, return_inverse=True)[1], extra)
    return bool(each.mean() > _SURE * each.std(ddof=1) / np.sqrt(len(each)))
