"""`memdash report`: run, price and decide, and write the memo."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memdash.bench.run import Run
from memdash.bench.spec import Spec
from memdash.cli import engine, options, output, settings
from memdash.cli.prices import Prices
from memdash.cli.run import least_accuracy
from memdash.scenario.model import Scenario

if TYPE_CHECKING:
    from memdash.cost.pricing import Pricing
    from memdash.report.memo.case import Case


def command(
    *,
    files: options.Files = None,
    encoding: options.Encoding = None,
    path: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it.")
    ] = Path("memo.html"),
    min_accuracy: Annotated[
        str | None,
        typer.Option(
            metavar="[evidence=|answered=]PERCENT", help="The least accuracy. [default: 80]"
        ),
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="The most to spend in a month.")
    ] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Leave the conversations' words and names out.")
    ] = False,
    spec: Annotated[Spec, settings.all_but("protocol")],
    prices: Prices,
    model: engine.Model,
    workers: engine.Workers,
) -> None:
    """Write a recommendation for your constraints, as one HTML file."""
    from memdash.report.memo.decision import Constraints, decide
    from memdash.report.memo.document import write_memo
    from memdash.report.memo.rerun import input_files
    from memdash.report.memo.verdict import constraints_text, option_rows, verdict_of

    constraints = Constraints(max_cost=max_cost)
    if min_accuracy is not None:
        measure, least = least_accuracy(min_accuracy, "--min-accuracy")
        constraints = replace(constraints, measure=measure, min_accuracy=least)
    scenarios = options.load_scenarios(files, encoding)
    output.check_destination(path, files or ())
    pricing = prices.pricing(scenarios, spec)
    case = _priced(engine.execute(scenarios, spec, model, workers), pricing, workers.jobs or 1)
    decision = decide(case.run, case.bills, constraints)
    with output.progress("Writing the memo"):
        memo = write_memo(case, constraints, input_files(files or ()), text=not no_text)
    output.write_file(path, memo)
    verdict = verdict_of(decision)
    output.print_text("\n".join((verdict.headline, verdict.reason, *verdict.notes, "")))
    output.print_rows(option_rows(decision), constraints_text(decision))


def _priced(run: Run, pricing: "Pricing", jobs: int) -> "Case":
    from memdash.bench.parts import build_parts
    from memdash.cost.requests import RequestLog, replay_requests
    from memdash.report.memo.case import build_case
    from memdash.scenario.exchanges import repeated

    def replay(scenarios: Sequence[Scenario], times: int) -> tuple[RequestLog, ...]:
        played = [repeated(scenario, times) for scenario in scenarios]
        with engine.working("Replaying the requests") as report:
            parts = build_parts(run.spec, report)
            return replay_requests(
                played, run.spec, parts, pricing.agents, pricing.upkeep, report, jobs=jobs
            )

    return build_case(run, run.spec, pricing, replay)
