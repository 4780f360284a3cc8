"""When the recommendation would change, found by deciding again with one thing changed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from memdash.cost.bills import GAPS, price_requests
from memdash.cost.requests import BASELINE
from memdash.report.cost.text import dollars, duration
from memdash.report.memo.case import Case
from memdash.report.memo.decision import Decision, Option
from memdash.report.memo.verdict import figures_of, name_of
from memdash.report.summary import summarise
from memdash.scenario.receipt import counted


def flips(case: Case, decision: Decision) -> dict[str, str]:
    """Under a heading each. With no recommendation there is nothing to flip."""
    if not (choice := decision.choice):
        return {}
    found = {
        "Accuracy": _accuracy(decision, choice),
        "Budget": _budget(decision, choice),
        "Cost": _cost(case, decision, choice),
        "Length": _length(case, decision, choice),
        "Cache": _cache(case, decision, choice),
    }
    return {heading: text for heading, parts in found.items() if (text := " ".join(parts))}


def _accuracy(decision: Decision, choice: Option) -> Iterator[str]:
    # The choice can change only where the least accuracy passes some memory's own.
    for option in sorted(decision.candidates, key=lambda each: -each.share):
        if not decision.accurate(option):
            other = decision.requiring(100 * option.share).choice
            if other and other is not choice:
                yield f"If {_at_most(option)} is enough, use {figures_of(other, decision)}."
                break
    else:
        yield "Asking for less changes nothing."
    if choice.share < 1:
        stricter = decision.requiring(100 * (choice.rate.hits + 0.5) / choice.rate.total)
        yield f"If you need more than {_at_most(choice)}, {_outcome(stricter)}."


def _budget(decision: Decision, choice: Option) -> Iterator[str]:
    """The cheapest memory that falls short only by the evidence that did not fit."""
    summaries = summarise(decision.run)
    for option in decision.candidates if decision.measure == "evidence" else ():
        cut = summaries[option.memory].causes["over_budget"]
        roomier = replace(option, rate=replace(option.rate, hits=option.rate.hits + cut))
        if option.usd < choice.usd and not decision.accurate(option) and decision.accurate(roomier):
            yield (
                f"{name_of(option, decision)} lost {counted(cut, 'question')} to the budget of "
                f"{decision.run.spec.budget:,} tokens. A larger one could take it as far as "
                f"{roomier.rate.percent}, at a higher bill."
            )
            return


def _cost(case: Case, decision: Decision, choice: Option) -> Iterator[str]:
    most = decision.constraints.max_cost
    if most is not None and choice.usd:
        volume = math.floor(round(most / choice.usd * case.pricing.volume, 6))
        yield (
            f"It exceeds the limit above {volume:,} conversations a month, or if prices rise by "
            f"more than {most / choice.usd - 1:.0%}."
        )
    elif choice.usd:
        each = dollars(choice.usd / case.pricing.volume)
        yield f"Volume moves every bill alike and changes nothing; a conversation costs {each}."


def _length(case: Case, decision: Decision, choice: Option) -> Iterator[str]:
    bill = next(bill for bill in case.bills if bill.memory == choice.memory)
    history = next((each for each in decision.candidates if each.memory == BASELINE), None)
    turn = bill.break_even_turn
    if history and decision.accurate(history) and turn and turn > bill.turns[0]:
        yield f"In conversations that end before turn {turn:,}, full history costs about as little."
    if case.longer_logs:
        longer = decision.billed(price_requests(case.longer_logs, case.pricing))
        if _holds(longer, choice):
            yield f"At {case.times} times the length it still wins, if its accuracy holds."
        else:
            yield f"At {case.times} times the length, if accuracy holds, {_outcome(longer)}."


def _cache(case: Case, decision: Decision, choice: Option) -> Iterator[str]:
    by_gap = [
        (
            gap,
            decision.billed(
                price_requests(case.logs, replace(case.pricing, gap=gap), run=case.run)
            ),
        )
        for gap in GAPS
    ]
    uncached = decision.billed([replace(bill, caching="off") for bill in case.bills])
    if all(_holds(other, choice) for _, other in by_gap):
        span = f"{duration(GAPS[0])} to {duration(GAPS[-1])}"
        also = ", and with no cache" if _holds(uncached, choice) else ""
        yield f"It wins with requests anywhere from {span} apart{also}."
    elif _holds(uncached, choice):
        yield "It wins with no cache."
    for _, alike in groupby(by_gap, key=lambda pair: pair[1].choice and pair[1].choice.memory):
        gaps, decisions = zip(*alike, strict=True)
        if not _holds(decisions[0], choice):
            span = " to ".join(dict.fromkeys((duration(gaps[0]), duration(gaps[-1]))))
            yield f"With requests {span} apart, {_outcome(decisions[0], figures=False)}."
    if not _holds(uncached, choice):
        yield f"With no cache, {_outcome(uncached)}."


def _holds(other: Decision, choice: Option) -> bool:
    return other.choice is not None and other.choice.memory == choice.memory


def _outcome(other: Decision, *, figures: bool = True) -> str:
    if not other.choice:
        return "no memory meets the constraints"
    return f"use {(figures_of if figures else name_of)(other.choice, other)}"


def _at_most(option: Option) -> str:
    """Rounded down, so that asking for this figure lets the memory in."""
    return f"{1000 * option.rate.hits // option.rate.total / 10:g}%"
