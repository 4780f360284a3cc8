"""What a reader must know before trusting a decision."""

from dataclasses import replace

from memdash.conversation.trimmed import unscored_note
from memdash.cost.pricing import Pricing
from memdash.cost.recorded import reconcile
from memdash.decision.points import Point
from memdash.decision.rule import Decision
from memdash.english.counts import counted
from memdash.report.caveats import errors_of
from memdash.report.cost.recorded import recorded_finding, recorded_warnings, unlisted_warnings
from memdash.report.decision.words import name_of
from memdash.report.findings import NECESSARY_NOT_SUFFICIENT, has_samples
from memdash.report.style import label, shorten
from memdash.scoring.step import INVALID
from memdash.sweep.results import HISTORY

_FAULTS = {"task": "lose the task", "thread": "lose the thread", INVALID: "are invalid"}


def caveats(decision: Decision, pricing: Pricing, *, text: bool = True) -> list[str]:
    """Sentences on the tests, the bills and any failure. Without `text`, none names anything."""
    notes = [*_left_out(decision), *_tests(decision), *_settings(decision)]
    notes += _bills(decision, pricing, text)
    notes += _failures(decision, text)
    if has_samples(decision.sweep.scenarios):
        notes.append(
            "These figures use memdash's own sample conversations. Run it on yours before you "
            "decide."
        )
    return notes


def _left_out(decision: Decision) -> list[str]:
    """What a search of large input did not try."""
    sweep, notes = decision.sweep, []
    if sweep.sample_size:
        notes.append(
            f"These figures are from a seeded sample of {sweep.sample_size:,} of "
            f"{sweep.sessions_read:,} sessions, which settled the verdict."
        )
    if sweep.plan and (dropped := sweep.plan.dropped):
        names = ", ".join(dict.fromkeys(label(each.memory) for each in dropped))
        notes.append(
            f"{counted(len(dropped), 'set-up')} that could not win under these constraints "
            f"{'was' if len(dropped) == 1 else 'were'} dropped early ({names})."
        )
    return [f"{' '.join(notes)} To try everything, add --all."] if notes else []


def _failures(decision: Decision, text: bool) -> list[str]:
    """What went wrong with each memory, at the first budget at which anything did."""
    by_memory: dict[str, list[str]] = {}
    for point in decision.points:
        if not by_memory.get(memory := point.set_up.memory):
            by_memory[memory] = _failures_of(point, decision, text)
    return [note for notes in by_memory.values() for note in notes]


def _failures_of(point: Point, decision: Decision, text: bool) -> list[str]:
    if error := point.bill.error:
        reason = f" {shorten(error, 200)}" if text else ""
        return [f"{label(point.set_up.memory)} failed, and is left out.{reason}"]
    name, trials = name_of(point, decision), decision.sweep.trials.get(point.set_up, ())
    outcomes = (outcome for trial in trials for outcome in trial.outcomes)
    notes = errors_of(name, outcomes, (trial.ingest for trial in trials), text)
    if faults := ", ".join(f"{n:,} {_FAULTS[fault]}" for fault, n in point.faults.items()):
        notes.append(f"{name} is never recommended. Of its requests, {faults}.")
    return notes


def _tests(decision: Decision) -> list[str]:
    tests, queries = decision.tests, decision.sweep.queries
    notes = [NECESSARY_NOT_SUFFICIENT] if any(test.hindsight for test in tests) else []
    notes += filter(None, [unscored_note(decision.sweep.scenarios, decision.sweep.spec.hindsight)])
    aside = sum(query.aside for query in queries)
    if aside:
        notes.append(f"Values in tool calls decide; {counted(aside, 'test')} of replies do not.")
    if tests and (unscored := len(queries) - len(tests) - aside):
        notes.append(
            f"Not counted, as unlabelled or unanswerable: {counted(unscored, 'question')}."
        )
    if 0 < (suggested := sum(test.suggested for test in tests)) < len(tests):
        notes.append(f"Suggested questions, which favour keyword search: {suggested:,}.")
    return notes


def _settings(decision: Decision) -> list[str]:
    """What the figures of the settings rest on, and what they cannot show."""
    tried = [point.kind.setting for point in decision.points if point.kind.setting]
    notes = []
    others = [each for each in decision.points if each.excluded == "Cannot be installed"]
    best = max(filter(decision.proven, others), key=decision.saving, default=None)
    if best and decision.saving(best) > decision.margin:
        notes.append(
            "This agent cannot be given a memory. In an agent of your own, "
            f"{name_of(best, decision)} would save {decision.saving(best):.0%}, with "
            f"{best.rate.percent} of steps kept."
        )
    if (plan := decision.sweep.plan) and any(each.headroom is not None for each in tried):
        summary = plan.summary
        origin = (
            f"the median of {counted(summary.compactions, 'compaction')} in these logs"
            if summary.compactions
            else "an assumption, as these logs have no compaction to measure"
        )
        notes.append(
            "The quality of a summary cannot be scored. It is taken to keep the task and the "
            "thread; anything else that a step needs is counted as lost, and billed as fetched "
            f"again. Each summary adds {summary.kept:,} tokens to the prompt: {origin}. So a "
            "small window can cost more: it leaves little room above the system prompt, and "
            "compacts every few steps."
        )
    if any(each.caps is not None for each in tried):
        notes.append(
            "A cap is marked only for what the agent went on to quote. It may also hide what the "
            "agent merely read, such as a failing test."
        )
    return notes


def _bills(decision: Decision, pricing: Pricing, text: bool) -> list[str]:
    sweep, history = decision.sweep, decision.history
    notes = unlisted_warnings(sweep.scenarios, pricing)
    if notes and not text:
        notes = ["Some of the logs' models have no listed prices, so they get no dollars."]
    if any(each.kind.rule_based for each in decision.points) and not sweep.spec.model_roles:
        notes.append(
            "Memories that need a model are scored as rules write them, and billed for it."
        )
    if any(
        trial.log.recorded and trial.log.recorded.compactions
        for trial in sweep.trials.get(HISTORY, ())
    ):
        notes.append(
            '"As logged" keeps every step by definition: a log cannot show what its own '
            "compactions lost."
        )
    logs = [trial.log for trial in sweep.trials[history.set_up]] if history else []
    if not text:
        logs = [replace(log, scenario=f"Conversation {at}") for at, log in enumerate(logs, 1)]
    if checked := reconcile(logs, pricing):
        against = f"The logs' own bill, against the replay: {recorded_finding(checked)}"
        notes += [against, *recorded_warnings(checked)]
    return notes
