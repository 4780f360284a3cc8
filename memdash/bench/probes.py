"""Stand-in questions, so that a conversation with none still gets its tokens and latency."""

from collections.abc import Sequence
from dataclasses import replace

from memdash.scenario.model import Query, Scenario

PROBE = "probe"
_IN_ALL = 200
_FEWEST, _MOST = 3, 20  # for one conversation
_MOST_CHARACTERS = 300


def with_probes(scenarios: Sequence[Scenario]) -> tuple[Scenario, ...]:
    """If none has a question, each asks some of its own messages again at its end, unscored.

    Beside real questions they would blur the mean that stands next to the accuracy.
    """
    if any(scenario.queries for scenario in scenarios):
        return tuple(scenarios)
    return tuple(
        _probed(each, min(max(_IN_ALL // len(scenarios), _FEWEST), _MOST)) for each in scenarios
    )


def _probed(scenario: Scenario, most: int) -> Scenario:
    turns = [turn for turn in scenario.turns if turn.role == "user"] or scenario.turns
    count = min(most, len(turns))
    spread = (turns[index * len(turns) // count] for index in range(count))
    probes = (
        Query(number, turn.speaker, turn.text[:_MOST_CHARACTERS], PROBE)
        for number, turn in enumerate(spread, len(scenario.entries) + 1)
    )
    return replace(scenario, entries=(*scenario.entries, *probes))
