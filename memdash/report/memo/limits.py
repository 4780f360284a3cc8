"""What a memo's reader should know before trusting it."""

from dataclasses import replace

from memdash.conversation.receipt import Receipt
from memdash.decision.case import Case
from memdash.english.counts import counted
from memdash.replay.spec import portable
from memdash.report import findings
from memdash.report.cost.assumptions import assumptions as bill_assumptions

_MOST_WARNINGS = 5


def receipt_lines(receipt: Receipt, text: bool) -> list[str]:
    """What an import kept and left out. Its file name and warnings may quote the text."""
    lines = [f"{receipt.file}. {receipt.summary}." if text else f"{receipt.summary}."]
    if receipt.left_out:
        counts = "; ".join(f"{what}: {count:,}" for what, count in receipt.left_out)
        lines.append(f"Left out: {counts}.")
    shown = receipt.warnings[:_MOST_WARNINGS] if text else ()
    if unshown := len(receipt.warnings) - len(shown):
        return [*lines, *shown, f"Not shown here: {counted(unshown, 'warning')}."]
    return [*lines, *shown]


def assumptions(case: Case, text: bool) -> dict[str, str]:
    pricing = case.pricing
    assumed = bill_assumptions(case.run.scenarios, portable(case.run.spec), pricing)
    if not text:
        assumed["Agents"] = "Each turn by an agent is one request. Their names are left out."
    return {"Volume": f"{pricing.volume:,} conversations a month, like these.", **assumed}


def limits(case: Case) -> list[str]:
    run = case.run
    return [
        findings.method(replace(run, spec=portable(run.spec))),
        '"Evidence found" means that all that a question needs reached the prompt. A model can '
        "still misread it.",
        "The decision's intervals take conversations as the unit, since the tests of one tend to "
        "pass and fail together. They speak for conversations like these, and no others.",
        "The bills hold a model's tokens only: no hosting, storage or engineering time.",
    ]
