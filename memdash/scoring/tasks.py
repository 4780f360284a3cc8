"""A run as independent tasks, one for each conversation and memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memdash.conversation.model import Scenario
from memdash.core import MemdashError, Progress
from memdash.memories.options import MemoryKind
from memdash.memories.registry import memory_kind
from memdash.questions.hindsight import with_hindsight
from memdash.questions.suggest import with_probes
from memdash.replay.parts import Parts
from memdash.replay.spec import Spec
from memdash.scoring.replay import Replay, replay

Replays = dict[int, Replay]  # by budget


@dataclass(frozen=True)
class Task:
    scenario: Scenario
    kind: MemoryKind
    spec: Spec
    budgets: tuple[int, ...]

    @property
    def title(self) -> str:
        return f"{self.scenario.name}: {self.kind.label}"

    def run(self, parts: Parts) -> Replays:
        scenario, name, spec, budgets = self.scenario, self.kind.name, self.spec, self.budgets
        if spec.protocol == "article":
            from memdash.scoring.article import replay_article

            outcomes, ingest = replay_article(scenario, name, spec, parts)
            return dict.fromkeys(budgets, Replay(dict.fromkeys(budgets, outcomes), ingest))
        if self.kind.sized_by_budget:
            return {b: replay(scenario, name, replace(spec, budget=b), parts) for b in budgets}
        return dict.fromkeys(budgets, replay(scenario, name, spec, parts, budgets))


def with_tests(scenarios: Sequence[Scenario], spec: Spec) -> list[Scenario]:
    """The conversations as a run asks them: with their hindsight tests, or else with probes."""
    if spec.protocol == "article" and spec.hindsight:
        raise MemdashError("The article's protocol has no hindsight tests. Use the fair protocol.")
    setting = spec.hindsight if spec.protocol == "fair" else False
    tested = with_hindsight(scenarios, setting)
    # Among logs, one that yields no test needs no probes to stand in for its requests.
    return tested if any(each.hindsight for each in tested) else list(map(with_probes, tested))


def plan(scenarios: Sequence[Scenario], spec: Spec, budgets: Sequence[int]) -> list[Task]:
    kinds = [memory_kind(name) for name in spec.memories]
    return [Task(scenario, kind, spec, tuple(budgets)) for scenario in scenarios for kind in kinds]


def run_here(tasks: Sequence[Task], parts: Parts, progress: Progress) -> list[Replays]:
    replays = []
    for done, task in enumerate(tasks):
        progress(done / len(tasks), task.title)
        replays.append(task.run(parts))
    return replays
