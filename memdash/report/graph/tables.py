"""A graph's history as rows and sentences, for the dashboard and the command line."""

from collections.abc import Iterable

from memdash.conversation.model import Scenario
from memdash.core import Fact
from memdash.english.counts import counted
from memdash.studies.graph_history import GraphHistory

Row = dict[str, str | int | None]

MAY_BE_WRONG = (
    "Facts are read by rules and may be wrong. Click an entity for their sources, or to strike one."
)
ENGLISH_ONLY = (
    "The rules that find facts are for English. Turns in other languages are still kept and "
    "searched, but add few facts or none."
)


def relation(fact: Fact) -> str:
    return f"{'NOT ' * fact.negated}{relation_name(fact.predicate)}"


def relation_name(predicate: str) -> str:
    """In lower case, but for codes: FLIGHTS_HAT028 is "flights HAT028"."""
    return " ".join(word.lower() if word.isalpha() else word for word in predicate.split("_"))


def statement(fact: Fact) -> str:
    return f"{fact.subject} {relation(fact)} {fact.object}"


def fact_rows(facts: Iterable[Fact], scenario: Scenario) -> list[Row]:
    turns = scenario.turn_by_number
    return [
        {
            "Turn": fact.turn,
            "Subject": fact.subject,
            "Relation": relation(fact),
            "Object": fact.object,
            "Superseded by turn": fact.superseded_at,
            "Source": f"{turns[fact.turn].speaker}: {fact.sentence or turns[fact.turn].text}",
        }
        for fact in facts
    ]


def growth_finding(history: GraphHistory) -> str:
    opening = f"By turn {history.last_turn:,}, the graph holds"
    if not history.facts:
        return f"{opening} no facts."
    held = counted(len(history.facts), "labelled fact" if history.labelled else "fact")
    entities, changes = len(history.entities), len(history.changes)
    changed = {0: "nothing has", 1: "1 value has"}.get(changes, f"{changes:,} values have")
    return (
        f"{opening} {held} about "
        f"{entities:,} {'entity' if entities == 1 else 'entities'}; {changed} changed."
    )
