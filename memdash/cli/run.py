"""`memdash run`: compare memories on conversations."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from memdash.cli import engine, options, output, settings
from memdash.core import MemdashError
from memdash.replay.spec import Spec
from memdash.scoring.run import Run

if TYPE_CHECKING:
    from memdash.studies.ladder import Ladder

FailUnder = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[evidence=|answered=]PERCENT",
        help="Exit 1 if any of the memories scores less. Repeatable.",
    ),
]


def command(
    *,
    files: options.Files = None,
    reading: options.ReadingFlags,
    spec: Annotated[Spec, settings.all_but()],
    model: engine.Model,
    workers: engine.Workers,
    fail_under: FailUnder = None,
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
) -> None:
    """Compare memories on conversations."""
    from memdash.report.caveats import caveats
    from memdash.report.document import run_document
    from memdash.report.overview.ladder_text import ladder_document, ladder_finding
    from memdash.store.runs import list_runs, runs_path, save_run
    from memdash.studies.ladder import climb

    gates = [least_accuracy(text, "--fail-under") for text in fail_under or ()]
    if title and not save:
        raise MemdashError("--title names a saved run. Add --save.")
    if no_contexts and not as_json:
        raise MemdashError("--no-contexts shortens the JSON. Add --json.")
    if save:
        list_runs()  # a file that cannot take the run is refused before the work, not after
    scenarios = options.load_scenarios(files, reading, whole=as_json)
    run = engine.execute(scenarios, spec, model, workers)
    with engine.working("Trying the graph's parts one at a time") as report:
        ladder = None if no_ladder else climb(run, report, workers.jobs or 1, workers.dask)
    if as_json:
        document = run_document(run, contexts=not no_contexts)
        document["finding"] = (
            f"{document['finding']} {ladder_finding(ladder) if ladder else ''}".strip()
        )
        output.print_json(document | {"ladder": ladder_document(ladder)}, whole=True)
    else:
        print_run(run, ladder)
    for note in (*caveats(run), *_overflow(run)):
        output.note(note)
    if save:  # after the printing, so that a failure here loses nothing
        output.note(f"Saved as run {save_run(run, title)} in {runs_path()}")
    if failures := [failure for gate in gates for failure in _failures(run, *gate)]:
        output.note("\n".join(failures))
        raise typer.Exit(1)


def print_run(run: Run, ladder: "Ladder | None" = None) -> None:
    """Prints a run's finding and its tables."""
    from memdash.report import findings, published, tables
    from memdash.report.overview.ladder_text import EXPLANATION, ladder_finding, ladder_rows
    from memdash.report.overview.lost_parts import lost_rows
    from memdash.scoring import summary

    sentences = (*findings.overall(run), ladder_finding(ladder) if ladder else "")
    output.print_text("\n".join(filter(None, sentences)) + "\n")
    measures = summary.scored_measures(run)
    intervals = ", with counts and 95% intervals" if measures else ""
    output.print_rows(tables.accuracy_rows(run), f"{findings.scope(run)}{intervals}")
    output.print_rows(lost_rows(run), "What each request lost")
    if run.spec.protocol == "article":
        output.print_rows(published.beside_published(run), published.credit(run))
    for measure in measures:
        output.print_rows(tables.type_rows(run, measure), f"{summary.MEASURES[measure]}, by type")
    output.print_rows(tables.comparison_rows(run), "Question by question")
    if ladder:
        output.print_rows(ladder_rows(ladder), f"What each part of the graph adds. {EXPLANATION}")
    output.print_rows(tables.cause_rows(run), "Why it missed")
    output.print_rows(tables.risk_rows(run), "What accuracy hides")
    output.print_rows(tables.latency_rows(run), "Latency")
    engine.print_usage(run)
    output.print_text(findings.method(run))


def _overflow(run: Run) -> list[str]:
    from memdash.replay.parts import build_parts
    from memdash.report import findings
    from memdash.studies.overflow import overflows

    limit = run.spec.context_limit
    if not limit or "history" not in run.spec.memories:
        return []
    found = overflows(run.scenarios, limit, build_parts(run.spec).count_tokens)
    return [findings.overflow(found, limit)]


def least_accuracy(text: str, flag: str) -> tuple[str | None, float]:
    """Reads a flag such as "evidence=90" into its measure (None if unnamed) and percentage."""
    from memdash.scoring.summary import MEASURES

    measure, _, figure = (part.strip() for part in text.rpartition("="))
    try:
        least = float(figure.removesuffix("%"))
    except ValueError:
        least = math.nan
    if not 0 <= least <= 100 or (measure and measure not in MEASURES):
        raise MemdashError(f'{flag} is "{text}". Write it as 90, evidence=90 or answered=75.')
    # Read as 0.9%, a gate of 0.9 would let everything through and nobody would notice.
    return measure or None, 100 * least if least <= 1 and not figure.endswith("%") else least


def _failures(run: Run, measure: str | None, least: float) -> list[str]:
    from memdash.scoring.summary import MEASURES, is_ceiling, scored_measures, summarise

    scored = scored_measures(run)
    measure = measure or next(iter(scored), "evidence")
    name = MEASURES[measure].lower()
    if measure not in scored:
        raise MemdashError(f'--fail-under needs a score for "{name}". Label some questions first.')
    rates = {memory: each.rate(measure) for memory, each in summarise(run).items()}
    gated = [memory for memory in rates if not is_ceiling(memory)] or list(rates)
    return [
        f"Failed: {memory} has {name} for {rate.share:.1%} ({rate.hits}/{rate.total}), "
        f"under {least:g}%."
        for memory in gated
        if not (rate := rates[memory]).reaches(least)
    ]
