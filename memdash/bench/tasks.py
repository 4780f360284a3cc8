"""A run as independent tasks, one for each conversation and memory: here, or on workers."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace

from memdash.bench.parts import Parts, build_parts
from memdash.bench.replay import Replay, replay
from memdash.bench.run import Spec
from memdash.core import MemdashError, Progress, missing_extra
from memdash.memories.options import MemoryKind
from memdash.memories.registry import is_built_in, memory_kind, register
from memdash.scenario.model import Scenario

Replays = dict[int, Replay]  # by budget
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Task:
    scenario: Scenario
    kind: MemoryKind
    spec: Spec
    budgets: tuple[int, ...]

    @property
    def title(self) -> str:
        return f"{self.scenario.name}: {self.kind.label}"

    def run(self, parts: Parts) -> Replays:
        scenario, name, spec, budgets = self.scenario, self.kind.name, self.spec, self.budgets
        if spec.protocol == "article":
            from memdash.bench.article import replay_article

            outcomes, ingest = replay_article(scenario, name, spec, parts)
            return dict.fromkeys(budgets, Replay(dict.fromkeys(budgets, outcomes), ingest))
        if self.kind.sized_by_budget:
            return {b: replay(scenario, name, replace(spec, budget=b), parts) for b in budgets}
        return dict.fromkeys(budgets, replay(scenario, name, spec, parts, budgets))


def plan(scenarios: Sequence[Scenario], spec: Spec, budgets: Sequence[int]) -> list[Task]:
    kinds = [memory_kind(name) for name in spec.memories]
    return [Task(scenario, kind, spec, tuple(budgets)) for scenario in scenarios for kind in kinds]


def run_here(tasks: Sequence[Task], parts: Parts, progress: Progress) -> list[Replays]:
    replays = []
    for done, task in enumerate(tasks):
        progress(done / len(tasks), task.title)
        replays.append(task.run(parts))
    return replays


def check_workers(spec: Spec, jobs: int, cluster: str | None) -> None:
    if jobs < 1:
        raise MemdashError(f"The number of jobs is {jobs}. Use 1 or more.")
    if spec.model_roles and (jobs > 1 or cluster):  # the key stays in this process
        raise MemdashError(
            "A run with a model takes no --jobs or --dask. Raise --llm-concurrency instead."
        )


def run_on_workers(
    tasks: Sequence[Task], jobs: int, cluster: str | None, progress: Progress
) -> list[Replays]:
    """The same results as `run_here`, from `jobs` processes or from a Dask cluster."""
    from joblib import Parallel, delayed

    # Longest first, so that no worker is left with a long task when the others have finished.
    order = sorted(range(len(tasks)), key=lambda index: -len(tasks[index].scenario.entries))
    replays: dict[int, Replays] = {}
    with _workers(max(min(jobs, len(tasks)), 1), cluster):
        parallel = Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="all")
        try:
            for index, result in parallel(delayed(_work)(index, tasks[index]) for index in order):
                replays[index] = result
                progress(len(replays) / len(tasks), tasks[index].title)
        except BrokenExecutor:
            raise MemdashError(
                "A worker died: it ran out of memory, or a plug-in crashed it. Try --jobs 1."
            ) from None
    return [replays[index] for index in range(len(tasks))]


def _work(index: int, task: Task) -> tuple[int, Replays]:
    if not is_built_in(task.kind.name):
        register(task.kind)  # a worker is a fresh process
    parts = build_parts(replace(task.spec, memories=(task.kind.name,)))
    with redirect_stdout(sys.stderr):  # a plug-in's print() would land in the command's JSON
        return index, task.run(parts)


@contextmanager
def _workers(jobs: int, cluster: str | None) -> Iterator[None]:
    from joblib import parallel_config

    if not cluster:
        with parallel_config("loky", n_jobs=jobs):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("Running on a Dask cluster", "dask") from None
    try:
        client = Client(cluster, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise MemdashError(
            f"No Dask scheduler answers at {cluster} ({error}). Give it as tcp://HOST:PORT."
        ) from None
    with client, parallel_config("dask", n_jobs=-1):
        yield
