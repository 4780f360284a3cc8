"""The signals of the links: the entities that a question names, and those that they lead to."""

import math
from collections.abc import Iterator, Mapping

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Cells, Narrow, Seeds, Signal

_FAN_OUT = 4  # entities of one row
_LATEST_ROWS = 8  # of one entity
_LATEST_ANCHORED = 64
_FAINTEST = 0.08  # a row with less of the belief is not followed
_TEMPERATURE = 2.0  # the second row of a join need not match the question as the first does
_PULL_OF_NEW_WORDS = 4.0


def anchor_signals(asked: Asked, nodes: Nodes) -> Iterator[Signal]:
    """Rows that name the very entity which the question names, and not just some of its words."""
    anchored: dict[int, float] = {}
    for entity in asked.entities:
        rows = nodes.rows_by_entity[entity]
        if entity not in asked.match.speakers:
            rarity = math.log(len(nodes.by_row) / len(rows)) / math.log(len(nodes.by_row) + 1)
            anchored |= dict.fromkeys(rows[-_LATEST_ANCHORED:], rarity)
    yield from sparse({"names_asked_entity": anchored})


def link_signals(asked: Asked, nodes: Nodes, seeds: Seeds, scores: Cells) -> Iterator[Signal]:
    """Follows the entities that the best rows name and the question does not, as a join goes."""
    linked: dict[int, float] = {}
    completing: dict[int, float] = {}
    leading_on: dict[int, float] = {}
    for seed, belief in seeds:
        if belief < _FAINTEST:
            continue
        rows, odds, gains = _onward(seed, asked, nodes, scores)
        total, lacking = sum(odds), 1.1 - asked.share[asked.bits[seed]]
        for row, chance, added in zip(rows, odds, gains, strict=True):
            share = belief * chance / total
            linked[row] = linked.get(row, 0.0) + share * lacking
            if added:
                completing[row] = completing.get(row, 0.0) + share * added
                leading_on[seed] = leading_on.get(seed, 0.0) + share * added
    found = {"linked": linked, "linked_completing": completing, "leads_on": leading_on}
    return ((name, rows, list(map(math.sqrt, values))) for name, rows, values in sparse(found))


def sparse(values_by_signal: Mapping[str, Mapping[int, float]]) -> Iterator[Narrow]:
    for name, values in values_by_signal.items():
        if values:
            yield name, list(values), list(values.values())


def _onward(
    seed: int, asked: Asked, nodes: Nodes, scores: Cells
) -> tuple[list[int], list[float], list[float]]:
    """The rows that could come next, their odds, and the share of the question that each adds."""
    bits, share, by_row = asked.bits, asked.share, nodes.by_row
    speakers, top, lacking = asked.match.index.rows_by_speaker, scores[seed], ~bits[seed]
    rows, odds, gains = [], [], []
    for entity in by_row[seed].mentions[:_FAN_OUT]:
        if entity in speakers or asked.names(entity):
            continue
        for row in nodes.rows_by_entity[entity][-_LATEST_ROWS:]:
            if row != seed and not by_row[row].is_outdated:
                added = share[bits[row] & lacking]
                lag = (scores[row] - top) / _TEMPERATURE
                rows.append(row)
                odds.append(math.exp(lag + _PULL_OF_NEW_WORDS * added))
                gains.append(added)
    return rows, odds, gains
