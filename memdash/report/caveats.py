"""What a reader must know before trusting a run's figures."""

from collections.abc import Iterable

from memdash.conversation.trimmed import unscored_note
from memdash.english.counts import counted
from memdash.memories.options import DEFAULT_BUDGET
from memdash.report.budget import suitable_budget
from memdash.report.style import label, shorten
from memdash.scoring.evidence import Evidence
from memdash.scoring.run import Ingest, Outcome, Run
from memdash.scoring.summary import by_question, is_ceiling, is_reference

_WORTH_SAYING = 0.1  # of the questions
_ABSURDLY_SMALLER = 4  # times


def caveats(run: Run) -> list[str]:
    """The sentences of `provenance`, and then those of `failures`."""
    return [*provenance(run), *failures(run)]


def provenance(run: Run) -> list[str]:
    """Which questions are not scored in full, and which no person wrote."""
    questions = [outcomes[0] for outcomes in by_question(run).values()]
    notes = [*filter(None, [unscored_note(run.scenarios, run.spec.hindsight)])]
    if unlabelled := sum(map(_is_unlabelled, questions)):
        notes.append(
            f"Questions with no labels, so no score: {unlabelled:,} of {len(questions):,}."
        )
    labelled = {question.scenario for question in questions if not _is_unlabelled(question)}
    if any(question.scenario not in labelled for question in questions):
        notes.append("A conversation with no questions is asked a few of its own messages.")
    unanswerable = sum(question.unanswerable for question in questions)
    if unanswerable and unanswerable >= _WORTH_SAYING * len(questions):
        notes.append(f"Unanswerable, and scored apart: {unanswerable:,} of {len(questions):,}.")
    if aside := sum(question.aside for question in questions):
        notes.append(
            f"Values in tool calls decide. Those in replies ({counted(aside, 'test')}) are "
            "reported apart."
        )
    read = [question for question in questions if not question.needs]
    unread = sum(each.evidence_found is not None and each.correct is None for each in read)
    if unread and unread >= _WORTH_SAYING * len(questions):
        notes.append(f"Scored for evidence only, with no answer spelled out in it: {unread:,}.")
    if generated := sum(question.generated for question in questions):
        notes.append(f"Questions on generated conversations: {generated:,} of {len(questions):,}.")
    if suggested := sum(question.suggested for question in questions):
        notes.append(f"Questions suggested by memdash: {suggested:,} of {len(questions):,}.")
    return notes


def failures(run: Run) -> list[str]:
    """Which memories had nothing to work with, or failed."""
    notes = [*budget_warnings(run), *_without_triples(run)]
    for memory in run.spec.memories:
        outcomes = (each for each in run.outcomes if each.memory == memory)
        ingests = (each for each in run.ingests if each.memory == memory)
        notes += errors_of(label(memory, run.spec), outcomes, ingests)
    return notes


def errors_of(
    name: str, outcomes: Iterable[Outcome], ingests: Iterable[Ingest], text: bool = True
) -> list[str]:
    """How often one memory failed, and with `text` the first reason."""
    asked = [f"{shorten(o.scenario)}, turn {o.turn:,}: {o.error}" for o in outcomes if o.error]
    taken_in = [each.error or "" for each in ingests for _ in each.failed_turns]
    failed = {
        f"on {counted(len(asked), 'question')}": asked,
        f"while taking in {counted(len(taken_in), 'turn')}": taken_in,
    }
    return [
        f"{name} failed {where}." + f" The first: {shorten(reasons[0], 200)}" * text
        for where, reasons in failed.items()
        if reasons
    ]


def budget_warnings(run: Run) -> list[str]:
    """A warning if the budget, and not the memories, decides many of the questions."""
    spec = run.spec
    if spec.protocol != "fair" or all(is_reference(memory, run) for memory in spec.memories):
        return []
    needs = [
        Evidence(query, scenario).tokens
        for scenario in run.scenarios
        for query in scenario.queries
        if query.required_fact_ids
    ]
    over = [tokens for tokens in needs if tokens > spec.budget]
    if over and len(over) >= _WORTH_SAYING * len(needs):
        why = f"the evidence of {len(over):,} of {counted(len(needs), 'question')}"
        better = 2 ** max(over).bit_length()
    else:
        why, better = "turns this long", suitable_budget(run.scenarios)
        if better == DEFAULT_BUDGET or spec.budget * _ABSURDLY_SMALLER > better:
            return []
    return [
        f"A budget of {spec.budget:,} tokens is too small for {why}, so every memory that keeps "
        f"to it will look bad. Try a budget of {better:,}."
    ]


def _without_triples(run: Run) -> list[str]:
    is_article = run.spec.protocol == "article"
    handed = [m for m in run.spec.memories if is_ceiling(m) or (is_article and m == "graph")]
    bare = sum(not any(each.triple for each in scenario.labels) for scenario in run.scenarios)
    if not (handed and bare):
        return []
    return [
        f"{label(handed[0], run.spec)} is built from labelled triples here, and there are none in "
        f"{counted(bare, 'conversation')}, so its score is too low. Compare the plain graph "
        "under the fair protocol."
    ]


def _is_unlabelled(question: Outcome) -> bool:
    return (
        question.evidence_found is None and question.correct is None and not question.unanswerable
    )
