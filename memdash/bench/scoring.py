"""Where labels meet what a memory sent: evidence, then the reader's answer."""

from collections.abc import Sequence
from dataclasses import replace

from memdash.bench.evidence import locate
from memdash.bench.grading import (
    answer_options,
    answer_values,
    is_correct,
    is_spelled_out,
    token_f1,
)
from memdash.bench.parts import Parts
from memdash.bench.run import Outcome
from memdash.core import ItemError, Snippet
from memdash.llm.roles import ModelReader
from memdash.scenario.model import Answer, Query, Scenario


def describe(
    scenario: Scenario,
    memory: str,
    query: Query,
    context: Sequence[Snippet],
    tokens: int,
    latency_ms: float,
) -> Outcome:
    """An outcome scored for its evidence, and not yet read."""
    required = () if query.unanswerable else query.required_fact_ids
    found = locate(required, context, scenario)
    stale = locate(query.stale_fact_ids, context, scenario)
    return Outcome(
        scenario.name,
        memory,
        query.number,
        query.text,
        query.query_type,
        tuple(snippet.text for snippet in context),
        tokens,
        latency_ms,
        evidence_found=all(fact_id in found for fact_id in required) if required else None,
        ground_truth=query.ground_truth,
        unanswerable=query.unanswerable,
        evidence_lines=tuple(sorted(set(found.values()))),
        stale_lines=tuple(sorted(set(stale.values()))),
        has_stale=bool(query.stale_fact_ids),
        suggested=query.suggested,
        generated=scenario.generated,
    )


def failed(outcome: Outcome, error: str) -> Outcome:
    """A request that never reached a reader delivered no evidence."""
    found = None if outcome.evidence_found is None else False
    return replace(outcome, evidence_found=found, cause="error", error=error)


def within_limit(outcome: Outcome, limit: int | None) -> Outcome:
    if limit and outcome.tokens > limit:
        return failed(outcome, f"prompt too long: {outcome.tokens:,} tokens against {limit:,}")
    return outcome


def score_answers(
    outcomes: Sequence[Outcome], scenario: Scenario, parts: Parts
) -> tuple[Outcome, ...]:
    """Has the shared reader answer each of a scenario's questions that can be graded."""
    options = answer_options(scenario)
    free_form = isinstance(parts.reader, ModelReader)
    scored = []
    for query, outcome in zip(scenario.queries, outcomes, strict=True):
        if free_form and query.ground_truth is not None:
            outcome = _read(outcome, query, scenario, parts, options)
            outcome = replace(outcome, f1=token_f1(outcome.answer, query))
        elif query.unanswerable or is_spelled_out(query, scenario):
            outcome = _read(outcome, query, scenario, parts, options)
        scored.append(outcome)
    return tuple(scored)


def _read(
    outcome: Outcome, query: Query, scenario: Scenario, parts: Parts, options: Sequence[str]
) -> Outcome:
    if outcome.error:
        return replace(outcome, correct=False)
    try:
        answer = parts.reader.read(query.text, outcome.context, options)
    except ItemError as error:
        return replace(outcome, correct=False, cause="error", error=str(error))
    return _graded(outcome, answer, query, scenario)


def _graded(outcome: Outcome, answer: Answer | None, query: Query, scenario: Scenario) -> Outcome:
    right = answer is None if query.unanswerable else is_correct(answer, query)
    if outcome.evidence_found is False:
        return replace(outcome, answer=answer, correct=False, lucky=right)
    cause = None if right else "stale" if _is_stale(answer, outcome, query, scenario) else "reader"
    return replace(outcome, answer=answer, correct=right, cause=cause)


def _is_stale(answer: Answer | None, outcome: Outcome, query: Query, scenario: Scenario) -> bool:
    """Whether an outdated line reached the context and the answer follows from it."""
    if answer is None or not outcome.stale_lines:
        return False
    stale = [scenario.label_by_id[fact_id] for fact_id in query.stale_fact_ids]
    if not all(label.triple for label in stale):
        return True  # with no old value to compare, an outdated line is the first suspect
    old = {end for label in stale for end in (label.subject, label.object)}
    # A join can go astray through an old value, and end one fact beyond it.
    beyond = {label.object for label in scenario.labels if label.subject in old}
    given = set(answer_values(answer))
    return bool(given & (old if len(query.required_fact_ids) < 2 else old | beyond))
