"""What a team's own model did with full history and with a set-up, in words and as JSON."""

from typing import Any

from memdash.decision.confirm import Attempt, Confirmation
from memdash.english.counts import counted
from memdash.report.findings import p_value
from memdash.report.style import label, shorten
from memdash.report.tables import Row

_LONGEST = 120  # characters of a call in a table


def confirmation_finding(found: Confirmation) -> str:
    sample, test = found.sample, found.compared
    budget = f" at {sample.set_up.budget:,} tokens" if sample.set_up.budget else ""
    name, calling = label(sample.set_up.memory) + budget, counted(sample.calling, "step")
    if not sample.changed:
        return f"{name} sends full history at all {calling} with a call, so no model was asked."
    problems = [each.problem for both in found.attempts for each in both if each.problem]
    failed = counted(len(sample.steps) - len(found.answered), "step")
    left_out = f" Left out: {failed} at which the model {problems[0]}." if problems else ""
    if not found.answered:
        return f"{name} could not be checked with {found.model}.{left_out}"
    whole, cut = (
        f"{each.rate}, 95% interval {each.interval[0]:.0%} to {each.interval[1]:.0%}"
        for each in map(found.tally, (0, 1))
    )
    if not found.tally(0).rate.hits:
        verdict = "It repeats no call even from full history, so this says nothing of the memory."
    elif test.too_close:
        verdict = f"This sample cannot tell the two apart ({p_value(test)})."
    else:
        verdict = f"It does {'better' if test.difference > 0 else 'worse'} ({p_value(test)})."
    return (
        f"From full history, {found.model} repeated the logged call in {whole}; from {name}, in "
        f"{cut}. {verdict} The sample is of the {sample.changed:,} of {calling} with a call whose "
        f"request the memory changes.{left_out}"
    )


def differing_rows(found: Confirmation) -> list[Row]:
    return [
        {
            "Conversation": each["scenario"],
            "Turn": each["turn"],
            "Logged": shorten(each["logged"], _LONGEST),
            "From full history": shorten(each["history"], _LONGEST),
            "From the memory": shorten(each["memory"], _LONGEST),
        }
        for each in _differing(found)
    ]


def confirmation_document(found: Confirmation) -> dict[str, Any]:
    def figures(side: int) -> dict[str, Any]:
        tally = found.tally(side)
        return {"repeated": tally.rate.hits, "share": tally.rate.share, "interval": tally.interval}

    return {
        "memory": found.sample.set_up.memory,
        "budget": found.sample.set_up.budget,
        "model": found.model,
        "finding": confirmation_finding(found),
        "steps": len(found.answered),
        "failed_steps": len(found.attempts) - len(found.answered),
        "from_history": figures(0),
        "from_memory": figures(1),
        "p_value": found.compared.p_value,
        "differing": _differing(found),
    }


def _differing(found: Confirmation) -> list[dict[str, Any]]:
    """The steps at which only one of the two repeated the call. Full history's come first."""
    steps = (
        {
            "scenario": step.scenario,
            "turn": step.logged.number,
            "logged": " ".join(map(str, step.logged.calls)),
            "history": _done(whole),
            "memory": _done(cut),
            "repeated_by": "history" if whole.repeats(step.logged) else "memory",
        }
        for step, (whole, cut) in found.answered
        if whole.repeats(step.logged) != cut.repeats(step.logged)
    )
    return sorted(steps, key=lambda each: each["repeated_by"] != "history")


def _done(attempt: Attempt) -> str:
    return " ".join(map(str, attempt.calls)) or f"No call: {attempt.text}"
