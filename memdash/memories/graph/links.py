"""The signals of the links: the entities that a question names, and those that they lead to."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Seeds, Signal

_FAN_OUT = 4  # entities of one row
_LATEST_ROWS = 8  # of one entity
_LATEST_ANCHORED = 64
_FAINTEST = 0.08  # a row with less of the belief is not followed
_TEMPERATURE = 2.0  # the second row of a join need not match the question as the first does
_PULL_OF_NEW_WORDS = 4.0


def anchor_signals(asked: Asked, nodes: Nodes) -> Iterator[Signal]:
    """Rows that name the very entity which the question names, and not just some of its words."""
    anchored: dict[int, float] = {}
    for entity in nodes.entities_among(asked.terms_in_order):
        rows = nodes.rows_by_entity[entity]
        if entity not in asked.match.speakers:
            rarity = math.log(len(nodes.by_row) / len(rows)) / math.log(len(nodes.by_row) + 1)
            anchored |= dict.fromkeys(rows[-_LATEST_ANCHORED:], rarity)
    yield from sparse({"names_asked_entity": anchored})


def link_signals(asked: Asked, nodes: Nodes, seeds: Seeds, scores: np.ndarray) -> Iterator[Signal]:
    """Follows the entities that the best rows name and the question does not, as a join goes."""
    linked: dict[int, float] = defaultdict(float)
    completing: dict[int, float] = defaultdict(float)
    leading_on: dict[int, float] = defaultdict(float)
    for seed, belief in seeds:
        if belief < _FAINTEST:
            continue
        onward = _onward(seed, asked, nodes, scores)
        total = sum([odds for _, odds, _ in onward])
        lacking = 1.1 - asked.share[asked.bits[seed]]
        for row, odds, added in onward:
            share = belief * odds / total
            linked[row] += share * lacking
            if added:
                completing[row] += share * added
                leading_on[seed] += share * added
    found = {"linked": linked, "linked_completing": completing, "leads_on": leading_on}
    return ((name, rows, np.sqrt(values)) for name, rows, values in sparse(found))


def sparse(values_by_signal: Mapping[str, Mapping[int, float]]) -> Iterator[Signal]:
    for name, values in values_by_signal.items():
        if values:
            yield name, np.fromiter(values, np.intp), np.fromiter(values.values(), np.float32)


def _onward(
    seed: int, asked: Asked, nodes: Nodes, scores: np.ndarray
) -> list[tuple[int, float, float]]:
    """Each row that could come next, its odds, and the share of the question that it adds."""
    bits, share, by_row = asked.bits, asked.share, nodes.by_row
    speakers, top, lacking = asked.match.index.rows_by_speaker, scores.item(seed), ~bits[seed]
    onward = []
    for entity in by_row[seed].mentions[:_FAN_OUT]:
        if entity in speakers or asked.fit(entity).is_named:
            continue
        for row in nodes.rows_by_entity[entity][-_LATEST_ROWS:]:
            if row != seed and not by_row[row].is_outdated:
                added = share[bits[row] & lacking]
                lag = (scores.item(row) - top) / _TEMPERATURE
                onward.append((row, math.exp(lag + _PULL_OF_NEW_WORDS * added), added))
    return onward
