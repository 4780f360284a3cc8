"""A run with no model, and its ladder, for any page."""

from collections.abc import Sequence

from memdash.conversation.model import Scenario
from memdash.replay.spec import Spec
from memdash.scoring.run import Run
from memdash.studies.ladder import Ladder, climb
from memdash.sweep.compare import run_benchmark
from memdash.ui.cache import cached


def run_of(scenarios: Sequence[Scenario], spec: Spec) -> Run:
    key = ("run", spec, *(each.digest for each in scenarios))
    return cached(key, lambda report: run_benchmark(scenarios, spec, report), "Comparing memories")


def ladder_of(run: Run) -> Ladder | None:
    key = ("ladder", run.spec, *(each.digest for each in run.scenarios))
    return cached(key, lambda report: climb(run, report), "Switching the graph's parts off")
