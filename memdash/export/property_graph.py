"""A conversation's facts as the nodes and relationships that every export writes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memdash.conversation.model import Scenario
from memdash.conversation.values import encodable
from memdash.core import Fact
from memdash.masking import masked, masking

Properties = dict[str, str | int | bool | None]


@dataclass(frozen=True)
class PropertyGraph:
    key: str
    name: str
    revision: str  # changes whenever a fact does
    entities: tuple[Properties, ...]
    facts: tuple[Properties, ...]  # "source" and "target" are entities' keys


def property_graph(scenario: Scenario, facts: Sequence[Fact]) -> PropertyGraph:
    """The facts as rows to export. Keys follow from content, so a second export updates."""
    with masking([scenario]):  # before any key is made, or its hash could be used to guess
        shown = [replace(f, subject=masked(f.subject), object=masked(f.object)) for f in facts]
        return _graph(scenario, shown)


def _graph(scenario: Scenario, facts: Sequence[Fact]) -> PropertyGraph:
    # The name alone would let two files called "chat" replace each other, and the whole text
    # would make a conversation a stranger to itself after one more turn.
    opening = [(turn.line, str(turn.at)) for turn in scenario.turns[:1]]
    key = _digest(scenario.name, opening)
    names = dict.fromkeys(end for fact in facts for end in (fact.subject, fact.object))
    entities = tuple(_encodable({"key": _digest(key, name), "name": name}) for name in names)
    rows = {row["key"]: row for row in (_fact_row(key, fact, scenario) for fact in facts)}
    name = encodable(masked(scenario.name))
    return PropertyGraph(key, name, _digest(*rows.values()), entities, tuple(rows.values()))


def _fact_row(conversation: str, fact: Fact, scenario: Scenario) -> Properties:
    turn = scenario.turn_by_number[fact.turn]
    claim = fact.subject, fact.predicate, fact.object, fact.negated
    return _encodable(
        {
            "key": _digest(conversation, fact.turn, claim),
            "source": _digest(conversation, fact.subject),
            "target": _digest(conversation, fact.object),
            "predicate": fact.predicate,
            "negated": fact.negated,
            "turn": fact.turn,
            "superseded_at": fact.superseded_at,
            "speaker": turn.speaker,
            "at": turn.at.isoformat() if turn.at else None,
            "sentence": fact.sentence or turn.text,
        }
    )


def _encodable(row: Properties) -> Properties:
    return {
        name: encodable(value) if isinstance(value, str) else value
        for name, value in masked(row).items()
    }


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
