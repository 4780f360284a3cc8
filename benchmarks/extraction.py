"""How well extracted facts match a scenario's labelled triples."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from memdash.conversation.model import Scenario
from memdash.core import Fact
from memdash.text import terms, words


@dataclass(frozen=True)
class ExtractionScore:
    """A fact is right when it comes from the labelled turn and has both of the label's ends.

    Predicates are open, so they and the direction are not compared.
    """

    labelled: int
    found: int
    extracted: int
    right: int
    missed: tuple[Fact, ...]


def score_extraction(scenario: Scenario, facts: Iterable[Fact]) -> ExtractionScore:
    by_turn: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_turn[fact.turn].append(fact)
    labelled = [triple for label in scenario.labels if (triple := label.triple)]
    matches = [[fact for fact in by_turn[each.turn] if _same_ends(fact, each)] for each in labelled]
    missed = tuple(each for each, matching in zip(labelled, matches, strict=True) if not matching)
    return ExtractionScore(
        labelled=len(labelled),
        found=len(labelled) - len(missed),
        extracted=sum(map(len, by_turn.values())),
        right=len({fact for matching in matches for fact in matching}),
        missed=missed,
    )


def _same_ends(fact: Fact, label: Fact) -> bool:
    return any(
        _same_name(one, label.subject) and _same_name(other, label.object)
        for one, other in ((fact.subject, fact.object), (fact.object, fact.subject))
    )


def _same_name(extracted: str, labelled: str) -> bool:
    """Whether one name is the other with at most two more words, as in "Atrium plan"."""
    shorter, longer = sorted((_parts(extracted), _parts(labelled)), key=len)
    return bool(shorter) and shorter <= longer and len(longer - shorter) <= 2


def _parts(name: str) -> set[str]:
    return set(terms(" ".join(words(name)))) or set(words(name))
