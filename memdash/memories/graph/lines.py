"""A passage as the graph sends it: with its facts, less what is outdated or forgotten."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memdash.core import Snippet
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Node
from memdash.retrieval.passages import Span, excerpt

CHANGED = "[changed later]"  # stands for an outdated value, in a sentence that is still needed

_SHORTEST_REMAINDER = 12  # characters; "Okay." or "}, {" is not worth a line


def lines_of(node: Node, ledger: Ledger, with_outdated: bool) -> Sequence[Snippet]:
    """The whole passage, or else the parts around the sentences that must be left out."""
    number = node.turn.number
    if number not in ledger.disturbed:
        return (node.with_facts(),)
    forgotten = withheld = ledger.forgotten_spans(number)
    closed = [] if with_outdated else [e for e in node.edges if e.closed_by and not e.is_record]
    if not with_outdated:
        withheld = forgotten + ledger.outdated_spans(number) + [e.span for e in closed if e.span]
    start, end = node.span
    if withheld := sorted({span for span in withheld if span[0] < end and span[1] > start}):
        return [*_remainders(node, withheld), *(() if forgotten else _blanked(node, closed))]
    return (node.with_facts(),)


def _remainders(node: Node, withheld: list[Span]) -> Iterator[Snippet]:
    start, end = node.span
    for stop, resume in (*withheld, (end, end)):
        if stop - start >= _SHORTEST_REMAINDER:
            body = node.turn.body
            part = body[start:stop]
            first, last = stop - len(part.lstrip(" ,\t\r\n")), start + len(part.rstrip())
            if last - first >= _SHORTEST_REMAINDER and any(map(str.isalnum, part)):
                within = (edge for edge in node.facts if edge.span and first <= edge.span[0] < last)
                facts = tuple(edge.fact for edge in within)
                yield replace(excerpt(node.turn, body, (first, last)), facts=facts)
        start = max(start, resume)


def _blanked(node: Node, closed: list[Edge]) -> Iterator[Snippet]:
    """An outdated sentence without its old value, where it says what no later one does."""
    for claim in dict.fromkeys(edge.claim for edge in closed if edge.claim):
        gone = [edge for edge in closed if edge.claim is claim]
        true = [edge for edge in node.facts if edge.claim is claim and not edge.closed_by]
        text = claim.text
        for edge in gone:
            text = text.replace(edge.value, CHANGED)
        if text.count(CHANGED) < len(gone):  # the sentence spells the value in another way
            text = " ".join(map(_in_own_words, true))
        elif not true and _is_told_in_full(gone[0], text):
            continue
        if any(map(str.isalnum, text.replace(CHANGED, ""))):
            facts = tuple(edge.fact for edge in true)
            yield Snippet(f"{node.turn.speaker}: {text}", node.passage.sources, facts)


def _is_told_in_full(old: Edge, rest: str) -> bool:
    """Whether the newer sentence names the topic, and `rest` has no figure besides the old value.

    "Talked them down to £750" means nothing without "The hall costs".
    """
    was, now = old.claim, old.successor.claim
    if not (was and now) or old.successor.negated:
        return True
    has_more = any(each.kind != "name" and each.text in rest for each in was.values)
    is_a_figure = any(each.kind != "name" and each.text in old.value for each in was.values)
    return not (is_a_figure and (has_more or was.topic.isdisjoint(now.turn_topic)))


def _in_own_words(edge: Edge) -> str:
    relation = "not " * edge.negated + edge.predicate.lower().replace("_", " ")
    return f"{edge.subject} {relation} {edge.object}."
