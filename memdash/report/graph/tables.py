"""A graph's history as rows and sentences, for the dashboard and the command line."""

from collections.abc import Iterable, Sequence

from memdash.conversation.model import Scenario
from memdash.core import Fact
from memdash.english.counts import counted
from memdash.scoring.run import Outcome
from memdash.scoring.summary import rate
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
    return [
        {
            "Turn": fact.turn,
            "Subject": fact.subject,
            "Relation": relation(fact),
            "Object": fact.object,
            "Superseded by turn": fact.superseded_at,
            "Source": _source(fact, scenario),
        }
        for fact in facts
    ]


def change_rows(history: GraphHistory) -> list[Row]:
    return [
        {
            "Turn": change.turn,
            "Speaker": history.scenario.turn_by_number[change.new.turn].speaker,
            "Subject": change.subject,
            "Relation": relation_name(change.predicate),
            "Old value": change.old_value,
            "New value": change.new_value,
            "Old turn": change.old.turn if change.old else None,
            "Old source": _source(change.old, history.scenario) if change.old else None,
            "New source": _source(change.new, history.scenario),
        }
        for change in history.changes
    ]


def dropped_rows(history: GraphHistory) -> list[Row]:
    """The turns that the cap dropped. Those that some question needs come first."""
    scenario = history.scenario
    needed: dict[int, list[str]] = {}
    for query in scenario.queries:
        for fact_id in query.required_fact_ids:
            needed.setdefault(scenario.label_by_id[fact_id].turn, []).append(query.text)
    return [
        {"Turn": turn.number, "Dropped": turn.line, "Evidence for": " ".join(questions or ())}
        for turn, questions in sorted(
            ((turn, needed.get(turn.number)) for turn in history.dropped),
            key=lambda pair: pair[1] is None,
        )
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


def cap_finding(
    capped: GraphHistory, with_cap: Sequence[Outcome], without: Sequence[Outcome]
) -> str:
    turns = len(capped.scenario.turns)
    if not capped.dropped:
        return f"The cap dropped nothing: all {counted(turns, 'turn')} fit."
    dropped = f"The cap dropped {len(capped.dropped):,} of {counted(turns, 'turn')}."
    if not rate(without, "evidence").total:
        return f"{dropped} Label some questions to see what that costs in evidence."
    return (
        f"{dropped} Evidence found: {rate(with_cap, 'evidence')} with it, "
        f"{rate(without, 'evidence')} without."
    )


def lost_questions(changed: Sequence[Outcome], baseline: Sequence[Outcome]) -> list[Row]:
    return [
        {"Turn": after.turn, "Question that lost its evidence": after.question}
        for after, before in zip(changed, baseline, strict=True)
        if before.evidence_found and not after.evidence_found
    ]


def graph_figures(history: GraphHistory, outcomes: Sequence[Outcome]) -> dict[str, str]:
    """The figures that a correction can move."""
    superseded = sum(fact.superseded_at is not None for fact in history.facts)
    return {
        "Entities": f"{len(history.entities):,}",
        "Current facts": f"{len(history.facts) - superseded:,}",
        "Superseded facts": f"{superseded:,}",
        "Evidence found": str(rate(outcomes, "evidence")),
    }


def _source(fact: Fact, scenario: Scenario) -> str:
    turn = scenario.turn_by_number[fact.turn]
    return f"{turn.speaker}: {fact.sentence or turn.text}"
