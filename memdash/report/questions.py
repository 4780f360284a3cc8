"""A run question by question: finding and listing its outcomes."""

from collections.abc import Iterable

from memdash.conversation.model import Query, Scenario
from memdash.masking import masked
from memdash.replay.spec import Spec
from memdash.report.style import label, shorten
from memdash.report.tables import Row, answer_text, result_text, values_text, without_empty_columns
from memdash.scoring.run import Outcome, Run
from memdash.scoring.summary import TYPE_MEANINGS, by_question, parts_lost
from memdash.text import fold


def matching(
    run: Run,
    words: str = "",
    scenario: str | None = None,
    query_type: str | None = None,
    memory_label: str | None = None,
    result: str | None = None,
) -> list[Outcome]:
    """The outcomes that pass every filter that is given, question by question."""
    wanted = fold(words).split()
    memories = {m for m in run.spec.memories if memory_label in (None, m, label(m, run.spec))}
    return [
        outcome
        for outcomes in by_question(run).values()
        if all(
            word in fold(" ".join((outcomes[0].question, *outcomes[0].needs))) for word in wanted
        )
        for outcome in outcomes
        if outcome.memory in memories
        and scenario in (None, outcome.scenario)
        and query_type in (None, outcome.query_type)
        and result in (None, result_text(outcome))
    ]


def expectation(outcome: Outcome) -> str:
    """What a question's labels say should happen."""
    kind = ", ".join(filter(None, (outcome.query_type, origin(outcome))))
    if meaning := TYPE_MEANINGS.get(outcome.query_type):
        kind += f": {meaning}"
    if outcome.unanswerable:
        return f"No answer is expected ({kind})."
    if outcome.ground_truth is not None:
        return f"Expected: {answer_text(outcome.ground_truth)} ({kind})"
    if outcome.needs:
        return f"Needs: {', '.join(outcome.needs)} ({kind})"
    return f"No answer is labelled ({kind})."


def outcome_rows(outcomes: Iterable[Outcome], spec: Spec) -> list[Row]:
    names = {memory: label(memory, spec) for memory in spec.memories}
    rows = [
        {
            "Question": outcome.question,
            "Needs": ", ".join(outcome.needs),
            "Memory": names[outcome.memory],
            "Result": result_text(outcome),
            "Lost": ", ".join(parts_lost(outcome)),
            "Missing": ", ".join(outcome.missing),
            "Tokens back": outcome.distance,
            "Context tokens": outcome.context_tokens,
            "Tokens": outcome.tokens,
            "Latency (ms)": round(outcome.latency_ms, 3),
            "Type": outcome.query_type,
            "Evidence found": outcome.evidence_found,
            "Share that arrived": outcome.evidence_share,
            "Answer": answer_text(outcome.answer),
            "Expected": answer_text(outcome.ground_truth),
            "Token F1": outcome.f1,
            "Conversation": outcome.scenario,
            "Turn": outcome.turn,
            "Origin": origin(outcome),
            "Error": outcome.error,
        }
        for outcome in outcomes
    ]
    return without_empty_columns(rows)


def origin(outcome: Outcome) -> str:
    """Marks a question that no person wrote."""
    return "generated" if outcome.generated else "suggested" if outcome.suggested else ""


def question_title(query: Query) -> str:
    """A question's text or, for a hindsight test, the values that it needs."""
    return f"Needs {', '.join(query.needs)}" if query.hindsight else query.text


def asked(run: Run, outcome: Outcome) -> tuple[Query, Scenario]:
    """The question behind an outcome, and its conversation."""
    scenario = next(each for each in run.scenarios if each.name == outcome.scenario)
    return next(each for each in scenario.queries if each.number == outcome.turn), scenario


def step_text(test: Query, scenario: Scenario) -> str:
    """What the agent did at a hindsight test, to follow "The agent"."""
    calls = scenario.turn_by_number[test.number].calls
    did = f"called {shorten(calls[0].name)}" if calls else "replied"
    return f"{did} with {values_text(masked(test.needs), most=4)}"
