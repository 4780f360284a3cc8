"""A run's tasks on several processes or a Dask cluster, with the results of a serial run."""

import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace

from memdash.bench.parts import build_parts
from memdash.bench.run import Spec
from memdash.bench.tasks import Replays, Task
from memdash.core import MemdashError, Progress, missing_extra
from memdash.memories.registry import is_built_in, register

_CONNECT_SECONDS = 10
_DIED = "A worker died: it ran out of memory, or a plug-in crashed it. Try a serial run."
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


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
    """A worker keeps to one memory while that has tasks left, and then helps with the others.

    A memory's libraries can take longer to import than a task takes to run, so it pays to import
    them in few workers. joblib's `Parallel` cannot say who gets a task; its executors can.
    """
    waiting: dict[str, deque[int]] = {task.kind.name: deque() for task in tasks}
    # Longest first, so that no worker is left with a long task when the others have finished.
    for index in sorted(range(len(tasks)), key=lambda index: -len(tasks[index].scenario.entries)):
        waiting[tasks[index].kind.name].append(index)
    running: dict[Future[Replays], tuple[Executor, int]] = {}
    replays: dict[int, Replays] = {}

    def assign(worker: Executor, last: str | None) -> None:
        busy = Counter(tasks[index].kind.name for _, index in running.values())
        if left := [name for name, queue in waiting.items() if queue]:
            index = waiting[min(left, key=lambda name: (name != last, busy[name]))].popleft()
            running[worker.submit(_work, tasks[index])] = worker, index

    with _dask(cluster, len(tasks)) if cluster else _processes(min(jobs, len(tasks))) as workers:
        for worker in workers:
            assign(worker, None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, index = running.pop(future)
                replays[index] = future.result()
                assign(worker, tasks[index].kind.name)
                progress(len(replays) / len(tasks), tasks[index].title)
    return [replays[index] for index in range(len(tasks))]


def _work(task: Task) -> Replays:
    if not is_built_in(task.kind.name):
        register(task.kind)  # a worker is a fresh process
    with redirect_stdout(sys.stderr):  # a plug-in's print() would land in the command's JSON
        return task.run(build_parts(replace(task.spec, memories=(task.kind.name,))))


@contextmanager
def _processes(count: int) -> Iterator[list[Executor]]:
    from joblib.externals.loky import ProcessPoolExecutor

    with ExitStack() as stack:
        workers = [ProcessPoolExecutor(1, env=_ONE_THREAD) for _ in range(count)]
        for worker in workers:
            stack.callback(worker.shutdown, kill_workers=True)
        try:
            yield workers
        except BrokenExecutor:
            raise MemdashError(_DIED) from None


@contextmanager
def _dask(address: str, tasks: int) -> Iterator[list[Executor]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("Running on a Dask cluster", "dask") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MemdashError(
            f"No Dask scheduler answers at {address} ({error}). Give it as tcp://HOST:PORT."
        ) from None
    with client:
        try:
            yield [client.get_executor(pure=False)] * tasks  # its scheduler does the sharing out
        except KilledWorker:
            raise MemdashError(_DIED) from None
