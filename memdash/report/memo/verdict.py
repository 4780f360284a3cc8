"""A decision in words and rows, the same on the page, in the terminal and in the memo."""

from dataclasses import dataclass

from memdash.report.cost.text import dollars
from memdash.report.findings import p_value
from memdash.report.memo.decision import LEVEL, Decision, Option
from memdash.report.style import label
from memdash.report.summary import MEASURES, summarise
from memdash.report.tables import interval_text, rate_text
from memdash.scenario.receipt import counted


@dataclass(frozen=True)
class Verdict:
    kind: str  # "clear", "close", "unmet" or "unscored"
    headline: str
    reason: str
    notes: tuple[str, ...] = ()  # doubts, alternatives, and what to do next


def verdict_of(decision: Decision) -> Verdict:
    if not decision.measure:
        return _unscored(decision)
    if not (choice := decision.choice):
        return _unmet(decision)
    name, rivals = name_of(choice, decision), decision.close_rivals
    reason = f"{name} {_achieves(choice, decision)} at {dollars(choice.usd)} a month"
    reason += f", {_standing(choice, decision)}."
    notes = (
        *(_close_call(choice, rival, decision) for rival in rivals[:2]),
        *_margin(choice, decision),
        *_best_cheaper(choice, decision),
        *_next_dearer(choice, decision),
    )
    if not rivals:
        return Verdict("clear", f"Use {name}.", reason, notes)
    names = listed([name, *(name_of(rival, decision) for rival in rivals)])
    reason = f"If you must choose today: {reason}"
    return Verdict("close", f"{names} are too close to call.", reason, notes)


def constraints_text(decision: Decision) -> str:
    constraints = decision.constraints
    measure = MEASURES[decision.measure or constraints.measure or "evidence"]
    cost = "any cost"
    if constraints.max_cost is not None:
        cost = f"no more than ${constraints.max_cost:,.10g} a month"
    return f"{measure} for at least {constraints.min_accuracy:g}% of questions, at {cost}"


def option_rows(decision: Decision) -> list[dict[str, str]]:
    summaries = summarise(decision.run)
    return [
        {
            "Memory": name_of(option, decision),
            **({MEASURES[decision.measure]: rate_text(option.rate)} if decision.measure else {}),
            "Tokens": f"{summaries[option.memory].tokens:,.0f}",
            "A month": "–" if option.monthly_usd is None else dollars(option.monthly_usd),
            "Verdict": _status(option, decision),
        }
        for option in decision.options
    ]


def name_of(option: Option, decision: Decision) -> str:
    return label(option.memory, decision.run.spec)


def figures_of(option: Option, decision: Decision) -> str:
    """Its name, with its accuracy and its bill."""
    return f"{name_of(option, decision)} ({option.rate.percent}, {dollars(option.usd)} a month)"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _status(option: Option, decision: Decision) -> str:
    if option.excluded:
        return option.excluded
    if option is decision.choice:
        return "Ahead, within chance" if decision.close_rivals else "Recommended"
    faults = [
        *(["too many misses"] if decision.measure and not decision.accurate(option) else []),
        *([] if decision.affordable(option) else ["over the cost limit"]),
    ]
    if option in decision.close_rivals:
        return "Too close to call"
    if faults:
        return ", ".join(faults).capitalize()
    if not (choice := decision.choice):
        return "Not scored"
    return "Costs more" if option.usd > choice.usd * (1 + LEVEL) else "Same cost, more misses"


def _achieves(option: Option, decision: Decision) -> str:
    verb = "finds the evidence for" if decision.measure == "evidence" else "answers"
    return f"{verb} {option.rate.percent} of questions"


def _standing(choice: Option, decision: Decision) -> str:
    able = decision.able
    if len(able) == 1:
        return "and is the only memory that meets the constraints"
    if any(each is not choice and each.usd <= choice.usd * (1 + LEVEL) for each in able):
        return "and no memory that meets the constraints costs much less"
    return "and is the cheapest memory that meets the constraints"


def _close_call(choice: Option, rival: Option, decision: Decision) -> str:
    test = decision.test(choice, rival)
    level = rival.usd * (1 + LEVEL) >= choice.usd
    cost = "costs about the same" if level else f"costs {1 - rival.usd / choice.usd:.0%} less"
    if not test.wins and not test.losses:
        return f"{figures_of(rival, decision)} {cost}, and gets the very same questions."
    return (
        f"{figures_of(rival, decision)} {cost}, and trails by no more than chance would explain: "
        f"it wins {test.losses:,} and loses {test.wins:,} ({p_value(test)}). "
        "More labelled questions would settle it."
    )


def _margin(choice: Option, decision: Decision) -> list[str]:
    least = decision.constraints.min_accuracy
    if 100 * choice.rate.interval[0] >= least:
        return []
    return [
        f"With {counted(choice.rate.total, 'scored question')}, the 95% interval for "
        f"{name_of(choice, decision)} is {interval_text(choice.rate)}, "
        f"so it may fall short of {least:g}% on others."
    ]


def _best_cheaper(choice: Option, decision: Decision) -> list[str]:
    """What less money would buy, so that a near miss is not hidden behind the constraints."""
    cheaper = [each for each in decision.candidates if each.usd * (1 + LEVEL) < choice.usd]
    best = max(cheaper, key=lambda each: each.share, default=None)
    if best is None or best in decision.close_rivals:
        return []
    least = decision.constraints.min_accuracy
    return [f"The best that costs less, {figures_of(best, decision)}, is short of {least:g}%."]


def _next_dearer(choice: Option, decision: Decision) -> list[str]:
    """What more money would buy, or else what the choice saves."""
    dearer = [each for each in decision.candidates if each.usd > choice.usd * (1 + LEVEL)]
    if not dearer:
        return []
    best = max(dearer, key=lambda each: each.share)
    name, extra = name_of(best, decision), dollars(best.usd - choice.usd)
    if best.share <= choice.share:
        return [f"Paying more buys nothing: {name} costs {extra} more, for {best.rate.percent}."]
    test = decision.test(best, choice)
    lead = "within chance" if test.too_close else "a real lead"
    return [
        f"For {extra} a month more, {name} reaches {best.rate.percent}: {lead} ({p_value(test)})."
    ]


def _unmet(decision: Decision) -> Verdict:
    candidates, least = decision.candidates, decision.constraints.min_accuracy
    headline = "No memory meets the constraints."
    if not candidates:
        advice = "Add a memory that keeps to the budget, or choose a model with a larger window."
        reason = "Each one is a ceiling, has no bill, or outgrows the model's window."
        return Verdict("unmet", headline, reason, (advice,))
    accurate = [each for each in candidates if decision.accurate(each)]
    affordable = [each for each in candidates if decision.affordable(each)]
    best = max(affordable or candidates, key=lambda each: each.share)
    notes = []
    if accurate:
        reason = f"Every memory that reaches {least:g}% costs too much."
        notes.append(f"Spend more: the cheapest that does is {figures_of(accurate[0], decision)}.")
    else:
        reason = f"None that can be chosen reaches {least:g}%."
    if affordable:
        limit = "" if len(affordable) == len(candidates) else " within the cost limit"
        notes.append(f"Accept less: the best{limit} is {figures_of(best, decision)}.")
        notes += _remedy(best, decision)
    else:
        notes.append(
            f"Even the cheapest, {figures_of(candidates[0], decision)}, is over the limit. "
            "Try a cheaper model or a smaller budget."
        )
    return Verdict("unmet", headline, reason, tuple(notes))


def _remedy(option: Option, decision: Decision) -> list[str]:
    causes = summarise(decision.run)[option.memory].causes
    if causes["over_budget"]:
        return [
            f"Or try a budget above {decision.run.spec.budget:,} tokens: in "
            f"{causes['over_budget']:,} of its misses, it returned evidence that did not fit."
        ]
    if causes["not_retrieved"] and not decision.run.spec.embeddings:
        return ["Or switch embeddings on: it holds evidence that the questions' words do not find."]
    return []


def _unscored(decision: Decision) -> Verdict:
    reason = "Nothing says whether any memory sends the right lines."
    if decision.candidates:
        cheapest = decision.candidates[0]
        over = "" if decision.affordable(cheapest) else ", which is over the limit"
        reason += (
            f" On cost alone, {name_of(cheapest, decision)} is the cheapest, at "
            f"{dollars(cheapest.usd)} a month{over}."
        )
    advice = (
        "Label some questions on the dashboard's Ask and label page, which can suggest them, "
        "and write the memo again. A memory that sends nothing would be cheaper still."
    )
    return Verdict("unscored", "No recommendation yet: no question is labelled.", reason, (advice,))
