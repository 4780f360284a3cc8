"""A run with no model, and its ladder, for any page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memdash.conversation.model import Scenario
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.ui.cache import cached

if TYPE_CHECKING:
    from memdash.studies.ladder import Ladder


def run_of(scenarios: Sequence[Scenario], spec: Spec) -> Run:
    from memdash.sweep.compare import run_benchmark

    key = ("run", spec, *(each.digest for each in scenarios))
    return cached(key, lambda report: run_benchmark(scenarios, spec, report), "Comparing memories")


def ladder_of(run: Run) -> Ladder | None:
    from memdash.studies.ladder import climb

    key = ("ladder", run.spec, *(each.digest for each in run.scenarios))
    return cached(key, lambda report: climb(run, report), "Switching the graph's parts off")
