"""Tasks on several processes or a Dask cluster, with the results of a serial run."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from memdash.core import MemdashError, missing_extra
from memdash.memories.options import MemoryKind
from memdash.memories.registry import is_built_in, memory_kind, register
from memdash.replay.parts import Parts, build_parts
from memdash.replay.spec import Spec

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 0.5
_DIED = "A worker died: it ran out of memory, or a plug-in crashed it. Try a serial run."

Result_co = TypeVar("Result_co", covariant=True)


class Job(Protocol[Result_co]):
    """A piece of work that needs nothing from the others, such as one conversation's replay."""

    @property
    def spec(self) -> Spec: ...

    def run(self, parts: Parts) -> Result_co: ...


def check_workers(spec: Spec, jobs: int, cluster: str | None) -> None:
    if jobs < 1:
        raise MemdashError(f"The number of jobs is {jobs}. Use 1 or more.")
    if spec.model_roles and (jobs > 1 or cluster):  # the key stays in this process
        raise MemdashError(
            "A run with a model takes no --jobs or --dask. Raise --llm-concurrency instead."
        )


def as_they_finish(
    tasks: Sequence[Job[Result_co]], jobs: int, cluster: str | None
) -> Iterator[tuple[int, Result_co]]:
    """Each task's index and result, from `jobs` local processes or from a Dask `cluster`."""
    names = dict.fromkeys(name for task in tasks for name in task.spec.memories)
    plug_ins = [memory_kind(name) for name in names if not is_built_in(name)]
    work = [(index, task, plug_ins) for index, task in enumerate(tasks)]
    return _on_dask(work, cluster) if cluster else _on_processes(work, jobs)


def _work(index: int, task: Job[Result_co], plug_ins: list[MemoryKind]) -> tuple[int, Result_co]:
    parts = _parts(task.spec.embeddings, task.spec.tokenizer, threading.get_ident())
    if not plug_ins:
        return index, task.run(parts)
    for kind in plug_ins:  # a worker is another process
        register(kind)
    with redirect_stdout(sys.stderr):  # a plug-in's print() would land in the command's JSON
        return index, task.run(parts)


@lru_cache(maxsize=16)
def _parts(embeddings: bool, tokenizer: str | None, thread: int) -> Parts:
    """Kept between tasks for the sake of the reader's caches, which serve one thread."""
    return build_parts(Spec(embeddings=embeddings, tokenizer=tokenizer))


def _on_processes(work: Sequence[tuple[Any, ...]], jobs: int) -> Iterator[Any]:
    from joblib import Parallel, delayed

    parallel = Parallel(
        jobs, return_as="generator_unordered", initializer=_end_with, initargs=(os.getpid(),)
    )
    try:
        yield from parallel(delayed(_work)(*arguments) for arguments in work)
    except BrokenExecutor:
        raise MemdashError(_DIED) from None


def _end_with(parent: int) -> None:
    """Ends this worker once its parent is gone. One that is killed cannot do that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.getppid() == parent:  # on Windows, a launcher may stand between them
        threading.Thread(target=watch, daemon=True).start()


def _on_dask(work: Sequence[tuple[Any, ...]], address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise missing_extra("Running on a Dask cluster", "dask") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MemdashError(
            f"No Dask scheduler answers at {address} ({error}). Give it as tcp://HOST:PORT."
        ) from None
    with client:
        futures = [client.submit(_work, *arguments, pure=False) for arguments in work]
        try:
            yield from (future.result() for future in as_completed(futures, loop=client.loop))
        except KilledWorker:
            raise MemdashError(_DIED) from None
