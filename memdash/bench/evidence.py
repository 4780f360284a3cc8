"""Whether a labelled fact is among some snippets."""

import re
from collections.abc import Iterable, Sequence

from memdash.core import Snippet, Turn
from memdash.scenario.model import Scenario
from memdash.text import estimate_tokens, sentences, words

_DISTINCTIVE_LENGTH = 20  # characters; a shorter text turns up inside other turns by chance


def carries(snippet: Snippet, fact_id: str, scenario: Scenario) -> bool:
    """The turn's text verbatim, or a citation with both ends of its triple in one sentence.

    A citation alone counts for nothing: a memory could cite every turn.
    """
    label = scenario.label_by_id[fact_id]
    turn = scenario.turn_by_number[label.turn]
    if (turn.text or turn.body) in snippet.text and _is_verbatim(turn, snippet):
        return True
    if not (label.subject and label.object) or label.turn not in snippet.sources:
        return False
    ends = _spaced(label.subject), _spaced(label.object)
    return any(
        all(end in sentence for end in ends) for sentence in map(_spaced, sentences(snippet.text))
    )


def locate(
    fact_ids: Iterable[str], snippets: Sequence[Snippet], scenario: Scenario
) -> dict[str, int]:
    """For each fact that is there, the index of a snippet that carries it."""
    found = {}
    for fact_id in fact_ids:
        turn = scenario.label_by_id[fact_id].turn
        # Citing snippets first: they are the likely ones, and right when a sentence repeats.
        citing = [index for index, snippet in enumerate(snippets) if turn in snippet.sources]
        for indexes in (citing, range(len(snippets))):
            index = next((i for i in indexes if carries(snippets[i], fact_id, scenario)), None)
            if index is not None:
                found[fact_id] = index
                break
    return found


def absent(fact_ids: Iterable[str], snippets: Iterable[Snippet], scenario: Scenario) -> list[str]:
    """The facts that no snippet carries. Reads no further than it must."""
    missing = list(fact_ids)
    for snippet in snippets if missing else ():
        missing = [fact_id for fact_id in missing if not carries(snippet, fact_id, scenario)]
        if not missing:
            break
    return missing


def evidence_tokens(scenario: Scenario, turns: Iterable[int]) -> int:
    """An estimate of the least budget that holds these turns."""
    return estimate_tokens("\n".join(scenario.turn_by_number[turn].line for turn in turns))


def _is_verbatim(turn: Turn, snippet: Snippet) -> bool:
    """As whole words, and not as the start of another turn: "Yes" is not in "Yes, but no"."""
    if turn.number in snippet.sources:
        said = turn.text or turn.body
    elif len(said := turn.body) < _DISTINCTIVE_LENGTH:
        return any(line == said or line.endswith(f": {said}") for line in snippet.text.splitlines())
    if said not in snippet.text:
        return False
    start = r"(?<!\w)" if said[0].isalnum() else ""
    end = r"(?!\w)" if said[-1].isalnum() else ""
    return snippet.text.endswith(f" {said}") or bool(
        re.search(start + re.escape(said) + end, snippet.text)
    )


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
