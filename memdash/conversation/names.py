"""Results are keyed by scenario name, so no two scenarios may share one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from memdash.conversation.model import Scenario


def with_distinct_names(scenarios: Iterable[Scenario]) -> tuple[Scenario, ...]:
    """The scenarios, with a name that is already in use changed to `name (2)`, and so on."""
    named: dict[str, Scenario] = {}
    copies: Counter[str] = Counter()
    for scenario in scenarios:
        name = scenario.name
        while name in named:
            copies[scenario.name] += 1
            name = f"{scenario.name} ({copies[scenario.name] + 1})"
        named[name] = scenario if name == scenario.name else replace(scenario, name=name)
    return tuple(named.values())
