"""The signals of the facts: what a row states, and what came before and after that."""

from collections import defaultdict
from collections.abc import Iterator

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.links import sparse
from memdash.memories.graph.nodes import FactTraits, Nodes
from memdash.retrieval.ranker.signals import EVERY, Seeds, Signal

_MOST_FACTS = 8


def stated_signals(asked: Asked, nodes: Nodes) -> Iterator[Signal]:
    """What a row's own facts say for it."""
    for name in ("has_fact", "has_specific_fact", "supersedes"):
        yield name, EVERY, nodes.trait(name)
    if (wanted := f"gives_{asked.question.wants}") in FactTraits._fields:
        yield wanted, EVERY, nodes.trait(wanted)


def history_signals(asked: Asked, nodes: Nodes, seeds: Seeds) -> Iterator[Signal]:
    """The value that holds now, and for a question about the past the steps on either side."""
    found: dict[str, dict[int, float]] = defaultdict(dict)
    for seed, belief in reversed(seeds):
        for edge in nodes.by_row[seed].edges[:_MOST_FACTS]:
            for name, other in _history(edge, asked.question.about_past):
                if other in nodes.row_of:
                    found[name][nodes.row_of[other]] = belief**0.5
    return sparse(found)


def _history(edge: Edge, about_past: bool) -> Iterator[tuple[str, Edge]]:
    if edge.closed_by:
        yield "newer_value", edge.successor
    if about_past:
        if edge.closed_by:
            yield "newer_value", edge.closed_by
        yield from (("older_value", older) for older in edge.closed[-_MOST_FACTS:])
