"""Results are keyed by scenario name, so no two scenarios may share one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from memdash.conversation.model import Scenario


class Names:
    """Changes a name that is already in use to `name (2)`, and so on."""

    def __init__(self) -> None:
        self._used: set[str] = set()
        self._copies: Counter[str] = Counter()

    def distinct(self, scenario: Scenario) -> Scenario:
        name = scenario.name
        while name in self._used:
            self._copies[scenario.name] += 1
            name = f"{scenario.name} ({self._copies[scenario.name] + 1})"
        self._used.add(name)
        return scenario if name == scenario.name else replace(scenario, name=name)


def with_distinct_names(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    return tuple(map(Names().distinct, scenarios))
