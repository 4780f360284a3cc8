"""A decision in sentences and rows: the same on the page, in the terminal and in the memo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memdash.decision.points import Point
from memdash.decision.rule import TIE, WORTH_A_CHANGE, Decision, Shortfall
from memdash.english.counts import counted
from memdash.report.cost.text import amount, month_basis
from memdash.report.findings import FAVOURS_KEYWORDS, p_value
from memdash.report.style import label
from memdash.scoring.summary import MEASURES
from memdash.sweep.results import LOGGED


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
            "Each one is a ceiling, has no bill, loses the task or outgrows the model's window.",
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
    return "Steps kept" if _by_hindsight(decision) else MEASURES[decision.constraints.measure]


def scope(decision: Decision) -> str:
    tests = counted(len(decision.tests), _noun(decision))
    return f"{counted(len(decision.points), 'set-up')}, on {tests} in {_tested(decision)}"


def monthly(point: Point) -> str:
    return amount(point.bill.monthly_usd, point.bill.priced)


def constraints_text(decision: Decision) -> str:
    most = decision.constraints.max_cost
    cost = "any cost" if most is None else f"no more than ${most:,.10g} a month"
    return f"{_achieves(f'at least {_least(decision)}', decision).capitalize()}, at {cost}"


def name_of(point: Point, decision: Decision) -> str:
    name, budget = label(point.set_up.memory, decision.sweep.spec), point.set_up.budget
    unit = point.kind.setting.unit if point.kind.setting else "tokens"
    return f"{name} at {budget:,} {unit}" if budget else name


def figures_of(point: Point, decision: Decision) -> str:
    """Its name, with its accuracy and its bill."""
    return f"{name_of(point, decision)} ({point.rate.percent}, {monthly(point)} a month)"


def interval_of(point: Point) -> str:
    """Rounded outwards, so that a lower end just under the minimum never reads as meeting it."""
    low, high = point.tally.interval
    return f"{int(100 * low)}–{-int(-100 * high // 1)}%" if point.rate.total else "–"


def telling_points(decision: Decision, most: int = 10) -> list[Point]:
    """The few points worth a row, cheapest first: the frontier near the minimum, and history."""
    by_cost = sorted(decision.points, key=lambda each: each.usd)
    if decision.among_settings:  # each is a separate thing that the team could do
        return [each for each in by_cost if each.kind.setting or each.kind.uncut]
    if len(by_cost) <= most:
        return by_cost
    named = (decision.leader, decision.close_rival, decision.reference, decision.history)
    aim = decision.leader.share if decision.leader else 1
    near = sorted(decision.frontier, key=lambda each: abs(each.share - aim))
    # A short frontier leaves room for each memory's cheapest set-up that scored enough.
    cheapest = {each.set_up.memory: each for each in decision.promising[::-1]}
    rivals = sorted(cheapest.values(), key=lambda each: each.usd)
    chosen = list(dict.fromkeys(each for each in (*named, *near, *rivals) if each))[:most]
    return [each for each in by_cost if each in chosen]


def point_rows(points: Sequence[Point], decision: Decision) -> list[dict[str, str]]:
    return [
        {
            "Set-up": point.config_line or name_of(point, decision),
            measure_name(decision): str(point.rate),
            "95% interval": interval_of(point),
            "Lost nothing in": f"{point.unharmed.hits:,} of {point.unharmed.total:,}",
            "A month": monthly(point) if point.bill.requests else "–",
            "Saves": f"{decision.saving(point):.1%}" if point.bill.requests else "–",
            "Verdict": _status(point, decision),
        }
        for point in points
    ]


def _status(point: Point, decision: Decision) -> str:
    if point.excluded:
        return point.excluded
    if point is decision.choice:
        return "Keep it" if point is decision.reference else "Recommended"
    if point not in decision.affordable:
        return "Over the cost limit"
    if not point.rate.total:
        return "Not scored"
    if decision.choice and decision.proven(point):
        if point.kind.setting and decision.saving(point) >= decision.margin:
            return "Also worth it"
        if point.usd * (1 + TIE) < decision.choice.usd:
            return "Saves too little"
        return "Costs more" if point.usd > decision.choice.usd * (1 + TIE) else "Same cost"
    return "Not proven" if point in decision.promising else "Too many misses"


def _chosen(choice: Point, decision: Decision) -> Verdict:
    least, is_kept = _least(decision), choice is decision.reference
    reason = (
        f"It is the cheapest of {counted(len(decision.points), 'set-up')} to be surely at "
        f"{least} or more: its 95% interval is {interval_of(choice)}."
    )
    if is_kept:
        reason = _too_little(decision)
    if rival := decision.close_rival:
        reason = (
            f"Too close to call against {figures_of(rival, decision)}, which is cheaper but not "
            f"yet proven. This is the safe choice: its 95% interval, {interval_of(choice)}, "
            f"clears {least}."
        )
    if not is_kept and len(choice.tally.totals) > 1:
        unharmed = choice.unharmed
        reason += f" In {unharmed.percent} of conversations ({unharmed.hits:,}) it loses nothing."
    notes = tuple(_doubts(choice, decision))
    return Verdict(_headline(choice, decision), reason, notes)


def _headline(choice: Point, decision: Decision) -> str:
    """The advice, what it rests on, and the bill with its volume and its models."""
    reference, basis = decision.reference, month_basis([choice.bill])
    logs = "the sampled logs" if decision.sweep.sample_size else "these logs"
    if choice is reference:
        has, bill = ", full history", "The bill is"
        if choice.set_up == LOGGED:
            cost = amount(choice.bill.usd, choice.bill.priced)
            has, bill = "", f"{logs.capitalize()} cost about {cost}, which is"
        return (
            f"Keep what you have{has}: nothing good enough is worth a change, in "
            f"{_tested(decision)}. {bill} {monthly(choice)} for {basis}."
        )
    advice = choice.kind.advice.format(
        label=label(choice.set_up.memory, decision.sweep.spec),
        budget=f"{choice.set_up.budget or 0:,}",
    )
    if line := choice.config_line:
        advice = "Set " + line.replace('": "', "=").strip('"')
    achieves = f"{_achieves(choice.rate.percent, decision)}, in {_tested(decision)}"
    if not reference or reference.excluded:
        return f"{advice}: {achieves}. The bill is {monthly(choice)} for {basis}."
    saving = decision.saving(choice)
    saves = f"saves {saving:.0%}" if saving >= 0 else f"costs {-saving:.0%} more"
    if reference.set_up == LOGGED and saving >= 0:
        saves += f" of the {amount(reference.bill.usd, reference.bill.priced)} that {logs} cost"
    return (
        f"{advice}: it {saves}, with {achieves}. That is {monthly(choice)} in place of "
        f"{monthly(reference)}, for {basis}."
    )


def _too_little(decision: Decision) -> str:
    """Why the reference stays."""
    good = (each for each in decision.affordable if decision.proven(each) and not each.kind.uncut)
    best, least = next(good, None), _least(decision)
    if not best or decision.saving(best) <= 0:
        return f"No set-up that is surely at {least} or more costs less."
    why = f"under {WORTH_A_CHANGE:.0%} is no reason to change"
    if decision.saving(best) >= WORTH_A_CHANGE:
        why = f"the modelled bill is itself {decision.margin:.0%} off the recorded one"
    return (
        f"The best that is surely at {least} or more, {name_of(best, decision)}, would save "
        f"{decision.saving(best):.1%}, and {why}."
    )


def _tested(decision: Decision) -> str:
    """The conversations that have a test, and not all that were read."""
    tested, read = (
        max(len(each.tally.totals) for each in decision.points),
        len(decision.sweep.scenarios),
    )
    if not tested or tested == read:
        return counted(read, "conversation")
    return f"{counted(tested, 'conversation')} with tests (of {read:,})"


def _doubts(choice: Point, decision: Decision) -> Iterator[str]:
    """What the table of set-ups does not show."""
    if rival := decision.close_rival:
        test = decision.compared(choice, rival)
        yield (
            f"{name_of(rival, decision)} costs {1 - rival.usd / choice.usd:.0%} less, and trails "
            f"by no more than chance would explain: it wins {test.losses:,} and loses "
            f"{test.wins:,} ({p_value(test)}). {_to_prove(decision.shortfall(rival), decision)}"
        )
    history = decision.history
    if history and history.bill.overflow_turn and history is decision.reference:
        turn = history.bill.overflow_turn
        yield f"Full history is no option: it outgrows the model's window at turn {turn:,}."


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
        if leader is decision.reference:
            best = "Keep what you have: nothing good enough so far is worth a change."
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
    return Verdict("No memory meets the constraints.", reason, tuple(notes))


def _untested(decision: Decision) -> Verdict:
    cheapest, more = decision.candidates[0], decision.more_tests
    reason = "Nothing says whether a memory sends the right lines."
    if (history := decision.history) and not history.excluded:
        reason += f" Full history costs {monthly(history)} a month."
    if cheapest is not history:
        reason += (
            f" On cost alone, {name_of(cheapest, decision)} is the cheapest, at "
            f"{monthly(cheapest)} a month; sending nothing would be cheaper still."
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


def _achieves(percent: str, decision: Decision) -> str:
    if _by_hindsight(decision):
        return f"{percent} of steps kept"
    if decision.constraints.measure == "answered":
        return f"{percent} of {_noun(decision)}s answered"
    return f"evidence found for {percent} of {_noun(decision)}s"


def _by_hindsight(decision: Decision) -> bool:
    return bool(decision.tests) and all(test.hindsight for test in decision.tests)


def _noun(decision: Decision) -> str:
    if _by_hindsight(decision):
        return "hindsight test"
    return "test" if any(test.hindsight for test in decision.tests) else "question"


def _least(decision: Decision) -> str:
    return f"{decision.constraints.min_accuracy:g}%"
