"""`memdash decide`: the cheapest memory and budget that keep what the agent needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memdash.cli import engine, options, output, settings
from memdash.cli.confirm import Agent, confirmations_document, print_confirmations
from memdash.cli.flags import Flags
from memdash.cli.gate import least_accuracy
from memdash.cli.prices import Prices
from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.replay.spec import Spec

if TYPE_CHECKING:
    from memdash.cost.pricing import Pricing
    from memdash.decision.rule import Constraints, Decision


@dataclass(frozen=True)
class WantedFlags:
    min_accuracy: Annotated[
        str | None,
        Option(
            metavar="[evidence=|answered=]PERCENT",
            help="What the lower end of a set-up's 95% interval must reach. "
            "[default: 90 with hindsight tests, else 80]",
        ),
    ] = None
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="The most to spend in a month.")
    ] = None
    memory: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Try only these memories. [default: all the sensible ones]"),
    ] = None
    budget: Annotated[
        list[str] | None,
        Option(metavar="N,N", help="Try only these budgets. [default: eight that suit the input]"),
    ] = None
    everything: Annotated[
        bool, Option("--all", help="On large input, take no sample and drop no set-up early.")
    ] = False

    def constraints(self, scenarios: Sequence[Scenario], spec: Spec) -> "Constraints":
        from memdash.decision.rule import Constraints, default_accuracy

        if self.min_accuracy is None:
            return Constraints(default_accuracy(scenarios, spec), max_cost=self.max_cost)
        measure, least = least_accuracy(self.min_accuracy, "--min-accuracy")
        return Constraints(least, measure or "evidence", self.max_cost)

    @property
    def memories(self) -> tuple[str, ...]:
        return settings.memory_names(self.memory)

    @property
    def budgets(self) -> tuple[int, ...]:
        return options.whole_numbers(self.budget, "--budget", "500,2000")


Wanted = Annotated[WantedFlags, Flags.of(WantedFlags)]
Settings = Annotated[Spec, settings.all_but("memories", "budget", "protocol")]


def command(
    *,
    files: options.Files = None,
    reading: options.ReadingFlags,
    wanted: Wanted,
    spec: Settings,
    prices: Prices,
    model: engine.Model,
    agent: Agent,
    workers: engine.Workers,
    as_json: options.Json = False,
) -> None:
    """Find the cheapest memory and budget that keep what the agent needs."""
    from memdash.report.decision.document import decision_document

    scenarios = options.load_scenarios(files, reading)
    pricing = prices.pricing(scenarios, spec)
    check, model = agent.split(model, scenarios)
    if model.llm:
        raise MemdashError("Only the role agent serves a decision. Give the others to memdash run.")
    model.refuse_without_job("agent")
    decision = swept(scenarios, wanted, spec, pricing, workers)
    if not as_json:
        print_verdict(decision, pricing)
        _print_next_steps(decision, pricing)
    chosen = [decision.choice.set_up] if decision.choice else []
    confirmed = check.run(chosen, decision.sweep.spec) if check else []
    if as_json:
        output.print_json(decision_document(decision, pricing) | confirmations_document(confirmed))
    else:
        print_confirmations(confirmed)


def swept(
    scenarios: Sequence[Scenario],
    wanted: WantedFlags,
    spec: Spec,
    pricing: "Pricing",
    workers: engine.WorkerFlags,
) -> "Decision":
    """Tries every set-up, with its progress on stderr."""
    from memdash.decision.plan import plan_for
    from memdash.decision.points import points_of
    from memdash.decision.rule import Decision
    from memdash.decision.search import search

    constraints = wanted.constraints(scenarios, spec)
    plan = plan_for(
        scenarios,
        spec,
        pricing,
        memories=wanted.memories,
        budgets=wanted.budgets,
        measure=constraints.measure,
    )
    if not plan.configured:
        output.note(f"Budgets: {', '.join(f'{budget:,}' for budget in plan.budgets)}")
    with engine.working("Trying every set-up") as report:
        result = search(
            scenarios,
            plan,
            pricing,
            constraints,
            report,
            everything=wanted.everything,
            jobs=workers.jobs,
            cluster=workers.dask,
        )
    return Decision(result, points_of(result, pricing, constraints.measure), constraints)


def print_verdict(decision: "Decision", pricing: "Pricing") -> None:
    """The recommendation, the points nearest to it, and on stderr the caveats."""
    from memdash.report.decision import words
    from memdash.report.decision.caveats import caveats

    verdict = words.verdict_of(decision)
    output.print_text("\n".join((verdict.headline, verdict.reason, *verdict.notes, "")))
    rows = words.point_rows(words.telling_points(decision), decision)
    output.print_rows(rows, f"{words.constraints_text(decision)}: {words.scope(decision)}")
    for caveat in caveats(decision, pricing):
        output.note(caveat)


def _print_next_steps(decision: "Decision", pricing: "Pricing") -> None:
    from textwrap import indent

    from memdash.report.decision.adoption import adoption
    from memdash.report.decision.losses import losses_of

    if losses := losses_of(decision):
        output.print_text(f"\n{losses.title}\n{losses.finding}")
        for loss in losses.examples:
            output.print_text(f"  {loss.place}. {loss.what}")
            for turn, line in loss.sources:
                output.print_text(f"    Turn {turn:,}, {line}")
    if steps := adoption(decision, pricing):
        output.print_text("\nHow to adopt it")
        for step in steps:
            output.print_text(f"{step.explanation}\n\n{indent(step.code, '    ')}")
