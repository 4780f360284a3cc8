"""The chain of facts that accounts for most of a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from memdash.extract.values import MEASURES, kind_of
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.question import Question
from memdash.memories.graph.seeding import Match
from memdash.retrieval.ranking import best_first
from memdash.text import terms, words

_LONGEST_PATH = 3
_FAN_OUT = 8
_BEAM = 3
_STARTS = 5
_START_MARGIN = 4.0
_HOP_COST = 0.1
_WORTH_OF_A_SCORE = 0.05
_BEFORE = re.compile(r"\b(?:before|until|previous(?:ly)?|former(?:ly)?|used to)\b", re.I)
_IDENTIFIER = re.compile(r"[\d_/]|[a-z][A-Z]")


@dataclass(frozen=True, slots=True)
class Path:
    edges: tuple[Edge, ...]
    end: str  # the entity that the path arrives at: its answer
    bits: int  # the question's tracked terms that its turns have
    score: float


def best_path(match: Match, ledger: Ledger, scores: np.ndarray) -> Path | None:
    """A beam search from the facts of the best turns, away from the end that is asked about.

    `scores` are the turns', with the best at zero.
    """
    beam = sorted(_first_steps(match, scores), key=lambda path: -path.score)
    best = beam[0] if beam else None
    for _ in range(_LONGEST_PATH - 1):
        longer = (
            step for path in beam[: 2 * _BEAM] for step in _next_steps(path, match, ledger, scores)
        )
        beam = sorted(longer, key=lambda path: -path.score)[:_BEAM]
        if best and beam and beam[0].score > best.score:
            best = beam[0]
    if best and _BEFORE.search(match.question.text):
        return _one_step_back(best, match) or best
    return best


def _one_step_back(path: Path, match: Match) -> Path | None:
    """The value before the one that the path found, or before the one that the question names."""
    for edge in reversed(path.edges):
        for old in reversed(edge.closed):
            if old.turn in match.index.row_of and not is_named_in(old.value, match.question):
                return Path((old, edge), old.value, path.bits, path.score)
    return None


def is_named_in(entity: str, question: Question) -> bool:
    return all(
        term in question.terms
        or (len(term) > 3 and any(t.startswith(term) for t in question.terms))
        for term in _name_terms(entity)
    )


def is_wanted(value: str, question: Question) -> bool:
    """Whether the value is of the sort that the question asks for."""
    kind = kind_of(value)
    if question.wants == "date":
        return kind in ("date", "time")
    if question.wants == "amount":
        return kind == "amount" or (
            bool(question.focus) and value[-1].isdigit() and not question.text.lower().count("how ")
        )
    if question.wants == "person":
        return (
            kind not in MEASURES
            and not _IDENTIFIER.search(value)
            and (kind == "name" or question.text.islower())
        )
    return kind not in MEASURES or not question.wants or bool(question.focus)


@lru_cache(maxsize=1 << 14)
def _name_terms(entity: str) -> tuple[str, ...]:
    return tuple(terms(" ".join(words(entity)))) or (entity,)


def _first_steps(match: Match, scores: np.ndarray) -> Iterator[Path]:
    for row in islice(best_first(scores + _START_MARGIN), _STARTS):
        for edge in match.index.nodes[row].edges[:3]:
            bits = int(match.bits[row])
            for _ in range(4 * _FAN_OUT):
                if edge.closed_by is None:
                    break
                edge = edge.closed_by
            if edge.negated or edge.closed_by or edge.turn not in match.index.row_of:
                continue
            bits |= int(match.bits[match.index.row_of[edge.turn]])
            for start, end in ((edge.holder, edge.value), (edge.value, edge.holder)):
                if not is_named_in(end, match.question):
                    # The better the question names where a path starts, the better the path.
                    anchor = 0.2 * _named_share(start, match.question) + 0.02 * (end == edge.value)
                    base = anchor + _WORTH_OF_A_SCORE * float(scores[row])
                    yield Path((edge,), end, bits, base + _worth(bits, end, match))


def _next_steps(path: Path, match: Match, ledger: Ledger, scores: np.ndarray) -> Iterator[Path]:
    if path.end in match.index.rows_by_speaker and path.end == path.edges[-1].holder:
        return  # everything that a speaker says of themselves meets here
    base = path.score - _worth(path.bits, path.end, match) - _HOP_COST
    for edge in ledger.current(path.end, _FAN_OUT):
        end = edge.other_end(path.end)
        if edge.negated or edge in path.edges or is_named_in(end, match.question):
            continue
        row = match.index.row_of[edge.turn]
        bits = path.bits | int(match.bits[row])
        doubt = _WORTH_OF_A_SCORE * float(scores[row]) / 2 - 0.05 * (end != edge.value)
        yield Path((*path.edges, edge), end, bits, base + doubt + _worth(bits, end, match))


def _worth(bits: int, end: str, match: Match) -> float:
    question = match.question
    is_of_the_kind_named = any(term in question.focus for term in _name_terms(end))
    others = [term for term in _name_terms(end) if term not in question.focus]
    echoes = sum(term in question.terms for term in others) / (len(others) or 1)
    fit = 0.4 * is_wanted(end, question) + 0.1 * is_of_the_kind_named - 0.2 * echoes
    return float(match.share[bits]) + fit


def _named_share(entity: str, question: Question) -> float:
    named = _name_terms(entity)
    return sum(term in question.terms for term in named) / len(named)
