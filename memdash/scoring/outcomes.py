"""Where labels meet what a memory sent: evidence, then the reader's answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memdash.conversation.model import Answer, Query, Scenario
from memdash.core import ItemError, Snippet
from memdash.llm.roles import ModelReader
from memdash.reader.spelling import mentions
from memdash.replay.parts import Parts, Reader
from memdash.scoring.evidence import Evidence
from memdash.scoring.grading import (
    answer_options,
    answer_values,
    is_accepted,
    is_correct,
    is_spelled_out,
    normalise,
    token_f1,
)
from memdash.scoring.run import Outcome


def describe(
    evidence: Evidence,
    memory: str,
    context: Sequence[Snippet],
    *,
    tokens: int,
    latency_ms: float,
    context_tokens: int | None = None,
    lines: Sequence[str] | None = None,
    place_of: Callable[[int], int | None] = lambda _: None,
) -> Outcome:
    """An outcome scored for its evidence, and not yet read. `lines` saves copying the context."""
    query, scenario = evidence.query, evidence.scenario
    arrival = evidence.arrival(context, place_of)
    return Outcome(
        scenario=scenario.name,
        memory=memory,
        turn=query.number,
        question=query.text,
        query_type=query.query_type,
        context=tuple(snippet.text for snippet in context) if lines is None else lines,
        tokens=tokens,
        latency_ms=latency_ms,
        context_tokens=context_tokens,
        evidence_found=arrival.found,
        evidence_share=arrival.share,
        evidence_lines=arrival.lines,
        needs=query.needs,
        missing=arrival.missing,
        distance=query.distance,
        stale_lines=evidence.stale_lines(context),
        has_stale=bool(query.stale_fact_ids),
        ground_truth=query.ground_truth,
        unanswerable=query.unanswerable,
        aside=query.aside,
        suggested=query.suggested,
        generated=scenario.generated,
    )


def failed(outcome: Outcome, error: str) -> Outcome:
    """The outcome as an error. Its evidence counts as missing, since no reader saw it."""
    if outcome.evidence_found is not None:
        outcome = replace(outcome, evidence_found=False, evidence_share=0.0)
    return replace(outcome, cause="error", error=error)


def within_limit(outcome: Outcome, limit: int | None) -> Outcome:
    if limit and outcome.tokens > limit:
        return failed(outcome, f"prompt too long: {outcome.tokens:,} tokens against {limit:,}")
    return outcome


def score_answers(
    outcomes: Sequence[Outcome], scenario: Scenario, parts: Parts
) -> tuple[Outcome, ...]:
    """Has the shared reader answer each of a scenario's questions that can be graded."""
    if (reader := parts.reader) is None:
        return tuple(outcomes)
    options = answer_options(scenario)
    free_form = isinstance(reader, ModelReader)
    scored = []
    for query, outcome in zip(scenario.queries, outcomes, strict=True):
        if free_form and query.ground_truth is not None:
            outcome = _read(outcome, query, scenario, reader, options)
            outcome = replace(outcome, f1=token_f1(outcome.answer, query))
        elif query.unanswerable or is_spelled_out(query, scenario):
            outcome = _read(outcome, query, scenario, reader, options)
        scored.append(outcome)
    return tuple(scored)


def _read(
    outcome: Outcome, query: Query, scenario: Scenario, reader: Reader, options: Sequence[str]
) -> Outcome:
    if outcome.error:
        return replace(outcome, correct=False)
    try:
        if isinstance(reader, ModelReader):
            asked_on = query.at.date() if query.at else None
            answer = reader.read(query.text, outcome.context, options, asked_on)
        else:
            answer = reader.read(query.text, outcome.context, options)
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
    """Whether an outdated line reached the context and the answer holds an outdated value."""
    if not outcome.stale_lines:
        return False
    wrong = [value for value in answer_values(answer) if not is_accepted(value, query)]
    stale = [scenario.label_by_id[fact_id] for fact_id in query.stale_fact_ids]
    required = [scenario.label_by_id[fact_id].triple for fact_id in query.required_fact_ids]
    current = {end for f in required if f and not f.negated for end in (f.subject, f.object)}
    old = {
        end for label in stale if label.triple for end in (label.subject, label.object)
    } - current
    if len(required) > 1 and not isinstance(query.ground_truth, tuple):
        # A join can go astray through an old value, and end one fact beyond it.
        old |= {label.object for label in scenario.labels if label.subject in old}
    outdated = {normalise(value) for value in old if value}
    unlabelled = [scenario.turn_by_number[label.turn].body for label in stale if not label.triple]
    return any(
        normalise(value) in outdated or any(mentions(text, value) for text in unlabelled)
        for value in wrong
    )
