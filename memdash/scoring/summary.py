"""A run's figures, memory by memory. Every page, command and memo takes them from here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from memdash.memories.registry import memory_kinds
from memdash.questions.hindsight import REPLY_VALUE, TOOL_ARGUMENT
from memdash.scoring.run import CAUSES, Ingest, Outcome, Run
from memdash.scoring.statistics import Comparison, Rate, compare
from memdash.scoring.step import PARTS

MEASURES = {"evidence": "Evidence found", "answered": "Answered"}
# In the order that tables list them.
TYPE_MEANINGS = {
    TOOL_ARGUMENT: "the agent's call used a value from before the message it was answering",
    REPLY_VALUE: "the agent's reply repeated a value from before the message it was answering",
    "direct": "one recent fact",
    "distant": "one fact from long ago",
    "join": "two or more facts that must be chained",
    "update": "the current value of something that changed",
    "history": "what a value was before it changed",
    "set": "several values, all needed",
    "lesson": "a rule learnt from an earlier failure or correction",
    "needed-value": "listed values must all be in the context",
    "unanswerable": "the conversation does not say, so the right answer is none",
    "unlabelled": "no labels, so tokens and latency only",
}
_MOST_TYPES = 12  # a type is any label, so a file may have hundreds


@dataclass(frozen=True)
class Summary:
    memory: str
    questions: int
    evidence: Rate
    evidence_share: float | None  # the mean share of a question's evidence tokens that arrived
    lost: dict[str, Rate]  # of the hindsight tests in `evidence`, those that lost each part
    conversations_unharmed: Rate  # of those with a question in `evidence`, those that missed none
    reply_values: Rate  # hindsight tests that are set aside, and so are not in `evidence`
    answered: Rate
    abstained: Rate  # on unanswerable questions, which are in no other rate
    lucky: int
    tokens: float  # the mean for a question
    latency_median_ms: float
    latency_p95_ms: float
    ingest_ms_per_turn: float
    causes: dict[str, int]  # of the misses on answerable questions
    errors: int  # on any question, scored or not
    stale_in_context: Rate  # of the questions that have an outdated value
    wrongly_retired: Rate  # of the facts that a question needs as current
    f1: float | None
    write_tokens: int  # a language model's, input and output together
    read_tokens: int

    def rate(self, measure: str) -> Rate:
        return {"evidence": self.evidence, "answered": self.answered}[measure]


def summarise(run: Run) -> dict[str, Summary]:
    """Each memory's figures, in the order of the run's memories."""
    return {
        memory: _summary(memory, outcomes, [i for i in run.ingests if i.memory == memory])
        for memory, outcomes in by_memory(run).items()
    }


def by_memory(run: Run) -> dict[str, list[Outcome]]:
    """Each memory's outcomes. The same place in every list holds the same question."""
    groups: dict[str, list[Outcome]] = {memory: [] for memory in run.spec.memories}
    for outcome in run.outcomes:
        groups[outcome.memory].append(outcome)
    return groups


def by_question(run: Run) -> dict[tuple[str, int], list[Outcome]]:
    """Every memory's outcome for each (conversation, turn), in file order."""
    groups = defaultdict(list)
    for outcome in run.outcomes:
        groups[outcome.scenario, outcome.turn].append(outcome)
    return dict(groups)


def result(outcome: Outcome, measure: str) -> bool | None:
    """Whether the outcome is a hit for one of `MEASURES`, or None if it does not count for it."""
    return None if outcome.aside else own_result(outcome, measure)


def own_result(outcome: Outcome, measure: str) -> bool | None:
    """Like `result`, but a test that is set aside counts too: for tables that list each type."""
    if outcome.unanswerable:
        return None
    return outcome.evidence_found if measure == "evidence" else outcome.correct


def rate(outcomes: Iterable[Outcome], measure: str) -> Rate:
    return Rate.of(result(outcome, measure) for outcome in outcomes)


def scored_measures(run: Run) -> tuple[str, ...]:
    """The measures that have a score, with the one that decides the ranking first.

    That is the evidence, which no reader can help or harm, except by the article's rules.
    """
    order = ("answered", "evidence") if run.spec.protocol == "article" else tuple(MEASURES)
    return tuple(m for m in order if any(result(each, m) is not None for each in run.outcomes))


def rates_by_type(run: Run, measure: str) -> dict[str, dict[str, Rate]]:
    """For each type of question that has any score, each memory's rate."""
    counts = Counter(
        outcome.query_type
        for outcome in run.outcomes
        if any(own_result(outcome, each) is not None for each in MEASURES)
    )
    common = {name for name, _ in counts.most_common(_MOST_TYPES)}
    names = [name for name in TYPE_MEANINGS if name in common] + sorted(common - {*TYPE_MEANINGS})
    groups: dict[str, dict[str, list[Outcome]]] = {name: defaultdict(list) for name in names}
    for outcome in run.outcomes:
        if outcome.query_type in counts:
            name = outcome.query_type if outcome.query_type in common else "other"
            groups.setdefault(name, defaultdict(list))[outcome.memory].append(outcome)
    return {
        name: {
            memory: Rate.of(own_result(each, measure) for each in group[memory])
            for memory in run.spec.memories
        }
        for name, group in groups.items()
    }


def paired(run: Run, first: str, second: str, measure: str) -> Comparison:
    """Compares two memories on one measure, question by question."""
    outcomes = by_memory(run)
    rows = (
        (one.scenario, result(one, measure), result(other, measure))
        for one, other in zip(outcomes[first], outcomes[second], strict=True)
    )
    return compare((name, a, b) for name, a, b in rows if a is not None and b is not None)


def is_ceiling(memory: str) -> bool:
    kind = memory_kinds().get(memory)
    return bool(kind and kind.ceiling)


def is_reference(memory: str, run: Run) -> bool:
    """Whether the memory is excused from a budget that the others have to keep."""
    kind = memory_kinds().get(memory)
    return bool(kind and kind.uncut) and run.spec.protocol == "fair"


def ranking(run: Run, measure: str) -> list[Summary]:
    """The memories that play by the same rules: best first, and the leaner on a tie."""
    rivals = (
        summary
        for memory, summary in summarise(run).items()
        if not is_ceiling(memory) and not is_reference(memory, run)
    )
    return sorted(rivals, key=lambda each: (-(each.rate(measure).share or 0), each.tokens))


def _summary(memory: str, outcomes: Sequence[Outcome], ingests: Sequence[Ingest]) -> Summary:
    # A recall that raised has no prompt and no time; counting it as zero would flatter it.
    recalled = [outcome for outcome in outcomes if outcome.tokens]
    latencies = [outcome.latency_ms for outcome in recalled] or [0.0]
    causes = Counter(outcome.cause for outcome in outcomes if is_miss(outcome))
    f1_scores = [outcome.f1 for outcome in outcomes if outcome.f1 is not None]
    shares = [o.evidence_share for o in outcomes if o.evidence_share is not None and not o.aside]
    scored = [outcome for outcome in outcomes if result(outcome, "evidence") is not None]
    tests = [outcome for outcome in scored if outcome.hindsight]
    harmed = {outcome.scenario for outcome in scored if not outcome.evidence_found}
    turns = sum(ingest.turns for ingest in ingests)
    return Summary(
        memory=memory,
        questions=len(outcomes),
        evidence=rate(outcomes, "evidence"),
        evidence_share=fmean(shares) if shares else None,
        lost={part: Rate.of(part in parts_lost(each) for each in tests) for part in PARTS},
        conversations_unharmed=Rate.of(name not in harmed for name in {o.scenario for o in scored}),
        reply_values=Rate.of(outcome.evidence_found for outcome in outcomes if outcome.aside),
        answered=rate(outcomes, "answered"),
        abstained=Rate.of(outcome.correct for outcome in outcomes if outcome.unanswerable),
        lucky=sum(outcome.lucky for outcome in outcomes),
        tokens=fmean(outcome.tokens for outcome in recalled) if recalled else 0.0,
        latency_median_ms=float(np.median(latencies)),
        latency_p95_ms=float(np.quantile(latencies, 0.95)),
        ingest_ms_per_turn=sum(ingest.ingest_ms for ingest in ingests) / turns if turns else 0.0,
        causes={cause: causes[cause] for cause in CAUSES},
        errors=sum(outcome.error is not None for outcome in outcomes),
        stale_in_context=Rate.of(bool(each.stale_lines) for each in outcomes if each.has_stale),
        wrongly_retired=Rate(
            sum(ingest.wrongly_retired for ingest in ingests),
            sum(ingest.current_facts for ingest in ingests),
        ),
        f1=fmean(f1_scores) if f1_scores else None,
        write_tokens=sum(i.write_input_tokens + i.write_output_tokens for i in ingests),
        read_tokens=sum(i.read_input_tokens + i.read_output_tokens for i in ingests),
    )


def parts_lost(outcome: Outcome) -> tuple[str, ...]:
    """A run that an earlier release saved tested only the values."""
    return outcome.lost or ("values",) * bool(outcome.hindsight and outcome.missing)


def is_miss(outcome: Outcome) -> bool:
    """Whether a question that counts in the overall rates went wrong, and so has a cause."""
    return outcome.cause is not None and not (outcome.unanswerable or outcome.aside)


def deciding(run: Run) -> list[Outcome]:
    """One outcome for each question that counts in the overall rates."""
    questions = (outcomes[0] for outcomes in by_question(run).values())
    return [each for each in questions if any(result(each, m) is not None for m in MEASURES)]
