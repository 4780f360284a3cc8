"""Runs with a language model: the estimate, and then the requests.

A memory takes its turns one at a time, but most requests need not wait for each other. So the
replies are fetched first, concurrently, and the measured run then finds them ready. Its timings
leave out the wait for the model, and are the same on a rerun.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from memdash.core import Progress
from memdash.llm.cache import ReplyCache
from memdash.llm.endpoint import Endpoint
from memdash.llm.messages import Reply, Request
from memdash.llm.model import Demand, LiveModel, Rehearsal
from memdash.reader import RuleReader
from memdash.replay.parts import Parts
from memdash.replay.spec import MODEL_ROLES, SetUp
from memdash.sweep.trial import Pass, Trial

_PROGRESS_SECONDS = 0.2


@dataclass(frozen=True)
class Estimate:
    """What a run would send, cached replies aside."""

    demands: tuple[Demand, ...]  # for each role that has anything to send

    @property
    def calls(self) -> int:
        return sum(demand.calls for demand in self.demands)

    def __str__(self) -> str:
        sent = sum(demand.input_tokens for demand in self.demands)
        received = sum(demand.output_tokens for demand in self.demands)
        calls = "1 call" if self.calls == 1 else f"{self.calls:,} calls"
        return f"{calls}, {sent:,} input tokens and {received:,} output tokens"


def estimate(
    tasks: Sequence[Pass], parts: Parts, endpoint: Endpoint, progress: Progress
) -> Estimate:
    """Rehearses the run with stand-in replies. Contacts nothing."""
    rehearsal = Rehearsal(ReplyCache(endpoint.url, endpoint.model))
    _run_here(tasks, replace(parts, model=rehearsal), progress)
    return Estimate(tuple(d for role in MODEL_ROLES if (d := rehearsal.demand(role)).calls))


def run_with_model(
    tasks: Sequence[Pass], parts: Parts, endpoint: Endpoint, progress: Progress
) -> list[dict[SetUp, Trial]]:
    with closing(LiveModel(endpoint)) as model:
        planned = Rehearsal(model.cache)
        _run_here(tasks, replace(parts, model=planned), lambda _, doing: progress(0, doing))
        fetch = partial(concurrently, model, len(planned.missing), progress)
        waiting = {request.role for request in planned.missing}

        # An extraction depends on the conversation alone.
        fetch(partial(model, request) for request in planned.missing if request.role == "extractor")

        # A summary or a reflection depends on the one before it, so each memory gets a thread.
        # Only then are the contexts known, and with them the reader's requests.
        to_read = planned
        if waiting - {"reader"}:
            to_read = Rehearsal(model.cache)

            def write_only(request: Request) -> Reply:
                return to_read(request) if request.role == "reader" else model(request)

            def write(task: Pass) -> None:
                own_reader = RuleReader(parts.embedder)  # its caches serve one thread
                task.run(replace(parts, model=write_only, reader=own_reader))

            fetch(partial(write, task) for task in tasks)
        fetch(partial(model, request) for request in to_read.missing)

        replays = _run_here(tasks, replace(parts, model=model), lambda _, doing: progress(1, doing))
        if model.halted:
            raise model.halted
        return replays


def _run_here(tasks: Sequence[Pass], parts: Parts, progress: Progress) -> list[dict[SetUp, Trial]]:
    trials = []
    for done, task in enumerate(tasks):
        progress(done / len(tasks), task.title)
        trials.append(task.run(parts))
    return trials


def concurrently(
    model: LiveModel, expected: int, progress: Progress, jobs: Iterable[Callable[[], object]]
) -> None:
    pool = ThreadPoolExecutor(model.concurrency)
    try:
        pending = {pool.submit(job) for job in jobs}
        while pending and not model.halted:
            sent = len(model.sent)
            total = max(expected, sent, 1)
            progress(sent / total, f"Asking the model: {sent:,} of about {total:,} calls")
            done, pending = wait(pending, _PROGRESS_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
        if model.halted:
            raise model.halted
    except BaseException:  # Ctrl-C or a page's Stop: spend nothing more
        model.halt()
        raise
    finally:
        pool.shutdown(cancel_futures=True)  # replies on their way are paid for, so keep them
