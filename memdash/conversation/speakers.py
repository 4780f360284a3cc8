"""A user's corrections to who speaks in a conversation."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from memdash.conversation.edit import renumbered
from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn


def with_speakers(
    scenario: Scenario, same_as: Mapping[str, str], not_speakers: Collection[str] = ()
) -> Scenario:
    """The conversation with each speaker in `same_as` renamed to the one that it names.

    The lines of `not_speakers` become text of the turn before, or are left out where there is
    none. A turn that holds a fact or a tool call stays a turn, as its labels need it.
    """
    labels = {label.turn: label for label in scenario.labels}
    roles = {turn.speaker: turn.role for turn in scenario.turns}
    kept: list[tuple[Turn | Query, FactLabel | None]] = []
    last_turn = None  # its index in `kept`
    for entry in scenario.entries:
        label, name = labels.get(entry.number), _final_name(entry.speaker, same_as)
        if isinstance(entry, Query):
            kept.append((replace(entry, speaker=name), None))
        elif entry.speaker not in not_speakers or label or entry.calls:
            last_turn = len(kept)
            role = entry.role if name == entry.speaker else roles.get(name)
            kept.append((replace(entry, speaker=name, role=role), label))
        elif last_turn is not None:
            before, its_label = kept[last_turn]
            kept[last_turn] = replace(before, text=f"{before.text}\n{entry.line}"), its_label
    return renumbered(scenario, kept)


def _final_name(name: str, same_as: Mapping[str, str]) -> str:
    """Where a chain of merges ends. In a circle, all get the same name."""
    chain = [name]
    while (name := same_as.get(name, name)) not in chain:
        chain.append(name)
    return min(chain[chain.index(name) :])
