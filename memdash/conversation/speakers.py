"""A user's correction to who speaks in a conversation."""

from collections.abc import Collection
from dataclasses import replace

from memdash.conversation.edit import renumbered
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn


def without_speakers(scenario: Scenario, names: Collection[str]) -> Scenario:
    """The lines of these become text of the turn before, or are left out where there is none.

    A turn that holds a fact or a tool call stays a turn, as its labels need it.
    """
    labels = {label.turn: label for label in scenario.labels}
    kept: list[tuple[Turn | Query, FactLabel | None]] = []
    last_turn = None  # its index in `kept`
    for entry in scenario.entries:
        label = labels.get(entry.number)
        if isinstance(entry, Query):
            kept.append((entry, None))
        elif entry.speaker not in names or label or entry.calls:
            last_turn = len(kept)
            kept.append((entry, label))
        elif last_turn is not None:
            before, its_label = kept[last_turn]
            kept[last_turn] = replace(before, text=f"{before.text}\n{entry.line}"), its_label
    return renumbered(scenario, kept)
