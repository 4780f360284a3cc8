"""The flags that make `memdash run` exit 1 in CI: on a low score, a high bill or a worse result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memdash.cli import engine
from memdash.cli.flags import Flags
from memdash.cli.prices import PriceFlags
from memdash.conversation.model import Scenario
from memdash.conversation.trimmed import unscored_note
from memdash.core import MemdashError
from memdash.replay.spec import Spec
from memdash.scoring.run import Run

if TYPE_CHECKING:
    from memdash.cost.pricing import Pricing


@dataclass(frozen=True)
class GateFlags:
    fail_under: Annotated[
        list[str] | None,
        Option(
            metavar="[evidence=|answered=]PERCENT",
            help="Exit 1 if any of the memories scores less. Repeatable.",
        ),
    ] = None
    fail_worse_than: Annotated[
        int | None,
        Option(metavar="RUN", help="Exit 1 if any scores less than in this saved run."),
    ] = None
    max_cost: Annotated[
        float | None,
        Option(metavar="USD", help="Exit 1 if a month of any costs more, at the prices below."),
    ] = None

    def checked(self, scenarios: Sequence[Scenario], spec: Spec, prices: PriceFlags) -> "Gate":
        """Whatever would stop the gate from working is refused before the run, not after."""
        from memdash.store.runs import load_run

        least = [least_accuracy(text, "--fail-under") for text in self.fail_under or ()]
        saved = None if self.fail_worse_than is None else load_run(self.fail_worse_than)
        if (least or saved) and (note := unscored_note(scenarios, spec.hindsight)):
            raise MemdashError(f"No score of these logs can be a gate. {note}")
        if self.max_cost is None:
            if flag := next(iter(prices.given), "").replace("_", "-"):
                raise MemdashError(f"--{flag} sets a price for --max-cost. Add that, or drop it.")
            return Gate(least, saved, None)
        if not 0 <= self.max_cost < math.inf:
            raise MemdashError(f"--max-cost is {self.max_cost:g}. Use 0 or more US dollars.")
        return Gate(least, saved, (self.max_cost, prices.pricing(scenarios, spec)))


Gates = Annotated[GateFlags, Flags.of(GateFlags)]


@dataclass(frozen=True)
class Gate:
    least: list[tuple[str | None, float]]
    saved: Run | None
    most: tuple[float, "Pricing"] | None

    def failures(self, run: Run, jobs: int) -> list[str]:
        from memdash.scoring.summary import is_ceiling

        gated = [name for name in run.spec.memories if not is_ceiling(name)] or run.spec.memories
        found = [each for least in self.least for each in _too_low(run, *least)]
        found += _worse(self.saved, run) if self.saved else ()
        found += _too_dear(run, *self.most, jobs) if self.most else ()
        return [f"Failed: {memory} {why}." for memory, why in found if memory in gated]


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


def _too_low(run: Run, measure: str | None, least: float) -> Iterator[tuple[str, str]]:
    from memdash.scoring.summary import MEASURES, scored_measures, summarise

    scored = scored_measures(run)
    measure = measure or next(iter(scored), "evidence")
    name = MEASURES[measure].lower()
    if measure not in scored:
        raise MemdashError(f'--fail-under needs a score for "{name}". Label some questions first.')
    for memory, summary in summarise(run).items():
        if not (rate := summary.rate(measure)).reaches(least):
            share = f"{rate.share:.1%} ({rate.hits}/{rate.total})"
            yield memory, f"has {name} for {share}, under {least:g}%"


def _worse(saved: Run, run: Run) -> Iterator[tuple[str, str]]:
    """A replay has no noise, so on the questions of both runs any fall counts."""
    from memdash.report.changes import changes_between
    from memdash.scoring.summary import MEASURES, rate, result

    matched = changes_between(saved, run).by_memory
    for memory in run.spec.memories:
        pairs = [(pair.before, pair.after) for pair in matched.get(memory, ())]
        scored = {m: [p for p in pairs if None not in (result(o, m) for o in p)] for m in MEASURES}
        if not any(scored.values()):
            raise MemdashError(
                f"The saved run has no score for {memory} on these questions. Save one that has."
            )
        for measure, both in scored.items():
            before, after = (rate((pair[side] for pair in both), measure) for side in (0, 1))
            if after.hits < before.hits:
                name = MEASURES[measure].lower()
                yield memory, f"has {name} for {after}, where the saved run has {before}"


def _too_dear(run: Run, most: float, pricing: "Pricing", jobs: int) -> Iterator[tuple[str, str]]:
    from memdash.cost.bills import price_requests
    from memdash.sweep.compare import request_logs

    with engine.working("Billing every request") as report:
        logs = request_logs(run.scenarios, run.spec, pricing, report, jobs)
    for bill in price_requests(logs, pricing, run.spec.memories, run):
        if bill.error or not bill.requests:
            yield bill.memory, f"has no bill ({bill.error or 'no request is sent'})"
        elif not bill.priced:
            raise MemdashError("--max-cost needs the model's price. Give it with --input-price.")
        elif bill.monthly_usd > most:
            month = f"${bill.monthly_usd:,.2f} for {bill.volume:,} sessions a month"
            yield bill.memory, f"costs {month}, over ${most:,.2f}"
