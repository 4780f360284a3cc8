"""Results are keyed by scenario name, so no two scenarios may share one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from memdash.conversation.model import Scenario


def with_distinct_names(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    """The same scenarios, with a name that is already in use changed to `name (2)` and so on."""
    used: set[str] = set()
    copies: Counter[str] = Counter()
    distinct = []
    for scenario in scenarios:
        name = scenario.name
        while name in used:
            copies[scenario.name] += 1
            name = f"{scenario.name} ({copies[scenario.name] + 1})"
        used.add(name)
        distinct.append(scenario if name == scenario.name else replace(scenario, name=name))
    return tuple(distinct)
