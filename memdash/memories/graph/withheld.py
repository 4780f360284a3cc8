"""Which sentences of a turn are outdated, and which the user has asked to have forgotten."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from memdash.core import Turn
from memdash.extract.prose import Span, prose_spans
from memdash.extract.values import kind_of
from memdash.memories.graph.edge import Edge
from memdash.text import terms

_SEARCHED = 2_000  # the latest turns; bounds the work of one request to forget
_LINE = re.compile(r"\S.*")
_LITERAL = re.compile(r"(?<![\w@.+-])(?=[\w.+-]{0,80}[\d@])[\w@.+-]{2,200}\w")


class Withheld:
    def __init__(self, disturbed: set[int]) -> None:
        self._disturbed = disturbed  # gains each turn that may lose more than its own facts
        self._turns: dict[int, Turn] = {}
        self._stated: dict[int, dict[Span, list[Edge]]] = defaultdict(dict)
        self._forgotten: dict[int, dict[Span, None]] = defaultdict(dict)

    def add_turn(self, turn: Turn) -> None:
        self._turns[turn.number] = turn

    def remove_turn(self, number: int) -> None:
        for by_turn in (self._turns, self._stated, self._forgotten):
            by_turn.pop(number, None)

    def note(self, turn: int, span: Span | None, edge: Edge) -> None:
        """Records that the text at `span` states this fact."""
        if span:
            self._stated[turn].setdefault(span, []).append(edge)

    def note_rejection(self, turn: int, span: Span | None) -> None:
        """Withholds a bare "That's wrong", which without its claim would seem to reject another."""
        if span:
            self._stated[turn].setdefault(span, [])
            self._disturbed.add(turn)

    def outdated(self, turn: int) -> list[Span]:
        stated = self._stated.get(turn, {})
        return [span for span, edges in stated.items() if all(edge.closed_by for edge in edges)]

    def forgotten(self, turn: int) -> list[Span]:
        return list(self._forgotten.get(turn, ()))

    def forget(self, request: Edge) -> list[Edge]:
        """Marks each earlier sentence that the request is about, and gives their facts.

        Those are the sentences with all of its words, and then any that repeat their values.
        """
        wanted = set(terms(request.object))
        earlier = islice(reversed(self._turns.values()), 1, _SEARCHED)
        said = [(turn, *each) for turn in earlier for each in self._parts(turn)] if wanted else []
        values: set[str] = set()
        found = []
        for turn, span, text in said:
            edges = self._stated.get(turn.number, {}).get(span, [])
            known = terms(" ".join((text, *(f"{e.subject} {e.predicate}" for e in edges))))
            if wanted.issubset(known):
                found.append((turn.number, span))
                values.update(_LITERAL.findall(text))
                values.update(e.value for e in edges if _is_private(e, request))
        if values:
            repeated = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, values))})(?!\w)")
            found += [(turn.number, span) for turn, span, text in said if repeated.search(text)]
        for number, span in found:
            self._forgotten[number][span] = None
            self._disturbed.add(number)
        facts = (edge for number, span in found for edge in self._stated[number].get(span, ()))
        return list(dict.fromkeys(facts))

    def _parts(self, turn: Turn) -> Iterator[tuple[Span, str]]:
        """A turn's sentences, and each line of the rest, such as code."""
        body, covered = turn.body, 0
        spans = () if turn.role == "tool" else prose_spans(turn.text)
        for start, end in (*spans, (len(body), len(body))):
            yield from ((line.span(), line[0]) for line in _LINE.finditer(body, covered, start))
            if start < end:
                yield (start, end), body[start:end]
            covered = max(covered, end)


def _is_private(edge: Edge, request: Edge) -> bool:
    """Whether the fact's value is rare enough to search for, and the request does not name it."""
    is_new = edge.value != request.subject and edge.value.lower() not in request.object.lower()
    return is_new and len(edge.value) > 2 and kind_of(edge.value) != "word"
