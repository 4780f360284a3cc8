"""One conversation's graph and all that the Graph page works out from it, each cached."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

from memdash.conversation.model import Query, Scenario
from memdash.core import Progress
from memdash.replay.spec import Spec
from memdash.report.graph.answer import Answer, answer_on
from memdash.report.graph.drawing import Picture, picture
from memdash.studies.graph_history import GraphHistory, graph_history, sent_for
from memdash.sweep.plan import with_tests
from memdash.ui.cache import cached

Result = TypeVar("Result")


@dataclass(frozen=True)
class GraphSource:
    scenario: Scenario
    spec: Spec  # names one memory: the graph, or its ceiling
    until: int | None = None  # the turn at which to stop

    @classmethod
    def of(cls, scenario: Scenario, spec: Spec, labelled: bool) -> "GraphSource":
        memory = "graph-oracle" if labelled else "graph"
        return cls(scenario, replace(spec, memories=(memory,), protocol="fair"))

    @property
    def labelled(self) -> bool:
        return self.spec.memories == ("graph-oracle",)

    @property
    def capped(self) -> bool:
        return self.spec.graph_cap is not None

    def history(self) -> GraphHistory:
        return self._cached(
            ("history", self.until),
            lambda report: graph_history(
                self.scenario, self.spec, until=self.until, labelled=self.labelled, progress=report
            ),
            "Building the graph",
        )

    def questions(self) -> tuple[Query, ...]:
        """The written questions, or an agent log's hindsight tests."""
        return self._cached(
            "questions",
            lambda _: with_tests([self.scenario], self.spec)[0].queries,
            "Finding the questions",
        )

    def answer(self, query: Query) -> Answer:
        sent = self._cached(
            ("sent", query.number),
            lambda _: sent_for(self.scenario, query, self.spec, labelled=self.labelled),
            "Following the question",
        )
        return answer_on(self.history(), query, sent)

    def picture(self, focus: str | None, query: Query | None, most: int | None) -> Picture:
        history, answer = self.history(), self.answer(query) if query else None
        return self._cached(
            ("picture", self.until, focus, query and query.number, most),
            lambda _: picture(history, focus, answer, most),
            "Laying out the graph",
        )

    def _cached(self, what: Hashable, compute: Callable[[Progress], Result], doing: str) -> Result:
        return cached(("graph", what, self.spec, self.scenario.digest), compute, doing)
