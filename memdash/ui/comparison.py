"""A run with no model, in two steps, so that a page can draw the evidence before the answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memdash import head_start
from memdash.conversation.model import Scenario
from memdash.core import Progress
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.ui.cache import Result, cached

if TYPE_CHECKING:
    from memdash.studies.ladder import Ladder


def in_steps(scenarios: Sequence[Scenario], spec: Spec) -> tuple[Run, Callable[[], Run]]:
    """The run with its evidence, and a function that adds the answers."""

    def find_evidence(progress: Progress) -> Run:
        from memdash.api import run_for_evidence

        return run_for_evidence(scenarios, spec, progress)

    def read(progress: Progress) -> Run:
        from memdash.api import with_answers

        return with_answers(run, progress)

    run = step("evidence", scenarios, spec, find_evidence, "Comparing memories")
    if spec.protocol == "article":  # each memory has answered for itself
        return run, lambda: run
    return run, lambda: step("answers", scenarios, spec, read, "Reading the prompts")


def step(
    name: str,
    scenarios: Sequence[Scenario],
    spec: Spec,
    compute: Callable[[Progress], Result],
    doing: str,
) -> Result:
    """`cached`, for what the head start may have worked out already."""
    key = (name, spec, *(scenario.digest for scenario in scenarios))
    return cached(key, lambda at: head_start.result(name, scenarios, spec) or compute(at), doing)


def ladder_of(run: Run) -> Ladder | None:
    from memdash.studies.ladder import climb

    doing = "Switching the graph's parts off"
    return step("ladder", run.scenarios, run.spec, lambda report: climb(run, report), doing)
