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
    number, closed = node.turn.number, node.edges and [e for e in node.edges if e.closed_by]
    if closed and not with_outdated and closed[0].span == node.span and node.is_outdated:
        return ()  # the usual case, and a frequent one where a value keeps changing
    forgotten = withheld = ledger.forgotten_spans(number)
    if not with_outdated:
        withheld = forgotten + ledger.outdated_spans(number)
        if closed:
            withheld += [edge.span for edge in closed if edge.span and not edge.is_record]
            if not withheld and node.is_outdated and not node.says_more:
                return ()  # its extractor gave no sentences, and it is little more than its facts
    if withheld:
        start, end = node.span
        if withheld := sorted({span for span in withheld if span[0] < end and span[1] > start}):
            return [*_remainders(node, withheld), *_still_true(node, withheld, forgotten)]
    return (node.with_facts() if node.edges else node.passage,)


def _remainders(node: Node, withheld: list[Span]) -> Iterator[Snippet]:
    start, end = node.span
    for stop, resume in (*withheld, (end, end)):
        if stop - start >= _SHORTEST_REMAINDER:
            body = node.turn.body
            part = body[start:stop]
            first, last = stop - len(part.lstrip(" ,\t\r\n")), start + len(part.rstrip())
            if last - first >= _SHORTEST_REMAINDER and any(map(str.isalnum, part)):
                within = (edge for edge in node.edges if edge.span and first <= edge.span[0] < last)
                facts = tuple(edge.fact for edge in within)
                yield replace(excerpt(node.turn, body, (first, last)), facts=facts)
        start = max(start, resume)


def _still_true(node: Node, withheld: list[Span], forgotten: list[Span]) -> Iterator[Snippet]:
    """A fact that shared its sentence with an outdated one is sent in the graph's own words."""
    for edge in node.edges:
        if not edge.closed_by and edge.span in withheld and not forgotten:
            relation = "not " * edge.negated + edge.predicate.lower().replace("_", " ")
            text = f"{node.turn.speaker}: {edge.subject} {relation} {edge.object}."
            yield Snippet(text, node.passage.sources, (edge.fact,))
