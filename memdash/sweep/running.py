"""Runs a plan's passes: from the cache, in this process, on workers or with a model."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from memdash.conversation.model import Scenario
from memdash.core import Progress, no_progress
from memdash.llm.endpoint import Endpoint
from memdash.memories.registry import is_built_in, memory_kind
from memdash.replay.parts import build_parts
from memdash.replay.spec import SetUp
from memdash.replay.workers import as_they_finish, check_workers
from memdash.sweep import cache
from memdash.sweep.plan import Plan
from memdash.sweep.results import Sweep
from memdash.sweep.trial import Pass, Trial

_TURNS_WORTH_SHARING = 8_000
_RUNS_A_SWEEP = 3  # trying a memory at every budget takes about as long as this many runs
_MOST_JOBS = 4


def try_all(
    tested: Sequence[Scenario],
    plan: Plan,
    progress: Progress = no_progress,
    *,
    endpoint: Endpoint | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    arrived: Callable[[Sweep], None] = lambda part: None,
) -> Sweep:
    """Tries every set-up of the plan on conversations that `with_tests` has prepared.

    `arrived` is given each memory's part of the sweep as soon as that is finished. No model is
    contacted without an `endpoint`; a spec that gives one roles then gets its cached replies.
    """
    jobs = suitable_jobs(tested, plan) if jobs is None else jobs
    check_workers(plan.spec, jobs, cluster)
    passes = passes_of(tested, plan)
    by_family: dict[Plan, dict[int, dict[SetUp, Trial]]] = defaultdict(dict)
    trials: dict[SetUp, list[Trial]] = defaultdict(list)
    for index, found in _finished(passes, plan, progress, endpoint, jobs, cluster):
        family = by_family[passes[index].plan]
        family[index] = found
        if len(family) == len(tested):
            part = {each: [family[at][each] for at in sorted(family)] for each in found}
            trials |= part
            arrived(Sweep(tuple(tested), plan.spec, part))
    return Sweep(tuple(tested), plan.spec, {each: trials[each] for each in plan.set_ups})


def passes_of(tested: Sequence[Scenario], plan: Plan) -> list[Pass]:
    return [Pass(scenario, family) for family in plan.families() for scenario in tested]


def suitable_jobs(scenarios: Sequence[Scenario], plan: Plan) -> int:
    """How many processes to use: one, unless there is enough work to repay starting more."""
    names = [name for name in plan.spec.memories if not memory_kind(name).uncut]
    work = len(names) * min(len(plan.budgets), _RUNS_A_SWEEP) + bool(plan.settings)
    turns = sum(len(each.entries) for each in scenarios)
    # A plug-in may keep its data in files that two copies of it would share.
    is_ours = all(map(is_built_in, names)) and not plan.spec.model_roles
    if turns * work < _TURNS_WORTH_SHARING or not is_ours:
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), len(scenarios) * work, _MOST_JOBS)


def _finished(
    passes: Sequence[Pass],
    plan: Plan,
    progress: Progress,
    endpoint: Endpoint | None,
    jobs: int,
    cluster: str | None,
) -> Iterator[tuple[int, dict[SetUp, Trial]]]:
    """Each pass's index and result. Each is kept as soon as it is there."""
    parts = build_parts(plan.spec, progress)  # it checks the spec and fetches models for workers
    if endpoint and plan.spec.model_roles:
        from memdash.sweep.model_run import run_with_model

        yield from enumerate(run_with_model(passes, parts, endpoint, progress))
        return
    waiting = []
    for index, each in enumerate(passes):
        if _can_be_kept(each) and (found := cache.recalled(each.scenario.digest, each.plan)):
            yield index, found
        else:
            waiting.append(index)
    work = [passes[index] for index in waiting]
    if work:
        progress(0, work[0].title)
    here = enumerate(each.run(parts) for each in work)
    results = as_they_finish(work, jobs, cluster) if work and (jobs > 1 or cluster) else here
    for done, (place, found) in enumerate(results, 1):
        if _can_be_kept(work[place]):
            cache.keep(found, work[place].scenario.digest, work[place].plan)
        progress(done / len(work), work[min(done, len(work) - 1)].title)
        yield waiting[place], found


def _can_be_kept(each: Pass) -> bool:
    spec = each.spec
    is_own_file = spec.tokenizer and os.path.exists(spec.tokenizer)
    return (
        cache.is_on()
        and all(map(is_built_in, spec.memories))
        and not (spec.model_roles or is_own_file)
    )
