"""The flags for a language model and for parallel runs, and a run that heeds them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Abort, Option, confirm

from memdash.cli import output
from memdash.cli.flags import Flags
from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Progress
from memdash.llm.endpoint import NO_ENDPOINT, Endpoint, configured_endpoint
from memdash.replay.spec import MODEL_ROLES, Spec, split_list
from memdash.report import usage
from memdash.scoring.run import Run
from memdash.sweep.cache import caching

if TYPE_CHECKING:
    from memdash.sweep.model_run import Estimate


@dataclass(frozen=True)
class ModelFlags:
    llm: Annotated[
        list[str] | None,
        Option(
            metavar="ROLE,ROLE",
            help=f"Give a model these jobs: {', '.join(MODEL_ROLES)}. For run and decide also "
            "agent, which repeats logged calls from full history and from a memory.",
        ),
    ] = None
    llm_url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible API. [MEMDASH_LLM_URL]")
    ] = None
    llm_model: Annotated[
        str | None, Option(metavar="NAME", help="The model there. [MEMDASH_LLM_MODEL]")
    ] = None
    llm_key: Annotated[
        str | None,
        Option(metavar="KEY", help="Its key. Prefer MEMDASH_LLM_KEY, which ps cannot show."),
    ] = None
    llm_concurrency: Annotated[
        int | None, Option(metavar="N", help="The most calls at once. [default: 4]")
    ] = None
    yes: Annotated[bool, Option("--yes", help="Make the model's calls without asking first.")] = (
        False
    )

    def endpoint(self) -> Endpoint:
        where = self.llm_url, self.llm_model, self.llm_key, self.llm_concurrency
        if not (endpoint := configured_endpoint(*where)):
            raise MemdashError(NO_ENDPOINT)
        return endpoint

    def refuse_without_job(self, example: str) -> None:
        if any((self.llm_url, self.llm_model, self.llm_key, self.llm_concurrency)):
            raise MemdashError(f"The model has no job. Give it one, such as --llm {example}.")


Jobs = Annotated[
    int | None,
    Option(
        metavar="N",
        help="How many processes share the work. [default: one; more for a large bill or decision]",
    ),
]


@dataclass(frozen=True)
class WorkerFlags:
    jobs: Jobs = None
    dask: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = (
        None
    )


Model = Annotated[ModelFlags, Flags.of(ModelFlags)]
Workers = Annotated[WorkerFlags, Flags.of(WorkerFlags)]


@contextmanager
def working(doing: str) -> Iterator[Progress]:
    """Shows progress, caches the results, and keeps what a plug-in prints out of them."""
    with redirect_stdout(sys.stderr), caching(), output.progress(doing) as report:
        yield report


def execute(
    scenarios: Sequence[Scenario], spec: Spec, model: ModelFlags, workers: WorkerFlags
) -> Run:
    """Runs the comparison, with the estimate and progress on stderr."""
    from memdash.replay.workers import check_workers
    from memdash.sweep.compare import estimate_calls, run_benchmark

    spec, endpoint = replace(spec, model_roles=split_list(model.llm)), None
    jobs = 1 if workers.jobs is None else workers.jobs
    check_workers(spec, jobs, workers.dask)
    if spec.model_roles:
        endpoint = model.endpoint()
        if idle := usage.idle_roles_note(spec):
            output.note(idle)
        with working("Estimating the model's calls") as report:
            estimate = estimate_calls(scenarios, spec, endpoint, report)
        consent(estimate, endpoint, model.yes)
    else:
        model.refuse_without_job("reader")
    with working("Comparing memories") as report:
        return run_benchmark(
            scenarios, spec, report, endpoint=endpoint, jobs=jobs, cluster=workers.dask
        )


def consent(estimate: "Estimate", endpoint: Endpoint, yes: bool) -> None:
    """Shows what would be sent, and returns only if the user agrees."""
    if not estimate.calls:
        return
    output.note(f"To send to {endpoint.model} at {endpoint.host}: about {estimate}.")
    if yes:
        return
    if not sys.stdin.isatty():
        raise MemdashError("Nothing was sent. Add --yes to make these calls.")
    with redirect_stdout(sys.stderr):
        if not confirm("Go ahead?", err=True):
            raise Abort
