"""A run's tasks on several processes or a Dask cluster, with the results of a serial run."""

import gc
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from typing import Any, Protocol, TypeVar

from memdash.bench.parts import Parts, build_parts
from memdash.bench.run import Spec
from memdash.core import MemdashError, Progress, missing_extra
from memdash.memories.options import MemoryKind
from memdash.memories.registry import is_built_in, register
from memdash.scenario.model import Scenario

_CONNECT_SECONDS = 10
_DIED = "A worker died: it ran out of memory, or a plug-in crashed it. Try a serial run."
_SLOW_TO_IMPORT = ("rag", "rag-2hop")
_ALLOCATIONS_BEFORE_COLLECTING = 100_000  # a task makes many objects and hardly any cycles
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

Result_co = TypeVar("Result_co", covariant=True)


class Job(Protocol[Result_co]):
    """One conversation through one memory: a benchmark's task, or a cost replay."""

    @property
    def scenario(self) -> Scenario: ...
    @property
    def kind(self) -> MemoryKind: ...
    @property
    def spec(self) -> Spec: ...
    @property
    def title(self) -> str: ...

    def run(self, parts: Parts) -> Result_co: ...


def check_workers(spec: Spec, jobs: int, cluster: str | None) -> None:
    if jobs < 1:
        raise MemdashError(f"The number of jobs is {jobs}. Use 1 or more.")
    if spec.model_roles and (jobs > 1 or cluster):  # the key stays in this process
        raise MemdashError(
            "A run with a model takes no --jobs or --dask. Raise --llm-concurrency instead."
        )


def run_on_workers(
    tasks: Sequence[Job[Result_co]], jobs: int, cluster: str | None, progress: Progress
) -> list[Result_co]:
    queue = _Queue(tasks)
    running: dict[Future[Result_co], tuple[int, int]] = {}
    results: dict[int, Result_co] = {}
    with _dask(cluster, len(tasks)) if cluster else _local(min(jobs, len(tasks)), tasks) as workers:

        def assign(worker: int) -> None:
            if (index := queue.take(worker)) is not None:
                running[workers[worker].submit(_work, tasks[index])] = worker, index

        for worker in range(len(workers)):
            assign(worker)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, index = running.pop(future)
                results[index] = future.result()
                assign(worker)
                progress(len(results) / len(tasks), tasks[index].title)
    return [results[index] for index in range(len(tasks))]


class _Queue:
    """Shares tasks out so that little is done twice. No worker waits while any is left.

    A worker keeps to one conversation, whose text is then in its caches. The memories that need
    scikit-learn go to the first worker, since importing it takes longer than most tasks.
    """

    def __init__(self, tasks: Sequence[Job[object]]) -> None:
        self._slow: deque[int] = deque()
        by_scenario: defaultdict[str, deque[int]] = defaultdict(deque)
        # Longest first, so that no worker is left with a long task when the others have finished.
        for index, task in sorted(enumerate(tasks), key=lambda pair: _size(pair[1]), reverse=True):
            slow = task.kind.name in _SLOW_TO_IMPORT
            (self._slow if slow else by_scenario[task.scenario.name]).append(index)
        self._unclaimed = deque(by_scenario.values())
        self._claimed: dict[int, deque[int]] = {0: self._slow}

    def take(self, worker: int) -> int | None:
        if not self._claimed.get(worker) and self._unclaimed:
            self._claimed[worker] = self._unclaimed.popleft()
        others = reversed(self._claimed.values())
        source = self._claimed.get(worker) or next(filter(None, others), None)
        return source.popleft() if source else None


def _size(task: Job[object]) -> tuple[int, bool]:
    return len(task.scenario.entries), not task.kind.uncut  # full history has nothing to build


def _work(task: Job[Result_co]) -> Result_co:
    parts = _parts(task.spec.embeddings, task.spec.tokenizer, threading.get_ident())
    if is_built_in(task.kind.name):
        return task.run(parts)
    register(task.kind)  # a worker is a fresh process
    with redirect_stdout(sys.stderr):  # a plug-in's print() would land in the command's JSON
        return task.run(parts)


@lru_cache(maxsize=16)
def _parts(embeddings: bool, tokenizer: str | None, thread: int) -> Parts:
    """Kept between tasks for the sake of the reader's caches, which serve one thread."""
    return build_parts(Spec(embeddings=embeddings, tokenizer=tokenizer))


@contextmanager
def _local(count: int, tasks: Sequence[Job[object]]) -> Iterator[list[Executor]]:
    """This process works too, since it has no imports to wait for, unless a plug-in might crash."""
    if not all(is_built_in(task.kind.name) for task in tasks):
        with _processes(count) as workers:
            yield workers
        return
    with _processes(count - 1) as workers, ThreadPool(1) as pool:
        yield [*workers, _Abandonable(pool)]


class _Abandonable(Executor):
    """A thread that Ctrl-C need not wait for, as it must for a ThreadPoolExecutor's."""

    def __init__(self, pool: ThreadPool) -> None:
        self._pool = pool

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._pool.apply_async(fn, args, kwargs, future.set_result, future.set_exception)
        return future


@contextmanager
def _processes(count: int) -> Iterator[list[Executor]]:
    # joblib's `Parallel` cannot say which worker gets a task; its executors can.
    from joblib.externals.loky import ProcessPoolExecutor

    with ExitStack() as stack:
        tuning = {"initializer": gc.set_threshold, "initargs": (_ALLOCATIONS_BEFORE_COLLECTING,)}
        workers = [ProcessPoolExecutor(1, env=_ONE_THREAD, **tuning) for _ in range(count)]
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
