"""The flags for a language model and for parallel runs, and a run that heeds them."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated

import typer

from memdash.bench.run import MODEL_ROLES, Run, Spec
from memdash.cli import output
from memdash.cli.options import split_list
from memdash.core import MemdashError
from memdash.llm.endpoint import NO_ENDPOINT, Endpoint, configured_endpoint
from memdash.report import usage
from memdash.scenario.model import Scenario

Llm = Annotated[
    list[str] | None,
    typer.Option(
        "--llm", metavar="ROLE,ROLE", help=f"Give a model these jobs: {', '.join(MODEL_ROLES)}."
    ),
]
LlmUrl = Annotated[
    str | None,
    typer.Option("--llm-url", metavar="URL", help="An OpenAI-compatible API. [MEMDASH_LLM_URL]"),
]
LlmModel = Annotated[
    str | None,
    typer.Option("--llm-model", metavar="NAME", help="The model there. [MEMDASH_LLM_MODEL]"),
]
LlmKey = Annotated[
    str | None,
    typer.Option(
        "--llm-key", metavar="KEY", help="Its key. Prefer MEMDASH_LLM_KEY, which ps cannot show."
    ),
]
LlmConcurrency = Annotated[
    int | None, typer.Option("--llm-concurrency", help="The most calls at once. [default: 4]")
]
Yes = Annotated[bool, typer.Option("--yes", help="Make the model's calls without asking first.")]
Jobs = Annotated[int, typer.Option("--jobs", help="How many processes share the work.")]
Dask = Annotated[
    str | None, typer.Option("--dask", metavar="ADDRESS", help="Run on this Dask scheduler.")
]


def execute(
    scenarios: Sequence[Scenario],
    spec: Spec,
    *,
    llm: Sequence[str] | None = None,
    llm_url: str | None = None,
    llm_model: str | None = None,
    llm_key: str | None = None,
    llm_concurrency: int | None = None,
    yes: bool = False,
    jobs: int = 1,
    dask: str | None = None,
) -> Run:
    """Runs the comparison, with the estimate and progress on stderr."""
    from memdash.api import run_benchmark
    from memdash.bench.workers import check_workers

    spec, endpoint = replace(spec, model_roles=split_list(llm)), None
    check_workers(spec, jobs, dask)
    # What a plug-in prints must not land among the results.
    with redirect_stdout(sys.stderr):
        if spec.model_roles:
            endpoint = configured_endpoint(llm_url, llm_model, llm_key, llm_concurrency)
            if endpoint is None:
                raise MemdashError(NO_ENDPOINT)
            _confirm(scenarios, spec, endpoint, yes)
        elif llm_url or llm_model or llm_key or llm_concurrency:
            raise MemdashError("The model has no job. Give it one, such as --llm reader.")
        with output.progress("Comparing memories") as report:
            return run_benchmark(
                scenarios, spec, report, endpoint=endpoint, jobs=jobs, cluster=dask
            )


def print_usage(run: Run) -> None:
    """The model's tokens, if there was a model."""
    if run.spec.model_roles:
        output.print_rows(usage.usage_rows(run), f"Tokens used by {run.spec.model}")


def _confirm(scenarios: Sequence[Scenario], spec: Spec, endpoint: Endpoint, yes: bool) -> None:
    from memdash.api import estimate_calls

    if idle := usage.idle_roles_note(spec):
        output.note(idle)
    with output.progress("Estimating the model's calls") as report:
        estimate = estimate_calls(scenarios, spec, endpoint, report)
    if not estimate.calls:
        return
    output.note(f"To send to {endpoint.model} at {endpoint.host}: about {estimate}.")
    if yes:
        return
    if not sys.stdin.isatty():
        raise MemdashError("Nothing was sent. Add --yes to make these calls.")
    if not typer.confirm("Go ahead?", err=True):
        raise typer.Abort
