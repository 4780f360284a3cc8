"""A few questions that show how the memories go wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memdash.bench.run import Outcome, Run
from memdash.report.style import excerpt, label, shorten
from memdash.report.summary import by_question, is_ceiling, is_miss, result
from memdash.report.tables import CAUSE_LABELS, CAUSE_MEANINGS, answer_text

_MOST_MISSES = 4
_MOST_EVIDENCE = 3
_LONGEST_LINE = 240


@dataclass(frozen=True)
class Miss:
    memory: str
    cause: str
    meaning: str
    place: str
    question: str
    expected: str
    answer: str
    lucky: bool
    evidence: tuple[tuple[int, str], ...]  # the turns that were needed
    right: tuple[str, ...]  # the memories that got it, by their labels


def telling_misses(run: Run, first: str | None) -> list[Miss]:
    """As many memories and causes as fit, starting with `first`, so that it is not flattered."""
    questions = by_question(run)
    missed = [each for each in run.outcomes if is_miss(each) and not is_ceiling(each.memory)]
    common = Counter((each.memory, each.cause) for each in missed)
    chosen: list[Outcome] = []

    def dullness(miss: Outcome) -> tuple[int, ...]:
        return (
            # A lost line is the memory's doing; a misread one is as much the reader's.
            sum(each.memory == miss.memory for each in chosen) + (miss.cause == "reader"),
            miss.memory != first,
            miss.evidence_found is not False,
            sum(each.cause == miss.cause for each in chosen),
            -common[miss.memory, miss.cause],
            sum(each.query_type == miss.query_type for each in chosen),
            -len(_right(miss, questions[miss.scenario, miss.turn])),
        )

    while missed and len(chosen) < _MOST_MISSES:
        chosen.append(pick := min(missed, key=dullness))
        missed = [o for o in missed if (o.scenario, o.turn) != (pick.scenario, pick.turn)]
    chosen.sort(key=lambda each: (each.memory != first, each.memory))
    return [_described(each, questions[each.scenario, each.turn], run) for each in chosen]


def _right(miss: Outcome, rivals: Sequence[Outcome]) -> list[str]:
    measure = "evidence" if miss.correct is None else "answered"
    return [each.memory for each in rivals if result(each, measure) and not is_ceiling(each.memory)]


def _described(miss: Outcome, rivals: Sequence[Outcome], run: Run) -> Miss:
    scenario = next(each for each in run.scenarios if each.name == miss.scenario)
    query = next(each for each in scenario.queries if each.number == miss.turn)
    turns = sorted({scenario.label_by_id[fact_id].turn for fact_id in query.required_fact_ids})
    sought = answer_text(miss.ground_truth), miss.question
    return Miss(
        memory=miss.memory,
        cause=CAUSE_LABELS[str(miss.cause)],
        meaning=CAUSE_MEANINGS[str(miss.cause)],
        place=f"{shorten(miss.scenario, 40)}, turn {miss.turn:,}",
        question=shorten(miss.question, _LONGEST_LINE),
        expected=shorten(answer_text(miss.ground_truth), _LONGEST_LINE),
        answer=shorten(answer_text(miss.answer), _LONGEST_LINE),
        lucky=miss.lucky,
        evidence=tuple(
            (turn, excerpt(scenario.turn_by_number[turn].line, sought, _LONGEST_LINE))
            for turn in turns[:_MOST_EVIDENCE]
        ),
        right=tuple(label(memory, run.spec) for memory in _right(miss, rivals)),
    )
