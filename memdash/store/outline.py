"""A conversation apart from its turns, so that a new label rewrites none of them.

Adding a question renumbers every later entry. An outline counts turns alone, so two outlines of
one conversation can be merged test by test.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import count
from typing import Any, TypeVar

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn

Member = TypeVar("Member", bound=Hashable)


@dataclass(frozen=True, kw_only=True)
class Outline:
    head: Scenario  # with no entries and no labels
    labels: tuple[FactLabel, ...]
    tests: tuple[Query, ...]  # each numbered by the turn that it follows
    turns: str  # the digest that the turns are stored under
    origin: str = ""  # the digest of the conversation as it was brought in
    position: int = 0  # orders the workspace's conversations


def outline_of(scenario: Scenario, turns: str) -> Outline:
    """`turns` is the digest that the scenario's turns are stored under."""
    place = {turn.number: index for index, turn in enumerate(scenario.turns, 1)}
    dropped = tuple(place[number] for number in scenario.dropped_tests if number in place)
    queries = (entry for entry in scenario.entries if isinstance(entry, Query))
    return Outline(
        head=replace(scenario, entries=(), labels=(), hindsight=(), dropped_tests=dropped),
        labels=tuple(replace(label, turn=place[label.turn]) for label in scenario.labels),
        tests=tuple(
            replace(query, number=query.number - asked) for asked, query in enumerate(queries, 1)
        ),
        turns=turns,
    )


def assembled(outline: Outline, turns: Sequence[Turn]) -> Scenario:
    """The conversation that `outline_of` took apart."""
    placed: list[tuple[int, Turn | Query]] = [*enumerate(turns, 1)]
    placed += ((test.number, test) for test in outline.tests)
    entries = tuple(
        entry if entry.number == number else replace(entry, number=number)
        for number, (_, entry) in enumerate(sorted(placed, key=lambda pair: pair[0]), 1)
    )
    numbers = dict(enumerate((entry.number for entry in entries if isinstance(entry, Turn)), 1))
    return replace(
        outline.head,
        entries=entries,
        labels=tuple(replace(label, turn=numbers[label.turn]) for label in outline.labels),
        dropped_tests=tuple(numbers[place] for place in outline.head.dropped_tests),
    )


def merged(base: Outline, mine: Outline, theirs: Outline) -> Outline:
    """`theirs`, with every change that led from `base` to `mine`. All have the same turns.

    A test that both added, or that one added twice, is kept once. One that both reworded is kept
    in both wordings.
    """
    tests = merged_members(*(_tests_by_turn(each) for each in (base, mine, theirs)))
    cited = {place for test in tests for place in (*test.required_fact_ids, *test.stale_fact_ids)}
    labels = _merged_labels(base, mine, theirs, cited)
    ids = {str(label.turn): label.fact_id for label in labels}
    head = {
        field.name: _merged_field(
            *(getattr(each.head, field.name) for each in (base, mine, theirs))
        )
        for field in fields(Scenario)
    }
    return replace(
        theirs,
        head=Scenario(**head),
        labels=labels,
        tests=tuple(_citing(test, ids) for test in sorted(tests, key=lambda test: test.number)),
    )


def _tests_by_turn(outline: Outline) -> tuple[Query, ...]:
    """The tests, citing turns in place of ids: two tabs may give one new id to different turns."""
    places = {label.fact_id: str(label.turn) for label in outline.labels}
    return tuple(_citing(test, places) for test in outline.tests)


def _citing(test: Query, names: dict[str, str]) -> Query:
    return replace(
        test,
        required_fact_ids=tuple(names[each] for each in test.required_fact_ids),
        stale_fact_ids=tuple(names[each] for each in test.stale_fact_ids),
    )


def _merged_labels(
    base: Outline, mine: Outline, theirs: Outline, cited: set[str]
) -> tuple[FactLabel, ...]:
    old, ours, others = ({label.turn: label for label in o.labels} for o in (base, mine, theirs))
    labels: dict[str, FactLabel] = {}
    for turn in sorted(ours.keys() | others.keys()):
        label = others.get(turn) if ours.get(turn) == old.get(turn) else ours.get(turn)
        if label is None and str(turn) in cited:
            label = ours.get(turn) or others[turn]
        if label:
            ids = (f"{label.fact_id}-{n}" if n > 1 else label.fact_id for n in count(1))
            free = next(each for each in ids if each not in labels)
            labels[free] = replace(label, fact_id=free)
    return tuple(labels.values())


def _merged_field(base: Any, mine: Any, theirs: Any) -> Any:
    if mine == base:
        return theirs
    return merged_members(base, mine, theirs) if isinstance(mine, tuple) else mine


def merged_members(
    base: Sequence[Member], mine: Sequence[Member], theirs: Sequence[Member]
) -> tuple[Member, ...]:
    """The members that neither side took out of `base`, and those that either added, once."""
    old, ours, others = Counter(base), Counter(mine), Counter(theirs)
    left = {
        member: min(ours[member], others[member]) if old[member] else max(others[member], 1)
        for member in ours | others
    }
    kept = []
    for member in (*mine, *theirs):
        if left[member]:
            left[member] -= 1
            kept.append(member)
    return tuple(kept)
