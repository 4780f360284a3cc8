"""A decision in sentences and rows: the same on the page, in the terminal and in the memo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from memdash.decision.points import Point
from memdash.decision.rule import TIE, Decision, Shortfall
from memdash.english.counts import counted
from memdash.memories.registry import memory_kind
from memdash.report.cost.text import dollars
from memdash.report.findings import FAVOURS_KEYWORDS, p_value
from memdash.report.style import label
from memdash.scoring.statistics import Rate
from memdash.scoring.summary import MEASURES


@dataclass(frozen=True)
class Verdict:
    headline: str
    reason: str
    notes: tuple[str, ...] = ()  # doubts, alternatives, and what to do next


def verdict_of(decision: Decision) -> Verdict:
    """The recommendation, or why there is none."""
    if not any(each.bill.requests or each.bill.error for each in decision.points):
        return Verdict("There is nothing to decide.", "No turn is answered, so nothing is billed.")
    if not decision.candidates:
        return Verdict(
            "No set-up can be chosen.",
            "Each one is a ceiling, has no bill, or outgrows the model's window.",
            ("Add a memory that keeps to a budget, or choose a model with a larger window.",),
        )
    if not decision.tests:
        return _untested(decision)
    if choice := decision.choice:
        verdict = _chosen(choice, decision)
    else:
        verdict = (_unmet if decision.verdict == "none_meets" else _unproven)(decision)
    if all(test.suggested for test in decision.tests):
        return Verdict(f"{FAVOURS_KEYWORDS}: {verdict.headline}", verdict.reason, verdict.notes)
    return verdict


def measure_name(decision: Decision) -> str:
    """What the accuracy is, as an axis or a column would say it."""
    return (
        "Needed values kept" if _by_hindsight(decision) else MEASURES[decision.constraints.measure]
    )


def scope(decision: Decision) -> str:
    tests = counted(len(decision.tests), _noun(decision))
    conversations = counted(len(decision.sweep.scenarios), "conversation")
    return f"{counted(len(decision.points), 'set-up')}, on {tests} in {conversations}"


def constraints_text(decision: Decision) -> str:
    most = decision.constraints.max_cost
    cost = "any cost" if most is None else f"no more than ${most:,.10g} a month"
    return (
        f"{measure_name(decision)} for at least {_least(decision)} of {_noun(decision)}s, at {cost}"
    )


def name_of(point: Point, decision: Decision) -> str:
    name, budget = label(point.set_up.memory, decision.sweep.spec), point.set_up.budget
    return f"{name} at {budget:,} tokens" if budget else name


def figures_of(point: Point, decision: Decision) -> str:
    """Its name, with its accuracy and its bill."""
    return f"{name_of(point, decision)} ({point.rate.percent}, {dollars(point.usd)} a month)"


def interval_of(point: Point) -> str:
    """Rounded outwards, so that a lower end just under the minimum never reads as meeting it."""
    low, high = point.tally.interval
    return f"{int(100 * low)}–{-int(-100 * high // 1)}%" if point.rate.total else "–"


def telling_points(decision: Decision, most: int = 10) -> list[Point]:
    """The few points worth a row, cheapest first: the frontier near the minimum, and history."""
    if len(decision.points) <= most:
        return sorted(decision.points, key=lambda each: each.usd)
    named = (decision.leader, decision.close_rival, decision.history)
    aim = decision.leader.share if decision.leader else 1
    near = sorted(decision.frontier, key=lambda each: abs(each.share - aim))
    chosen = list(dict.fromkeys(each for each in (*named, *near) if each))[:most]
    return sorted(chosen, key=lambda each: each.usd)


def point_rows(points: Sequence[Point], decision: Decision) -> list[dict[str, str]]:
    return [
        {
            "Memory": label(point.set_up.memory, decision.sweep.spec),
            "Budget": f"{point.set_up.budget:,}" if point.set_up.budget else "–",
            measure_name(decision): str(point.rate),
            "95% interval": interval_of(point),
            "A month": dollars(point.usd) if point.bill.requests else "–",
            "Verdict": _status(point, decision),
        }
        for point in points
    ]


def progress_lines(points: Sequence[Point]) -> Iterator[str]:
    """A line for each memory, with its accuracy and its monthly bill at each budget."""
    for memory, own in groupby(points, key=lambda point: point.set_up.memory):
        figures = (
            f"{each.rate.percent} {dollars(each.usd)}" if each.bill.requests else "–"
            for each in own
        )
        yield f"{label(memory)}: {', '.join(figures)}"


def _status(point: Point, decision: Decision) -> str:
    if point.excluded:
        return point.excluded
    if point is decision.choice:
        return "Recommended"
    if point not in decision.affordable:
        return "Over the cost limit"
    if not point.rate.total:
        return "Not scored"
    if decision.choice and decision.proven(point):
        return "Costs more" if point.usd > decision.choice.usd * (1 + TIE) else "Same cost"
    return "Not proven" if point in decision.promising else "Too many misses"


def _chosen(choice: Point, decision: Decision) -> Verdict:
    set_up, least = choice.set_up, _least(decision)
    advice = memory_kind(set_up.memory).advice
    advice = advice.format(
        label=label(set_up.memory, decision.sweep.spec), budget=f"{set_up.budget or 0:,}"
    )
    cost = f"for {dollars(choice.usd)} a month"
    history = decision.history
    if history and history is not choice and not history.excluded:
        cost += f" in place of {dollars(history.usd)}"
    reason = (
        f"It is the cheapest of {counted(len(decision.points), 'set-up')} to be surely at "
        f"{least} or more: its 95% interval is {interval_of(choice)}."
    )
    if rival := decision.close_rival:
        reason = (
            f"Too close to call against {figures_of(rival, decision)}, which is cheaper but not "
            f"yet proven. This is the safe choice: its 95% interval, {interval_of(choice)}, "
            f"clears {least}."
        )
    notes = (*_cheaper(choice, decision), *_tied(choice, decision), *_dearer(choice, decision))
    return Verdict(f"{advice}: {_achieves(choice.rate, decision)}, {cost}.", reason, notes)


def _cheaper(choice: Point, decision: Decision) -> Iterator[str]:
    """What less money would buy, so that a near miss is not hidden behind the constraints."""
    least = _least(decision)
    if rival := decision.close_rival:
        test = decision.compared(choice, rival)
        yield (
            f"{name_of(rival, decision)} costs {1 - rival.usd / choice.usd:.0%} less, and trails "
            f"by no more than chance would explain: it wins {test.losses:,} and loses "
            f"{test.wins:,} ({p_value(test)}). {_to_prove(decision.shortfall(rival), decision)}"
        )
        return
    cheaper = (each for each in decision.frontier if each.usd * (1 + TIE) < choice.usd)
    if not (best := max(cheaper, key=lambda each: each.share, default=None)):
        return
    why = f"is short of {least}"
    if best in decision.promising:
        why = f"is not surely at {least}: its interval is {interval_of(best)}"
    yield f"The best that costs less, {figures_of(best, decision)}, {why}."


def _tied(choice: Point, decision: Decision) -> Iterator[str]:
    first = next(each for each in decision.affordable if decision.proven(each))
    if first.usd < choice.usd and first.set_up.memory != choice.set_up.memory:
        yield f"{figures_of(first, decision)} would save under {TIE:.0%}, which counts as a tie."


def _dearer(choice: Point, decision: Decision) -> Iterator[str]:
    """What more money would buy."""
    history = decision.history
    if history and history.bill.overflow_turn:
        turn = history.bill.overflow_turn
        yield f"Full history is no option: it outgrows the model's window at turn {turn:,}."
    best = decision.frontier[-1]
    if best.share > choice.share and best.usd > choice.usd:
        test = decision.compared(best, choice)
        yield (
            f"For {dollars(best.usd - choice.usd)} a month more, {name_of(best, decision)} reaches "
            f"{best.rate.percent}: {'within chance' if test.too_close else 'a real lead'} "
            f"({p_value(test)})."
        )


def _unproven(decision: Decision) -> Verdict:
    leader, least, more = decision.leader, _least(decision), decision.more_tests
    assert leader  # there are candidates
    tested = counted(len(leader.tally.totals), "conversation")
    reason = f"{counted(len(decision.tests), _noun(decision))} in {tested} cannot show that any "
    reason += f"set-up is surely at {least} or more."
    if leader not in decision.promising:
        best = f"The best so far, {figures_of(leader, decision)}, is short of {least}."
        notes = []
    else:
        best = f"The best buy so far is {figures_of(leader, decision)}."
        notes = [
            f"The 95% interval for {name_of(leader, decision)} is {interval_of(leader)}. "
            f"{_to_prove(decision.shortfall(leader), decision)}"
        ]
    surest = int(100 * max(each.tally.interval[0] for each in decision.affordable))
    if surest and (safe := decision.requiring(surest).choice):
        notes.append(
            f"These tests do prove {surest}%: with that as the minimum, use "
            f"{figures_of(safe, decision)}."
        )
    if not more:
        notes.append("No number of tests can prove 100%. Lower the minimum accuracy a little.")
        return Verdict(f"Not enough tests to promise {least}. {best}", reason, tuple(notes))
    notes.append(
        "The tests of one conversation tend to pass and fail together, so new conversations "
        "help most."
    )
    reason += f" For a verdict, add {_more(more, decision)}."
    return Verdict(f"Not enough tests to be sure. {best}", reason, tuple(notes))


def _unmet(decision: Decision) -> Verdict:
    least, best = _least(decision), decision.leader
    assert best  # there are candidates
    notes = []
    if able := next(filter(decision.proven, decision.candidates), None):
        reason = f"Every set-up that reaches {least} costs too much."
        notes.append(f"Spend more: the cheapest that surely does is {figures_of(able, decision)}.")
    else:
        reason = f"None that can be chosen reaches {least}."
    if not decision.affordable:
        reason = (
            f"Even the cheapest, {figures_of(decision.candidates[0], decision)}, is over the limit."
        )
        notes.append("Or try a cheaper model.")
    else:
        limit = "" if decision.affordable == decision.candidates else " within the cost limit"
        notes.append(f"Accept less: the best{limit} is {figures_of(best, decision)}.")
        if not decision.sweep.spec.embeddings:
            notes.append("Or switch embeddings on, to match by meaning as well as by words.")
    return Verdict("No memory meets the constraints.", reason, tuple(notes))


def _untested(decision: Decision) -> Verdict:
    cheapest, more = decision.candidates[0], decision.more_tests
    reason = "Nothing says whether a memory sends the right lines."
    if (history := decision.history) and not history.excluded:
        reason += f" Full history costs {dollars(history.usd)} a month."
    if cheapest is not history:
        reason += (
            f" On cost alone, {name_of(cheapest, decision)} is the cheapest, at "
            f"{dollars(cheapest.usd)} a month; sending nothing would be cheaper still."
        )
    advice = "Label questions on the dashboard's Ask and label page"
    if not decision.sweep.spec.hindsight:
        advice += ", or switch hindsight tests on (--hindsight), which need no labels"
    needed = f". It takes at least {counted(more.tests, 'test')}." if more else "."
    return Verdict(
        "No recommendation yet: not enough tests, as none is labelled.", reason, (advice + needed,)
    )


def _to_prove(more: Shortfall | None, decision: Decision) -> str:
    if not more:
        return "It is too near the minimum for more tests to prove it."
    return f"Proving it would take {_more(more, decision)}."


def _more(more: Shortfall, decision: Decision) -> str:
    tests = counted(int(float(f"{more.tests:.2g}")), f"more {_noun(decision).split()[-1]}")
    return f"about {tests}, from {counted(more.conversations, 'more conversation')}"


def _achieves(rate: Rate, decision: Decision) -> str:
    if _by_hindsight(decision):
        return f"needed values kept in {rate.percent} of tests"
    if decision.constraints.measure == "answered":
        return f"{rate.percent} of {_noun(decision)}s answered"
    return f"evidence found for {rate.percent} of {_noun(decision)}s"


def _by_hindsight(decision: Decision) -> bool:
    return bool(decision.tests) and all(test.hindsight for test in decision.tests)


def _noun(decision: Decision) -> str:
    if _by_hindsight(decision):
        return "hindsight test"
    return "test" if any(test.hindsight for test in decision.tests) else "question"


def _least(decision: Decision) -> str:
    return f"{decision.constraints.min_accuracy:g}%"
