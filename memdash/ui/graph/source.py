"""One conversation's graph and all that the Graph page works out from it, each cached."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from memdash.api import run_benchmark
from memdash.bench.run import Outcome, Spec
from memdash.core import Progress
from memdash.report.graph.drawing import draw
from memdash.report.graph.history import GraphHistory, graph_history, question_paths
from memdash.scenario.model import Scenario
from memdash.ui.cache import cached

Result = TypeVar("Result")


@dataclass(frozen=True)
class GraphSource:
    scenario: Scenario
    spec: Spec  # names one memory: the graph, or its ceiling

    @classmethod
    def of(cls, scenario: Scenario, spec: Spec, labelled: bool) -> "GraphSource":
        memory = "graph-oracle" if labelled else "graph"
        return cls(scenario, replace(spec, memories=(memory,), protocol="fair"))

    @property
    def labelled(self) -> bool:
        return self.spec.memories == ("graph-oracle",)

    def but(self, **settings: Any) -> "GraphSource":
        return replace(self, spec=replace(self.spec, **settings))

    def history(self) -> GraphHistory:
        return self._cached(
            "history",
            lambda report: graph_history(
                self.scenario, self.spec, labelled=self.labelled, progress=report
            ),
            "Building the graph",
        )

    def path(self, question_turn: int) -> list[int]:
        """The facts that a question's context came by, as indexes into the history."""
        paths = self._cached(
            "paths",
            lambda report: question_paths(
                self.scenario, self.spec, labelled=self.labelled, progress=report
            ),
            "Following the questions",
        )
        indexes = map(self.history().index_of, paths[question_turn])
        return [index for index in indexes if index is not None]

    def outcomes(self) -> tuple[Outcome, ...]:
        return self._cached(
            "outcomes",
            lambda report: run_benchmark([self.scenario], self.spec, report).outcomes,
            "Asking the questions",
        )

    def drawing(self, entities: tuple[str, ...], path: Sequence[int]) -> dict[str, Any]:
        history = self.history()
        return self._cached(
            (entities, *path), lambda _: draw(history, entities, path), "Laying out the graph"
        )

    def _cached(self, what: Hashable, compute: Callable[[Progress], Result], doing: str) -> Result:
        return cached(("graph", what, self.spec, self.scenario.digest), compute, doing)
