"""The graph's own signals: the best rows pass some of their score along links and facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import EVERY, Seeds, Signal

_Lead = tuple[str, int, float]  # a signal's name, a row, and its strength there

_FAN_OUT = 8
_COMMONEST_LINK = 24  # rows; an entity that is named more often than this leads nowhere


def stated_signals(asked: Asked, nodes: Nodes) -> Iterator[Signal]:
    """What a row's own facts say for it."""
    yield "has_fact", EVERY, nodes.has_fact.values
    yield "has_specific_fact", EVERY, nodes.has_specific_fact.values
    yield "supersedes", EVERY, nodes.supersedes.values
    yield "fact_match", EVERY, asked.match.scores * nodes.has_fact.values


def link_signals(asked: Asked, nodes: Nodes, seeds: Seeds) -> Iterator[Signal]:
    """Rows that name an entity which the best rows name and the question does not."""
    return _strongest(
        (name, row, belief * strength)
        for seed, belief in seeds
        for name, row, strength in _links(asked, nodes, seed)
    )


def fact_signals(asked: Asked, nodes: Nodes, ledger: Ledger, seeds: Seeds) -> Iterator[Signal]:
    """Rows with the standing facts about such an entity, or with a fact's newer or older value."""
    return _strongest(
        (name, nodes.row_of[edge], belief * strength)
        for seed, belief in seeds
        for name, edge, strength in _facts(asked, nodes, ledger, seed)
        if edge in nodes.row_of
    )


def _strongest(leads: Iterable[_Lead]) -> Iterator[Signal]:
    gathered: dict[str, dict[int, float]] = defaultdict(dict)
    for name, row, strength in leads:
        if strength > gathered[name].get(row, 0.0):
            gathered[name][row] = strength
    for name, values in gathered.items():
        if values:
            yield (
                name,
                np.fromiter(values, np.intp),
                np.sqrt(np.fromiter(values.values(), np.float32)),
            )


def _onward(asked: Asked, nodes: Nodes, seed: int) -> list[str]:
    """An entity that the question does not name is where a join goes on."""
    node = nodes.by_row[seed]
    mentioned = node.mentions[:_FAN_OUT]
    return [
        each for each in mentioned if each != node.turn.speaker and not asked.fit(each).is_named
    ]


def _links(asked: Asked, nodes: Nodes, seed: int) -> Iterator[_Lead]:
    lacking = 255 ^ asked.bits[seed]
    for entity in _onward(asked, nodes, seed):
        rows = nodes.rows_by_entity[entity]
        for row in rows if len(rows) <= _COMMONEST_LINK else ():
            if row != seed:
                yield "linked_mention", row, 1 / (len(rows) - 1)
                if adds := asked.bits[row] & lacking:
                    yield "completing_mention", row, asked.share[adds]


def _facts(
    asked: Asked, nodes: Nodes, ledger: Ledger, seed: int
) -> Iterator[tuple[str, Edge, float]]:
    node, lacking = nodes.by_row[seed], 255 ^ asked.bits[seed]
    for entity in _onward(asked, nodes, seed):
        edges = [edge for edge in ledger.current(entity, _FAN_OUT) if edge.turn != node.turn.number]
        for edge in edges:
            yield "linked_fact", edge, 1 / len(edges)
            if adds := asked.bits[nodes.row_of.get(edge, seed)] & lacking:
                yield "completing_fact", edge, asked.share[adds]
    for edge in node.edges[:_FAN_OUT]:
        if edge.closed_by:
            yield "newer_value", edge.successor, 1.0
        if asked.question.about_past:
            if edge.closed_by:
                yield "newer_value", edge.closed_by, 1.0
            yield from (("older_value", older, 1.0) for older in edge.closed[-_FAN_OUT:])
