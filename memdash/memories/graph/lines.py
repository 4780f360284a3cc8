"""A passage as the graph sends it: with its facts, less what is outdated or forgotten."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memdash.core import Snippet
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Node
from memdash.retrieval.passages import Span, excerpt

_SHORTEST_REMAINDER = 12  # characters; "Okay." or "}, {" is not worth a line


def lines_of(node: Node, ledger: Ledger, with_outdated: bool) -> Sequence[Snippet]:
    """The whole passage, or else the parts around the sentences that must be left out."""
    number = node.turn.number
    withheld = ledger.forgotten_spans(number)
    if not with_outdated:
        withheld += ledger.outdated_spans(number)
    if withheld:
        start, end = node.span
        if (start, end) in withheld:
            return ()
        if withheld := [span for span in withheld if span[0] < end and span[1] > start]:
            return list(_remainders(node, sorted(withheld)))
    for edge in node.edges:
        if edge.closed_by:
            return (node.with_facts(),)
    return (node.line,)


def _remainders(node: Node, withheld: list[Span]) -> Iterator[Snippet]:
    body, (start, end) = node.turn.body, node.span
    for stop, resume in (*withheld, (end, end)):
        part = body[start:stop]
        first, last = start + len(part) - len(part.lstrip(" ,\t\r\n")), start + len(part.rstrip())
        if last - first >= _SHORTEST_REMAINDER and any(map(str.isalnum, part)):
            within = (edge for edge in node.edges if edge.span and first <= edge.span[0] < last)
            facts = tuple(edge.fact for edge in within)
            yield replace(excerpt(node.turn, body, (first, last)), facts=facts)
        start = max(start, resume)
