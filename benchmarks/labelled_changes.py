"""Which turns of a labelled conversation are outdated, and by which, and which stay true."""

from dataclasses import dataclass
from itertools import pairwise

from memdash.conversation.model import Scenario


@dataclass(frozen=True)
class LabelledChanges:
    outdated: set[int]  # turns
    true: set[int]
    successors: dict[int, int]  # for those outdated turns whose labels name the next value


def labelled_changes(scenario: Scenario) -> LabelledChanges:
    """A fact that no question calls stale, and no later triple replaces, stays true."""
    turn_of = {label.fact_id: label.turn for label in scenario.labels}
    outdated = {turn_of[each] for query in scenario.queries for each in query.stale_fact_ids}
    successors: dict[int, int] = {}
    for query in scenario.queries:
        if query.stale_fact_ids and len(query.required_fact_ids) == 1:
            told = (*query.stale_fact_ids, *query.required_fact_ids)
            successors |= pairwise(sorted({turn_of[each] for each in told}))
    latest: dict[tuple[str, str], int] = {}
    for label in scenario.labels:
        if fact := label.triple:
            before = latest.get((fact.subject, fact.predicate))
            if before and (before in outdated or fact.negated):
                successors.setdefault(before, label.turn)
            latest[fact.subject, fact.predicate] = label.turn
    outdated |= successors.keys()
    # A fact that is never asked about may have changed without a label's saying so.
    replaced = {
        label.turn
        for label in scenario.labels
        if label.triple and latest[label.triple.subject, label.triple.predicate] != label.turn
    }
    return LabelledChanges(outdated, set(turn_of.values()) - outdated - replaced, successors)
