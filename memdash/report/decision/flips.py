"""When the recommendation would change, found by deciding again with one thing changed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from memdash.cost.bills import GAPS, Bill, bill_of
from memdash.cost.pricing import Pricing
from memdash.cost.rules import duration
from memdash.decision.points import Point
from memdash.decision.rule import TIE, Decision
from memdash.report.cost.text import amount
from memdash.report.decision.words import figures_of, name_of
from memdash.scoring.statistics import Rate
from memdash.sweep.results import PASSED, UNSCORED

_FEWEST_TO_HALVE = 4  # conversations


def flips(decision: Decision, pricing: Pricing) -> dict[str, str]:
    """Under a heading each. With no recommendation there is nothing to flip."""
    if not (choice := decision.choice):
        return {}
    found = {
        "Accuracy": _accuracy(decision, choice),
        "Cost": _cost(decision, pricing, choice),
        "Length": _length(decision, pricing, choice),
        "Cache": _cache(decision, pricing, choice),
    }
    return {heading: text for heading, parts in found.items() if (text := " ".join(parts))}


def _accuracy(decision: Decision, choice: Point) -> Iterator[str]:
    # The choice changes only where the minimum passes the lower end of some point's interval.
    looser = (decision.requiring(percent) for percent in _lower_ends(decision))
    if other := next((each for each in looser if not _holds(each, choice)), None):
        # A tie goes to the simpler memory, which may cost a little more.
        why = ", which is simpler" if other.choice and other.choice.usd > choice.usd else ""
        yield f"If {other.constraints.min_accuracy:g}% is enough, {_outcome(other)}{why}."
    else:
        yield "Asking for less changes nothing."
    most = math.floor(100 * choice.tally.interval[0])
    yield f"If you need {most + 1}% or more, {_outcome(decision.requiring(most + 1))}."


def _lower_ends(decision: Decision) -> list[int]:
    ends = {math.floor(100 * each.tally.interval[0]) for each in decision.affordable}
    return sorted((end for end in ends if end < decision.constraints.min_accuracy), reverse=True)


def _cost(decision: Decision, pricing: Pricing, choice: Point) -> Iterator[str]:
    if not choice.usd:
        return
    yield f"A session costs {amount(choice.usd / pricing.volume, choice.bill.priced)}."
    if (most := decision.constraints.max_cost) is not None:
        volume = math.floor(round(most / choice.usd * pricing.volume, 6))
        yield (
            f"It exceeds the limit at about {volume:,} sessions a month, or if prices rise "
            f"by more than {most / choice.usd - 1:.0%}."
        )


def _length(decision: Decision, pricing: Pricing, choice: Point) -> Iterator[str]:
    """How the choice fares in the shorter and the longer half of the conversations."""
    sweep, today = decision.sweep, decision.reference
    if len(sweep.scenarios) < _FEWEST_TO_HALVE or choice is today:
        return
    lengths = [len(each.turns) for each in sweep.scenarios]
    halves = np.array_split(np.argsort(lengths, kind="stable"), 2)
    for name, places in zip(("shorter", "longer"), halves, strict=True):
        marks = choice.marks[np.isin(sweep.conversation_of, places)]
        rate = Rate(int((marks == PASSED).sum()), int((marks != UNSCORED).sum()))
        facts = [f"scores {rate.percent}"] if rate.total else []
        if today and (full := _bill(decision, today, pricing, places).usd):
            change = _bill(decision, choice, pricing, places).usd / full - 1
            than = f"{abs(change):.0%} {'more' if change > 0 else 'less'} than"
            facts.append(f"costs {than if abs(change) > TIE else 'the same as'} it does today")
        span = dict.fromkeys(f"{lengths[places[at]]:,}" for at in (0, -1))
        if facts:
            yield f"In the {name} half ({' to '.join(span)} turns) it {' and '.join(facts)}."


def _cache(decision: Decision, pricing: Pricing, choice: Point) -> Iterator[str]:
    proven = [each for each in decision.candidates if decision.proven(each)]
    # Billing every point again for every gap would be slow, so each memory sends its cheapest.
    rivals = {each.set_up.memory: each for each in (*proven[::-1], choice)}.values()

    def billed(points: Iterable[Point]) -> Decision:
        return replace(decision, points=tuple(points))

    def apart(gap: float) -> Decision:
        spaced = replace(pricing, gap=gap)
        return billed(
            replace(each, bill=decision.sweep.bill(each.set_up, spaced)) for each in rivals
        )

    by_gap = [(gap, apart(gap)) for gap in GAPS]
    if all(_holds(other, choice) for _, other in by_gap):
        span = f"{duration(GAPS[0])} to {duration(GAPS[-1])}"
        yield f"It wins with requests anywhere from {span} apart."
    for _, alike in groupby(by_gap, key=lambda pair: pair[1].choice and pair[1].choice.set_up):
        gaps, (other, *_) = zip(*alike, strict=True)
        if not _holds(other, choice):
            span = " to ".join(dict.fromkeys((duration(gaps[0]), duration(gaps[-1]))))
            instead = f"use {name_of(other.choice, other)}" if other.choice else _outcome(other)
            yield f"With requests {span} apart, {instead}."
    uncached = billed(replace(each, bill=replace(each.bill, caching="off")) for each in proven)
    yield (
        "It wins with no cache."
        if _holds(uncached, choice)
        else f"With no cache, {_outcome(uncached)}."
    )


def _bill(decision: Decision, point: Point, pricing: Pricing, places: Iterable[int]) -> Bill:
    trials = decision.sweep.trials_of(point.set_up)
    return bill_of([trials[place].log for place in places], pricing)


def _holds(other: Decision, choice: Point) -> bool:
    return other.choice is not None and other.choice.set_up == choice.set_up


def _outcome(other: Decision) -> str:
    if other.choice:
        return f"use {figures_of(other.choice, other)}"
    if other.verdict == "not_enough_tests":
        return "there are not enough tests to prove any set-up"
    return "no memory meets the constraints"
