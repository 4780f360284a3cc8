"""What a sweep tries, and what it keeps of each set-up."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memdash.conversation.model import Scenario
from memdash.core import MemdashError
from memdash.memories.registry import memory_kind
from memdash.memories.setting import Summary
from memdash.questions.hindsight import with_hindsight
from memdash.questions.suggest import with_probes
from memdash.replay.spec import SetUp, Spec


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that a sweep's result depends on, besides the conversations. It holds no price."""

    spec: Spec
    budgets: tuple[int, ...]
    agents: tuple[str, ...] = ()
    upkeep: bool = False  # a model's work is billed even for memories that need none
    billed: bool = True  # every request is built and sized, and not only those that are tests
    asked: bool = True  # the written questions are asked
    read: bool = False  # the reader answers them too, which takes several times as long
    explained: bool = False  # outcomes keep their text, and misses get a cause
    configured: bool = False  # the logs' agent takes no memory, and only its settings can change
    settings: tuple[SetUp, ...] = ()
    summary: Summary = field(default_factory=Summary)  # of a compaction that a setting causes
    may_drop: bool = False  # nobody asked for these memories by name
    dropped: tuple[SetUp, ...] = ()  # they cannot win, and are tried no further

    @property
    def set_ups(self) -> list[SetUp]:
        memories = (
            SetUp(name, budget)
            for name in self.spec.memories
            for budget in (self.budgets if memory_kind(name).takes_budget else (None,))
        )
        return [each for each in (*memories, *self.settings) if each not in self.dropped]

    def families(self) -> list["Plan"]:
        """This plan in parts that share no work: NAME and window+NAME read a conversation once."""
        if self.configured:
            return [self]
        groups: dict[str, list[str]] = {}
        for name in self.spec.memories:
            groups.setdefault(memory_kind(name).recalls_with or name, []).append(name)
        parts = (
            replace(
                self,
                spec=replace(self.spec, memories=tuple(names)),
                dropped=tuple(each for each in self.dropped if each.memory in names),
            )
            for names in groups.values()
        )
        return [part for part in parts if part.set_ups]


def with_tests(scenarios: Sequence[Scenario], spec: Spec) -> list[Scenario]:
    """The conversations as a run asks them: with their hindsight tests, or else with probes."""
    if spec.protocol == "article" and spec.hindsight:
        raise MemdashError("The article's protocol has no hindsight tests. Use the fair protocol.")
    setting = spec.hindsight if spec.protocol == "fair" else False
    tested = with_hindsight(scenarios, setting)
    # Among logs, one that yields no test needs no probes to stand in for its requests.
    return tested if any(each.hindsight for each in tested) else list(map(with_probes, tested))
