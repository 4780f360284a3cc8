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
    rows: list[Row] = [
        {
            "Memory": label(memory, run.spec),
            "Typical prompt (tokens)": round(median(each.tokens for each in outcomes)),
            "In the first fifth": str(Rate.of(depth <= 0.2 for depth in found)),
            MIDDLE: str(Rate.of(0.2 < depth < 0.8 for depth in found)),
            "In the last fifth": str(Rate.of(depth >= 0.8 for depth in found)),
        }
        for memory, outcomes in by_memory(run).items()
        if (found := list(depths(outcomes)))
    ]
    return sorted(rows, key=lambda row: -row["Typical prompt (tokens)"])
