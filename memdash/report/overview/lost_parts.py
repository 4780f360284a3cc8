"""How often each memory's requests lose each of the four parts that a step needs."""

from memdash.report.style import label
from memdash.report.tables import Row
from memdash.scoring.run import Run
from memdash.scoring.summary import summarise

EXPLANATION = (
    "The **task** is what the user has said, and the **thread** the agent's own turns since its "
    "last reply: it cannot get those back. The **values** are the ids, paths, dates and lines "
    "that it used next, and their **source** the results that held them: it can fetch those "
    "again, which is billed as one more request."
)


def lost_rows(run: Run) -> list[Row]:
    """A row for each memory; none if the run has no hindsight test."""
    return [
        {
            "Memory": label(memory, run.spec),
            "Steps kept": str(summary.evidence),
            "Conversations that lost nothing": str(summary.conversations_unharmed),
            **{f"Lost the {part}": rate.percent for part, rate in summary.lost.items()},
            "Invalid requests": f"{summary.causes['invalid_request']:,}",
        }
        for memory, summary in summarise(run).items()
        if summary.lost["task"].total
    ]
