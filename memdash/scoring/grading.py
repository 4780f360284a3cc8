"""The options that the reader picks from, and whether its pick is right."""

from collections import Counter
from difflib import SequenceMatcher

from memdash.conversation.model import Answer, Query, Scenario
from memdash.reader.spelling import joinable, mentions, tokens, value_tokens
from memdash.text import fold, stem


def normalise(text: str) -> str:
    """Two values are the same answer exactly when this is equal for both."""
    return "".join(map(joinable, value_tokens(text))) or fold(text).strip()


def answer_options(scenario: Scenario) -> tuple[str, ...]:
    """Every labelled subject, object and answer, once each and sorted, so order tells nothing."""
    values = [value for label in scenario.labels for value in (label.subject, label.object)]
    for query in scenario.queries:
        values += (*answer_values(query.ground_truth), *query.also_accept)
    spellings: dict[str, str] = {}
    for value in values:
        if value and value.strip():
            spellings.setdefault(normalise(value), value)
    return tuple(spellings[key] for key in sorted(spellings))


def is_spelled_out(query: Query, scenario: Scenario) -> bool:
    """Whether the evidence holds the whole answer, so that a reader with no model can find it.

    A question with an answer but no labelled evidence is checked against all earlier turns.
    """
    accepted = _accepted(query)
    if not accepted:
        return False
    labels = (scenario.label_by_id.get(fact_id) for fact_id in query.required_fact_ids)
    evidence = [scenario.turn_by_number[label.turn] for label in labels if label]
    turns = evidence or [turn for turn in scenario.turns if turn.number < query.number]
    return all(
        any(mentions(turn.line, spelling) for spelling in spellings for turn in turns)
        for spellings in accepted
    )


def is_correct(answer: Answer | None, query: Query) -> bool:
    """Every wanted value and nothing else. An unanswerable question wants no answer."""
    given = {normalise(value) for value in answer_values(answer)}
    if query.unanswerable:
        return not given
    accepted = [set(map(normalise, spellings)) for spellings in _accepted(query)]
    return (
        bool(accepted)
        and all(given & spellings for spellings in accepted)
        and given <= set().union(*accepted)
    )


def is_accepted(value: str, query: Query) -> bool:
    """Whether a value is the answer, or one of a set, in any accepted spelling."""
    return any(normalise(value) in map(normalise, spellings) for spellings in _accepted(query))


def token_f1(answer: Answer | None, query: Query) -> float:
    """The F1 of shared stemmed tokens (Rajpurkar et al. 2016), against the closest spelling."""
    if is_correct(answer, query):
        return 1.0
    truths = [" ".join(answer_values(query.ground_truth))]
    if isinstance(query.ground_truth, str):
        truths += query.also_accept
    given = _bag(" ".join(answer_values(answer)))
    return max(_f1(given, _bag(truth)) for truth in truths)


def answer_values(answer: Answer | None) -> tuple[str, ...]:
    if answer is None:
        return ()
    return (answer,) if isinstance(answer, str) else tuple(answer)


def _accepted(query: Query) -> list[list[str]]:
    """The spellings of each wanted value. In a set, a spelling joins the value most like it."""
    accepted = [[value] for value in answer_values(query.ground_truth)]
    for spelling in query.also_accept if accepted else ():
        likeness = [
            SequenceMatcher(None, normalise(spelling), normalise(spellings[0])).ratio()
            for spellings in accepted
        ]
        accepted[likeness.index(max(likeness))].append(spelling)
    return accepted


def _bag(text: str) -> Counter[str]:
    return Counter(stem(token) for token in tokens(text) if token not in ("a", "an", "the", "and"))


def _f1(given: Counter[str], wanted: Counter[str]) -> float:
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0
