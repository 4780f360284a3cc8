"""One real question, and which parts of its conversation each memory put in the prompt."""

from collections.abc import Iterable, Sequence

from memdash.conversation.model import Query, Scenario
from memdash.core import Turn
from memdash.masking import masked
from memdash.report.style import excerpt, shorten
from memdash.report.tables import values_text
from memdash.scoring.run import Outcome, Run
from memdash.scoring.summary import by_question, result
from memdash.text import words

_MOST_NEEDED = 3  # turns; more would not fit above the picture
_QUOTE = 150  # characters, shared by the turns that are needed


def examples(run: Run) -> list[Sequence[Outcome]]:
    """The scored questions, each as its outcomes. Short ones that tell memories apart lead."""
    scored = [each for each in by_question(run).values() if result(each[0], "evidence") is not None]

    def dullness(outcomes: Sequence[Outcome]) -> tuple[bool, bool, bool, int]:
        found = [each.evidence_found for each in outcomes]
        first = outcomes[0]
        to_read = len(first.question) + sum(len(first.context[n]) for n in first.evidence_lines)
        is_one_sided = all(found) or sum(map(bool, found)) < 2
        has_bare_numbers = any(map(str.isdigit, first.needs))  # they tell an onlooker nothing
        return is_one_sided, first.query_type != "join", has_bare_numbers, to_read

    return sorted(scored, key=dullness)


def drawn_as_sent(outcome: Outcome, query: Query, seen: Sequence[Turn]) -> frozenset[int]:
    """For a hindsight test, a needed turn counts as sent exactly if what it stands for arrived."""
    if not query.hindsight:
        return _turns_behind(outcome.context, seen)
    lines = set(outcome.context)
    whole = {turn.number for turn in seen if turn.line in lines}
    sources = {number for number, *_ in query.sources}
    stood = zip(query.needs, query.stood_in, strict=True)
    lost = {number for value, number in stood if value in outcome.missing}
    lost |= sources - whole if "source" in outcome.lost else set()
    return frozenset((whole | sources | {*query.stood_in}) - lost)


def needed(query: Query, scenario: Scenario) -> dict[int, str]:
    """Each turn that holds evidence, with a quote from it."""
    labelled = (scenario.label_by_id[fact_id].turn for fact_id in query.required_fact_ids)
    wanted = (*labelled, *(number for number, *_ in query.sources), *query.stood_in)
    numbers = sorted(list(dict.fromkeys(wanted))[:_MOST_NEEDED])
    most = _QUOTE // max(len(numbers), 1)
    return {number: _quote(scenario.turn_by_number[number], query, most) for number in numbers}


def _quote(turn: Turn, query: Query, most: int) -> str:
    """A turn's own words or, since a log's are mostly JSON, its values and where they stood."""
    if not query.hindsight:
        sought = (" ".join(query.needs), query.text)
        return excerpt(turn.line, sought, most + len(turn.speaker)).removeprefix(
            f"{turn.speaker}: "
        )
    values = values_text(masked([each for each in query.needs if each in turn.body]))
    where = f"the result of {turn.speaker}" if turn.role == "tool" else f"{turn.speaker}'s turn"
    return f"{shorten(values, most // 2 + 10)}, in {shorten(where)}" if values else shorten(where)


def _turns_behind(lines: Iterable[str], turns: Sequence[Turn]) -> frozenset[int]:
    """An outcome keeps only its lines, so each is traced to a turn by its words."""
    whole: dict[str, list[int]] = {}
    for turn in turns:
        whole.setdefault(turn.line, []).append(turn.number)
    found = set()
    vocabulary = {turn.number: frozenset(words(turn.line)) for turn in turns}
    for line in lines:
        if whole.get(line):
            found.add(whole[line].pop())
        elif turns and ": " in line:  # a date line comes from no turn
            said = set(words(line))
            found.add(max(vocabulary, key=lambda number: (len(said & vocabulary[number]), number)))
    return frozenset(found)
