"""Adding, changing and removing questions. Each one renumbers the entries that follow it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count

from memdash.conversation import limits
from memdash.conversation.model import Answer, FactLabel, Query, Scenario
from memdash.conversation.parse import computed_query_type
from memdash.conversation.receipt import quoted
from memdash.core import MemdashError, Turn

ANSWER_SEPARATOR = " | "

_OWN_LABEL = "evidence-"  # labels made here, which go when no question needs them


@dataclass(frozen=True)
class Question:
    """A question as a person writes it. Its turn numbers are those before the edit."""

    text: str
    after: int
    evidence: tuple[int, ...] = ()
    answer: str = ""  # values that are all needed are joined by ANSWER_SEPARATOR
    unanswerable: bool = False
    query_type: str = ""  # computed when empty
    suggested: bool = False
    quotes: tuple[str, ...] = ()  # of the evidence turns in which only a part is evidence


def as_written(query: Query, scenario: Scenario) -> Question:
    answer = query.ground_truth or ""
    labels = scenario.evidence_of(query)
    return Question(
        text=query.text,
        after=query.number - 1,
        evidence=tuple(label.turn for label in labels),
        answer=answer if isinstance(answer, str) else ANSWER_SEPARATOR.join(answer),
        unanswerable=query.unanswerable,
        query_type=query.query_type,
        suggested=query.suggested,
        quotes=tuple(label.quote for label in labels if label.quote),
    )


def cited_turns(scenario: Scenario) -> set[int]:
    """The turns that are evidence for some question."""
    labels = scenario.label_by_id
    return {labels[each].turn for query in scenario.queries for each in query.required_fact_ids}


def turn_numbers(text: str) -> tuple[int, ...]:
    parts = text.replace(",", " ").replace(";", " ").split()
    if not all(re.fullmatch(r"[0-9]{1,9}", part) for part in parts):
        raise MemdashError(f"{quoted(text)} is not a list of turns. Write numbers, like 3, 17.")
    return tuple(map(int, parts))


def edited(
    scenario: Scenario,
    added: Iterable[Question] = (),
    changed: Mapping[int, Question | None] | None = None,
) -> Scenario:
    """The scenario with questions added, changed or removed, and its entries renumbered.

    `changed` maps the turn number of a question to its new form, or to None to remove it.
    """
    labels = {label.turn: label for label in scenario.labels}
    placed: dict[tuple[int, int], Turn | Query] = {(e.number, 0): e for e in scenario.entries}
    later = count(1)
    for number, question in (changed or {}).items():
        old = placed.pop((number, 0), None)
        if not isinstance(old, Query):
            raise MemdashError(f"Turn {number} is not a question. Only questions can be changed.")
        if question:
            place = (number, 0) if question.after == number - 1 else (question.after, next(later))
            placed[place] = _query(question, scenario, labels, old)
    asked = {_identity(e.text, e.number, scenario) for e in placed.values() if isinstance(e, Query)}
    for question in added:
        if (identity := _identity(question.text, question.after, scenario)) in asked:
            raise MemdashError(
                f"The question {quoted(question.text)} is already a test at this point. "
                "Change it under Edit tests, or ask it at another turn."
            )
        asked.add(identity)
        placed[question.after, next(later)] = _query(question, scenario, labels)
    limits.check_turns(len(placed))
    entries = [placed[place] for place in sorted(placed)]
    cited = {
        fact_id
        for entry in entries
        if isinstance(entry, Query)
        for fact_id in (*entry.required_fact_ids, *entry.stale_fact_ids)
    }
    kept = {
        turn: label
        for turn, label in labels.items()
        if label.fact_id in cited or label.triple or not label.fact_id.startswith(_OWN_LABEL)
    }
    return renumbered(
        scenario, ((e, kept.get(e.number) if isinstance(e, Turn) else None) for e in entries)
    )


def renumbered(
    scenario: Scenario, entries: Iterable[tuple[Turn | Query, FactLabel | None]]
) -> Scenario:
    """The scenario with these entries in this order, each with the label that belongs to it.

    Dropped tests follow their turns, which are known by their old numbers.
    """
    numbered: list[Turn | Query] = []
    labels, moved = [], {}
    for number, (entry, label) in enumerate(entries, 1):
        numbered.append(entry if entry.number == number else replace(entry, number=number))
        if isinstance(entry, Turn):
            moved[entry.number] = number
        if label:
            labels.append(replace(label, turn=number))
    return replace(
        scenario,
        entries=tuple(numbered),
        labels=tuple(labels),
        hindsight=(),
        dropped_tests=tuple(moved[old] for old in scenario.dropped_tests if old in moved),
    )


def _query(
    question: Question, scenario: Scenario, labels: dict[int, FactLabel], old: Query | None = None
) -> Query:
    before = old and as_written(old, scenario)
    if old and question == before:
        return old
    _check(question, scenario)
    evidence = tuple(dict.fromkeys(question.evidence))
    query = replace(
        old or Query(0, "User", ""),
        number=question.after + 1,
        text=question.text.strip(),
        required_fact_ids=tuple(_label(turn, labels).fact_id for turn in evidence),
        unanswerable=question.unanswerable,
        suggested=question.suggested,
    )
    quotes = _quote_by_turn(question, scenario)
    own = tuple(None if quotes.get(n) == labels[n].quote else quotes.get(n, "") for n in evidence)
    query = replace(query, own_quotes=own if set(own) - {None} else ())
    if not before or question.answer != before.answer:
        query = replace(query, ground_truth=_answer(question.answer), also_accept=())
    query_type = question.query_type.strip()
    if query_type in ("", "unlabelled", "unanswerable") or query.unanswerable:
        query_type = computed_query_type(query, evidence)
    return replace(query, query_type=query_type)


def _identity(text: str, place: int, scenario: Scenario) -> tuple[str, int]:
    """Two tests are the same if they put the same words to a memory of the same turns."""
    turns_before = bisect_right(scenario.turns, place, key=lambda turn: turn.number)
    return " ".join(text.casefold().split()), turns_before


def _quote_by_turn(question: Question, scenario: Scenario) -> dict[int, str]:
    """Each of the question's quotes, under the number of the evidence turn that says it."""
    quotes: dict[int, str] = {}
    for quote in question.quotes:
        saying = (n for n in question.evidence if quote in scenario.turn_by_number[n].body)
        if (turn := next((n for n in saying if n not in quotes), None)) is None:
            raise MemdashError(
                f"The quote {quoted(quote)} is not in the evidence of {quoted(question.text)}. "
                "Copy it exactly, and give at most one for each turn."
            )
        quotes[turn] = quote
    return quotes


def _check(question: Question, scenario: Scenario) -> None:
    if not question.text.strip():
        raise MemdashError("A question has no text. Type one, or delete it.")
    name = f"The question {quoted(question.text)}"
    if not 0 <= question.after <= len(scenario.entries):
        raise MemdashError(
            f"{name} comes after turn {question.after}. Choose one up to {len(scenario.entries)}."
        )
    if question.unanswerable and (question.evidence or question.answer.strip()):
        raise MemdashError(f"{name} is marked unanswerable. Clear its answer and its evidence.")
    for turn in question.evidence:
        if turn not in scenario.turn_by_number:
            raise MemdashError(f"{name} cites turn {turn}, which is no message. Choose another.")
        if turn > question.after:
            raise MemdashError(f"{name} is asked before turn {turn}, its evidence. Ask it later.")


def _label(turn: int, labels: dict[int, FactLabel]) -> FactLabel:
    if turn not in labels:
        taken = {label.fact_id for label in labels.values()}
        ids = (f"{_OWN_LABEL}{number}" for number in count(1))
        labels[turn] = FactLabel(next(each for each in ids if each not in taken), turn)
    return labels[turn]


def _answer(text: str) -> Answer | None:
    parts = (part.strip() for part in text.split(ANSWER_SEPARATOR))
    values = tuple(dict.fromkeys(filter(None, parts)))
    return values if len(values) > 1 else next(iter(values), None)
