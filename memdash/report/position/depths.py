"""Where in each prompt the evidence sits. A description only: it changes no score."""

from dataclasses import dataclass
from itertools import accumulate
from statistics import median
from typing import Any

from memdash.report.findings import Finding
from memdash.report.style import label
from memdash.scoring.run import Outcome, Run
from memdash.scoring.statistics import Rate

# Liu et al. 2023, "Lost in the Middle": accuracy in per cent, by the place of the one useful
# document among 20.
PUBLISHED_PLACES = (1, 5, 10, 15, 20)
PUBLISHED = {
    "GPT-3.5-Turbo": (75.8, 57.2, 53.8, 55.4, 63.2),
    "LongChat-13B": (68.6, 57.4, 55.3, 52.5, 55.0),
    "Claude-1.3": (59.9, 55.9, 56.8, 57.2, 60.1),
    "MPT-30B-Instruct": (53.7, 51.8, 52.2, 52.7, 56.3),
}
MIDDLE = (0.2, 0.8)


@dataclass(frozen=True, slots=True)
class Placement:
    """One line of evidence in one prompt."""

    outcome: Outcome
    line: int
    depth: float  # the share of the rest of the context that comes before it

    @property
    def in_middle(self) -> bool:
        return MIDDLE[0] < self.depth < MIDDLE[1]


def placements(run: Run) -> dict[str, list[Placement]]:
    """Where each line of evidence stood in its prompt, for each memory that sent any."""
    found: dict[str, list[Placement]] = {memory: [] for memory in run.spec.memories}
    for outcome in run.outcomes:
        if outcome.evidence_lines:
            starts = [0, *accumulate(len(line) for line in outcome.context)]
            for line in sorted(set(outcome.evidence_lines)):
                rest = starts[-1] - len(outcome.context[line])
                found[outcome.memory].append(Placement(outcome, line, starts[line] / (rest or 1)))
    return {memory: placed for memory, placed in found.items() if placed}


def middle_rate(placed: list[Placement]) -> Rate:
    return Rate.of(each.in_middle for each in placed)


def headline(placed: dict[str, list[Placement]], run: Run) -> Finding:
    """The page's finding. It leads with the longest prompts, where position matters most."""
    by_length = sorted(placed, key=lambda memory: -_typical_tokens(placed[memory]))

    def told(memory: str) -> str:
        tokens = _typical_tokens(placed[memory])
        return (
            f"{label(memory, run.spec)} puts {middle_rate(placed[memory]).share:.0%} of its "
            f"evidence in the middle of a prompt of about {tokens:,} tokens."
        )

    shortest = [told(by_length[-1])] if len(by_length) > 1 else []
    return Finding(told(by_length[0]), " ".join((*shortest, "Position changes no score here.")))


def placement_rows(placed: dict[str, list[Placement]], run: Run) -> list[dict[str, Any]]:
    return [
        {
            "Memory": label(memory, run.spec),
            "Conversation": each.outcome.scenario,
            "Question": each.outcome.question,
            "Depth (%)": round(100 * each.depth),
            "Line": each.line + 1,
            "Of": len(each.outcome.context),
            "Evidence": each.outcome.context[each.line],
        }
        for memory, lines in placed.items()
        for each in lines
    ]


def _typical_tokens(placed: list[Placement]) -> int:
    prompts = {(each.outcome.scenario, each.outcome.turn): each.outcome.tokens for each in placed}
    return round(median(prompts.values()))
