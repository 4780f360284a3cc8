"""The signals of the facts: what a row states, and what came before and after that."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.links import sparse
from memdash.memories.graph.nodes import FactTraits, Nodes
from memdash.memories.graph.walk import Path
from memdash.retrieval.ranker.signals import EVERY, Seeds, Signal

_MOST_FACTS = 8
_SPREAD_OF_PATHS = 0.5  # a chain this far behind the best has a third of its belief
_DEEPEST_NESTING = 3


def stated_signals(asked: Asked, nodes: Nodes) -> Iterator[Signal]:
    """Signals of a row's own facts, such as whether one gives a place."""
    for name in ("has_fact", "has_specific_fact", "supersedes"):
        yield name, EVERY, nodes.trait(name)
    if (wanted := f"gives_{asked.question.wants}") in FactTraits._fields:
        yield wanted, EVERY, nodes.trait(wanted)


def history_signals(asked: Asked, nodes: Nodes, seeds: Seeds) -> Iterator[Signal]:
    """Signals for the rows with a seed's newer value and, asked of the past, its older ones."""
    found: dict[str, dict[int, float]] = defaultdict(dict)
    for seed, belief in reversed(seeds):
        for edge in nodes.by_row[seed].edges[:_MOST_FACTS]:
            for name, other in _history(edge, asked.question.about_past):
                if other in nodes.row_of:
                    found[name][nodes.row_of[other]] = belief**0.5
    return sparse(found)


def walk_signals(asked: Asked, nodes: Nodes, found: Sequence[Path]) -> Iterator[Signal]:
    """The rows of every chain that starts at an entity which the question names."""
    reached: dict[int, float] = {}
    onward: dict[int, float] = {}  # along chains that only ever go from a thing to its value
    for path in reversed(found):  # so that the best chain through a row counts
        first, rows = path.edges[0], [nodes.row_of[edge] for edge in path.edges]
        if len(rows) > 1 and (asked.names(first.subject) or asked.names(first.object)):
            belief = math.exp((path.score - found[0].score) / _SPREAD_OF_PATHS)
            reached |= dict.fromkeys(rows, belief)
            ends = (*asked.entities[:1], *(edge.value for edge in path.edges))
            if all(edge.holder == end for edge, end in zip(path.edges, ends, strict=False)):
                # The less of the question the first hop explains, the more the others are needed.
                onward |= dict.fromkeys(rows, 1 - asked.share[asked.bits[rows[0]]])
    nested = min(asked.links, _DEEPEST_NESTING) / _DEEPEST_NESTING
    by_nesting = {row: nested * belief for row, belief in reached.items()}
    return sparse({"reached": reached, "reached_as_nested": by_nesting, "reached_onward": onward})


def _history(edge: Edge, about_past: bool) -> Iterator[tuple[str, Edge]]:
    if edge.closed_by:
        yield "newer_value", edge.successor
    if about_past:
        if edge.closed_by:
            yield "newer_value", edge.closed_by
        yield from (("older_value", older) for older in edge.closed[-_MOST_FACTS:])
