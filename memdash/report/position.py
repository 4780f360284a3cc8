"""Where in each prompt the evidence sits. A description only: it changes no score."""

from collections.abc import Iterable, Iterator
from statistics import median

from memdash.report.style import label
from memdash.report.tables import Row
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import by_memory

MIDDLE = "In the middle"


def depths(outcomes: Iterable[Outcome]) -> Iterator[float]:
    """For each line of evidence that was sent, the share of the other text that comes first."""
    for outcome in outcomes:
        sizes = list(map(len, outcome.context))
        for line in sorted(set(outcome.evidence_lines)):
            yield sum(sizes[:line]) / (sum(sizes) - sizes[line] or 1)


def position_rows(run: Run) -> list[Row]:
    """A row for each memory that sent evidence. The longest prompts lead, as it matters most."""
    outcomes = {memory: own for memory, own in by_memory(run).items() if own}
    typical = {memory: median(each.tokens for each in own) for memory, own in outcomes.items()}
    return [
        {
            "Memory": label(memory, run.spec),
            "Typical prompt": f"{typical[memory]:,.0f} tokens",
            "In the first fifth": str(Rate.of(depth <= 0.2 for depth in found)),
            MIDDLE: str(Rate.of(0.2 < depth < 0.8 for depth in found)),
            "In the last fifth": str(Rate.of(depth >= 0.8 for depth in found)),
        }
        for memory in sorted(typical, key=typical.__getitem__, reverse=True)
        if (found := list(depths(outcomes[memory])))
    ]
