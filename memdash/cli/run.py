"""`memdash run`: compare memories on conversations."""

from typing import TYPE_CHECKING, Annotated

import typer

from memdash.cli import engine, options, output, settings
from memdash.cli.confirm import Agent, confirmations_document, print_confirmations
from memdash.cli.gate import Gates
from memdash.cli.prices import Prices
from memdash.core import MemdashError
from memdash.replay.spec import Spec
from memdash.scoring.run import Run

if TYPE_CHECKING:
    from memdash.studies.ladder import Ladder


def command(
    *,
    files: options.Files = None,
    reading: options.ReadingFlags,
    spec: Annotated[Spec, settings.all_but()],
    model: engine.Model,
    agent: Agent,
    workers: engine.Workers,
    save: Annotated[bool, typer.Option("--save", help="Keep the run, text included.")] = False,
    title: Annotated[str, typer.Option("--title", help="A name for the saved run.")] = "",
    no_ladder: Annotated[
        bool,
        typer.Option("--no-ladder", help="Skip the extra runs that credit each part of the graph."),
    ] = False,
    no_contexts: Annotated[
        bool, typer.Option("--no-contexts", help="Leave each outcome's context out of the JSON.")
    ] = False,
    as_json: options.Json = False,
    gates: Gates,
    prices: Prices,
) -> None:
    """Compare memories on conversations."""
    from memdash.report.caveats import caveats
    from memdash.report.document import run_document
    from memdash.report.overview.ladder_text import ladder_document, ladder_finding
    from memdash.store.runs import list_runs, runs_path, save_run
    from memdash.studies.ladder import climb
    from memdash.sweep.plan import Plan

    if title and not save:
        raise MemdashError("--title names a saved run. Add --save.")
    if no_contexts and not as_json:
        raise MemdashError("--no-contexts shortens the JSON. Add --json.")
    if save:
        list_runs()  # a file that cannot take the run is refused before the work, not after
    scenarios = options.load_scenarios(files, reading, whole=as_json)
    gate = gates.checked(scenarios, spec, prices)
    check, model = agent.split(model, scenarios)
    confirmed = check.run(Plan(spec=spec, budgets=(spec.budget,)).set_ups, spec) if check else []
    run = engine.execute(scenarios, spec, model, workers)
    with engine.working("Trying the graph's parts one at a time") as report:
        ladder = None if no_ladder else climb(run, report, workers.jobs or 1, workers.dask)
    if as_json:
        document = run_document(run, contexts=not no_contexts)
        document["finding"] = (
            f"{document['finding']} {ladder_finding(ladder) if ladder else ''}".strip()
        )
        document["ladder"] = ladder_document(ladder)
        output.print_json(document | confirmations_document(confirmed), whole=True)
    else:
        print_run(run, ladder)
        print_confirmations(confirmed)
    for note in caveats(run):
        output.note(note)
    if save:  # after the printing, so that a failure here loses nothing
        output.note(f"Saved as run {save_run(run, title)} in {runs_path()}")
    if failures := gate.failures(run, workers.jobs or 1):
        output.note("\n".join(failures))
        raise typer.Exit(1)


def print_run(run: Run, ladder: "Ladder | None" = None) -> None:
    """Prints a run's finding and its tables."""
    from memdash.report import findings, published, tables, usage
    from memdash.report.overview.ladder_text import EXPLANATION, ladder_finding, ladder_rows
    from memdash.scoring import summary

    sentences = (*findings.overall(run), ladder_finding(ladder) if ladder else "")
    output.print_text("\n".join(filter(None, sentences)) + "\n")
    measures = summary.scored_measures(run)
    intervals = ", with counts and 95% intervals" if measures else ""
    output.print_rows(tables.accuracy_rows(run), f"{findings.scope(run)}{intervals}")
    output.print_rows(tables.lost_rows(run), "What each request lost")
    if run.spec.protocol == "article":
        output.print_rows(published.beside_published(run), published.credit(run))
    for measure in measures:
        output.print_rows(tables.type_rows(run, measure), f"{summary.MEASURES[measure]}, by type")
    output.print_rows(tables.comparison_rows(run), "Question by question")
    if ladder:
        output.print_rows(ladder_rows(ladder), f"What each part of the graph adds. {EXPLANATION}")
    output.print_rows(tables.cause_rows(run), "Why it missed")
    output.print_rows(tables.risk_rows(run), "What accuracy hides")
    output.print_rows(tables.speed_rows(run), "Tokens and latency")
    if run.spec.model_roles:
        output.print_rows(usage.usage_rows(run), f"Tokens used by {run.spec.model}")
    output.print_text(findings.method(run))
