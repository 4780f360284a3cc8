"""`memdash report`: decide, and write the memo."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import decide, engine, options
from memdash.cli.destination import check_destination, write_file
from memdash.cli.prices import Prices
from memdash.core import MemdashError
from memdash.paths import app_folder


def command(
    *,
    files: options.Files = None,
    reading: options.ReadingFlags,
    path: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it.")
    ] = Path("memo.html"),
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave the conversations' words and names out.")
    ] = False,
    wanted: decide.Wanted,
    spec: decide.Settings,
    prices: Prices,
    model: engine.Model,
    workers: engine.Workers,
) -> None:
    """Write the decision as a memo, in one HTML file.

    With --memory and one --budget, or with --llm, it compares just those memories at that budget.
    """
    from memdash.decision.points import points_of
    from memdash.decision.rule import Decision
    from memdash.report.memo.document import write_memo
    from memdash.report.memo.rerun import Origin, input_files
    from memdash.sweep.compare import request_logs
    from memdash.sweep.results import Sweep

    memories, budgets = wanted.memories, wanted.budgets
    check_destination(path, files or [app_folder() / "scenarios"])
    scenarios, receipts = options.load_with_receipts(files, reading)
    pricing = prices.pricing(scenarios, spec)
    if model != engine.ModelFlags() or (memories and len(budgets) == 1):
        if len(budgets) > 1:
            raise MemdashError("A memo with a language model takes one --budget. Give one.")
        memories, budgets = memories or spec.memories, budgets or (spec.budget,)
        spec = replace(spec, memories=memories, budget=budgets[0])
        constraints = wanted.constraints(scenarios, spec)
        run = engine.execute(scenarios, spec, model, workers)
        with engine.working("Replaying the requests") as report:
            logs = request_logs(scenarios, run.spec, pricing, report, workers.jobs or 1)
        sweep = Sweep.of_run(run, logs)
        decision = Decision(sweep, points_of(sweep, pricing, constraints.measure, run), constraints)
    else:
        run, decision = None, decide.swept(scenarios, wanted, spec, pricing, workers)
    origin = Origin(
        files=input_files(files or ()),
        receipts=receipts,
        reading=reading,
        memories=memories,
        budgets=budgets,
        everything=wanted.everything,
    )
    with engine.working("Writing the memo"):
        memo = write_memo(decision, pricing, origin, run, text=not no_text)
    write_file(path, memo)
    decide.print_verdict(decision, pricing)
