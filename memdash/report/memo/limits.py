"""What a memo's reader should know before trusting it."""

from dataclasses import replace

from memdash.bench.statistics import BOOTSTRAP_CONVERSATIONS
from memdash.report import findings
from memdash.report.cost import text as cost_text
from memdash.report.memo.case import Case
from memdash.report.memo.rerun import portable
from memdash.report.style import label
from memdash.scenario.bundled import bundled_scenarios


def warnings(case: Case, shown: Case) -> list[str]:
    """For the first page. `shown` is the case, redacted if the text is left out."""
    caveats = (*findings.oversized_evidence(case.run), *findings.caveats(shown.run))
    notes = [*dict.fromkeys(caveats), *cost_text.bill_warnings(shown.bills, shown.run.spec)]
    if any(scenario in bundled_scenarios() for scenario in case.scenarios):
        notes.append(
            "These figures use memdash's own sample conversations. Run it on yours before you "
            "decide."
        )
    spec = case.run.spec
    if missing := [label(name, spec) for name in spec.memories if name not in case.spec.memories]:
        notes.append(
            f"A reopened run starts no plug-in, so there is no bill for {', '.join(missing)}."
        )
    if set(spec.model_roles) - {"reader", *case.spec.model_roles}:
        notes.append(
            "A reopened run calls no model, so the bills and the graph come from the rule-based "
            "memories, with the upkeep that the model really spent."
        )
    return notes


def assumptions(case: Case, text: bool) -> dict[str, str]:
    assumed = cost_text.assumptions(case.scenarios, portable(case.run.spec), case.pricing)
    if not text:
        assumed["Agents"] = "Each turn by an agent is one request. Their names are left out."
    return {"Volume": f"{case.pricing.volume:,} conversations a month, like these.", **assumed}


def limits(case: Case) -> list[str]:
    run = case.run
    found = [
        findings.method(replace(run, spec=portable(run.spec))),
        '"Evidence found" means that every turn that a question needs reached the prompt. A model '
        "can still misread it.",
        "Full history is never cut. Every other memory keeps to the same budget.",
        "The bills hold a model's tokens only: no hosting, storage or engineering time.",
        "The rules that find facts, write summaries and read answers are for English.",
    ]
    if len(run.scenarios) < BOOTSTRAP_CONVERSATIONS:
        found.append(
            "Intervals and tests take the questions as independent. Those on one conversation "
            "are not, so with this few conversations the real doubt is somewhat larger."
        )
    return found
