"""The signals of the links: the entities that a question names, and those that they lead to."""

import math
from collections.abc import Iterator, Mapping

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Narrow, Seeds

_FAN_OUT = 4  # entities of one row
_LATEST_ROWS, _LATEST_NAMING = 8, 64  # of one entity


def link_signals(asked: Asked, nodes: Nodes, seeds: Seeds) -> Iterator[Narrow]:
    """For the rows that name the question's entity, and those that link to the rest of it."""
    naming: dict[int, float] = {}
    for entity in (each for each in asked.entities if each not in asked.match.speakers):
        rows = nodes.rows_by_entity[entity]
        rarity = math.log(len(nodes.by_row) / len(rows)) / math.log(len(nodes.by_row) + 1)
        naming |= dict.fromkeys(rows[-_LATEST_NAMING:], rarity)
    leading_on = {}
    for seed, belief in seeds:
        added = (asked.bits[row] & ~asked.bits[seed] for row in _onward(seed, asked, nodes))
        leading_on[seed] = math.sqrt(belief * max((asked.share[bits] for bits in added), default=0))
    return sparse({"names_asked_entity": naming, "leads_on": leading_on})


def sparse(values_by_signal: Mapping[str, Mapping[int, float]]) -> Iterator[Narrow]:
    for name, values in values_by_signal.items():
        if values:
            yield name, list(values), list(values.values())


def _onward(seed: int, asked: Asked, nodes: Nodes) -> Iterator[int]:
    """The current rows that share with this one an entity which the question does not name."""
    for entity in nodes.by_row[seed].mentions[:_FAN_OUT]:
        if entity not in asked.match.index.rows_by_speaker and not asked.names(entity):
            for row in nodes.rows_by_entity[entity][-_LATEST_ROWS:]:
                if row != seed and not nodes.by_row[row].is_outdated:
                    yield row
