"""`memdash report`: run, price and decide, and write the memo."""

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memdash.bench.run import Run
from memdash.cli import cost, engine, options, output
from memdash.cli.run import least_accuracy
from memdash.memories.options import DEFAULT_BUDGET
from memdash.scenario.model import Scenario

if TYPE_CHECKING:
    from memdash.cost.pricing import Pricing
    from memdash.report.memo.case import Case

_PRICING_FLAGS = (
    "model price_date input_price output_price read_multiplier write_multiplier ttl min_cacheable "
    "cache_step storage_price tier_above tier_input_price tier_output_price gap agents upkeep "
    "upkeep_input_price upkeep_output_price volume"
).split()


def _with_pricing_flags(function: Callable[..., None]) -> Callable[..., None]:
    """Declares `memdash cost`'s flags in place of `**prices`, so that the two cannot differ."""
    *own, _ = inspect.signature(function).parameters.values()
    theirs = inspect.signature(cost.command).parameters
    function.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [*own, *(theirs[name] for name in _PRICING_FLAGS)]
    )
    return function


@_with_pricing_flags
def command(
    files: options.Files = None,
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
    memory: options.Memories = None,
    budget: options.Budget = DEFAULT_BUDGET,
    embeddings: options.Embeddings = False,
    tokenizer: options.Tokenizer = None,
    context_limit: options.ContextLimit = None,
    graph_cap: options.GraphCap = None,
    alias: options.Aliases = None,
    many_valued: options.ManyValued = None,
    one_valued: options.OneValued = None,
    llm: engine.Llm = None,
    llm_url: engine.LlmUrl = None,
    llm_model: engine.LlmModel = None,
    llm_key: engine.LlmKey = None,
    llm_concurrency: engine.LlmConcurrency = None,
    yes: engine.Yes = False,
    jobs: engine.Jobs = 1,
    system: Annotated[
        int | None, typer.Option(metavar="N", help="Tokens of system prompt. [default: the file's]")
    ] = None,
    **prices: Any,
) -> None:
    """Write a recommendation for your constraints, as one HTML file."""
    from memdash.cost.pricing import Pricing
    from memdash.report.memo.decision import Constraints, decide
    from memdash.report.memo.document import write_memo
    from memdash.report.memo.rerun import input_files
    from memdash.report.memo.verdict import constraints_text, option_rows, verdict_of
    from memdash.scenario.exchanges import find_agents

    constraints = Constraints(max_cost=max_cost)
    if min_accuracy is not None:
        measure, least = least_accuracy(min_accuracy, "--min-accuracy")
        constraints = replace(constraints, measure=measure, min_accuracy=least)
    spec = options.build_spec(
        memory,
        aliases=alias,
        many_valued=many_valued,
        one_valued=one_valued,
        budget=budget,
        embeddings=embeddings,
        tokenizer=tokenizer,
        context_limit=context_limit,
        graph_cap=graph_cap,
    )
    scenarios = options.load_scenarios(files)
    output.check_destination(path, files or ())
    prices |= {
        "price_date": prices["price_date"] and prices["price_date"].date(),
        "agents": find_agents(scenarios, prices["agents"] or ()),
        "system": system,
        "context_limit": context_limit,
    }
    pricing = Pricing(**{name: value for name, value in prices.items() if value is not None})
    _ = pricing.tariff  # an unknown model is refused before the slow work
    run = engine.execute(
        scenarios,
        spec,
        llm=llm,
        llm_url=llm_url,
        llm_model=llm_model,
        llm_key=llm_key,
        llm_concurrency=llm_concurrency,
        yes=yes,
        jobs=jobs,
    )
    case = _priced(run, pricing, jobs)
    decision = decide(run, case.bills, constraints)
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
        # What a plug-in prints must not land among the results.
        with redirect_stdout(sys.stderr), output.progress("Replaying the requests") as report:
            parts = build_parts(run.spec, report)
            return replay_requests(
                played, run.spec, parts, pricing.agents, pricing.upkeep, report, jobs=jobs
            )

    return build_case(run, run.spec, pricing, replay)
