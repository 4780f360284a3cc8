"""The same figures without the conversations' words, so that no later step can let one out.

Records are rebuilt from the fields that are known to be safe: a field added later stays behind.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Fact, Turn
from memdash.decision.case import Case
from memdash.memories.graph import Change
from memdash.replay.spec import CORRECTIONS
from memdash.scoring.run import Outcome, Run
from memdash.scoring.summary import TYPE_MEANINGS
from memdash.studies.graph_history import GraphHistory

_WITHHELD = "(left out)"
# A type is any label that a file gives, so it may name a customer or a project.
_KNOWN_TYPES = frozenset((*TYPE_MEANINGS, "single-hop", "multi-hop", "temporal", "open-domain"))
_SAFE_OUTCOME_FIELDS = (
    "memory turn tokens latency_ms evidence_found correct cause unanswerable lucky evidence_lines "
    "stale_lines has_stale suggested generated f1 aside distance evidence_share "
    "context_tokens lost"
).split()


def redacted_case(case: Case) -> Case:
    """Its run and logs are blank. Its decision is not: ask for that one's words without text."""
    run = case.run
    names = _numbered("Conversation", (scenario.name for scenario in run.scenarios))
    types = _numbered("type", sorted({each.query_type for each in run.outcomes} - _KNOWN_TYPES))
    outcomes = tuple(
        Outcome(
            scenario=names[each.scenario],
            question="",
            query_type=types.get(each.query_type, each.query_type),
            context=(),
            needs=(_WITHHELD,) * len(each.needs),
            error=each.error and _WITHHELD,
            **{name: getattr(each, name) for name in _SAFE_OUTCOME_FIELDS},
        )
        for each in run.outcomes
    )
    ingests = tuple(
        replace(each, scenario=names[each.scenario], error=each.error and _WITHHELD)
        for each in run.ingests
    )
    logs = tuple(
        replace(log, scenario=names[log.scenario], error=log.error and _WITHHELD)
        for log in case.logs
    )
    scenarios = tuple(_blank(each, names[each.name]) for each in run.scenarios)
    emptied: dict[str, Any] = {name: () for name, _ in CORRECTIONS}
    spec = replace(run.spec, **emptied)
    return replace(case, run=Run(spec, scenarios, outcomes, ingests), logs=logs)


def redacted_graph(history: GraphHistory, name: str) -> GraphHistory:
    """Its shape and its changes over time, with a number for each entity and relation."""
    ends = (end for fact in history.facts for end in (fact.subject, fact.object))
    entities = _numbered("Entity", ends)
    relations = _numbered("RELATION", (fact.predicate for fact in history.facts))

    def blank(fact: Fact) -> Fact:
        return Fact(
            entities.get(fact.subject, _WITHHELD),
            relations.get(fact.predicate, _WITHHELD),
            entities.get(fact.object, _WITHHELD),
            fact.turn,
            fact.negated,
            fact.superseded_at,
            is_record=fact.is_record,
            is_link=fact.is_link,
        )

    def blank_change(change: Change) -> Change:
        old, new = change.old and blank(change.old), blank(change.new)
        subject = entities.get(change.subject, _WITHHELD)
        was, now = (
            each and entities.get(each, "…") for each in (change.old_value, change.new_value)
        )
        return Change(subject, (old or new).predicate, was, now, change.turn, old, new)

    return GraphHistory(
        _blank(history.scenario, name),
        tuple(map(blank, history.facts)),
        tuple(map(blank_change, history.changes)),
        (),
        history.last_turn,
    )


def _blank(scenario: Scenario, name: str) -> Scenario:
    speakers = _numbered("Speaker", (entry.speaker for entry in scenario.entries))
    facts = _numbered("fact", (label.fact_id for label in scenario.labels))
    entries = tuple(
        Turn(entry.number, speakers[entry.speaker], "")
        if isinstance(entry, Turn)
        else Query(
            entry.number,
            speakers[entry.speaker],
            "",
            required_fact_ids=tuple(facts[fact_id] for fact_id in entry.required_fact_ids),
        )
        for entry in scenario.entries
    )
    labels = tuple(FactLabel(facts[label.fact_id], label.turn) for label in scenario.labels)
    return Scenario(name, entries, labels)


def _numbered(noun: str, names: Iterable[str]) -> dict[str, str]:
    return {name: f"{noun} {number}" for number, name in enumerate(dict.fromkeys(names), 1)}
