"""The signals of the links: from the entities that a question names, up to two hops onward."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from memdash.memories.graph.asked import Asked
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.signals import Seeds, Signal

_FAN_OUT = 4  # entities of one row
_LATEST_ROWS = 12  # of one entity
_LATEST_ANCHORED = 64
_BEAM = 3
_FAINTEST = 0.02  # a chain with less of the belief is not followed
_TEMPERATURE = 2.0  # the next row of a chain need not match the question as the first does
_PULL_OF_NEW_WORDS = 4.0


class _Chain(NamedTuple):
    belief: float
    rows: tuple[int, ...]
    entities: tuple[str, ...]  # those that it went through
    bits: int  # the question's tracked terms that its rows have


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
    found: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    chains = [_Chain(belief, (row,), (), asked.bits[row]) for row, belief in seeds]
    for hop in ("linked", "twice_linked"):
        longer = []
        for chain in chains:
            covered = asked.share[chain.bits]
            for step in _steps(chain, asked, nodes, scores):
                longer.append(step)
                found[hop][step.rows[-1]] += step.belief * (1.1 - covered)
                if added := asked.share[step.bits] - covered:
                    found[f"{hop}_completing"][step.rows[-1]] += step.belief * added
                    for row in chain.rows:
                        found["leads_on"][row] += step.belief * added
        chains = [
            each for each in sorted(longer, reverse=True)[:_BEAM] if asked.share[each.bits] < 0.95
        ]
    for name, rows, values in sparse(found):
        yield name, rows, np.sqrt(values)


def sparse(values_by_signal: Mapping[str, Mapping[int, float]]) -> Iterator[Signal]:
    for name, values in values_by_signal.items():
        if values:
            yield name, np.fromiter(values, np.intp), np.fromiter(values.values(), np.float32)


def _steps(chain: _Chain, asked: Asked, nodes: Nodes, scores: np.ndarray) -> Iterator[_Chain]:
    """The chain's belief, shared among the rows that could come next."""
    if chain.belief < _FAINTEST:
        return
    node, bits, share = nodes.by_row[chain.rows[-1]], asked.bits, asked.share
    speakers, top = asked.match.index.rows_by_speaker, scores.item(chain.rows[-1])
    odds = []
    for entity in node.mentions[:_FAN_OUT]:
        if entity in speakers or entity in chain.entities or asked.fit(entity).is_named:
            continue
        for row in nodes.rows_by_entity[entity][-_LATEST_ROWS:]:
            if row not in chain.rows and not nodes.by_row[row].is_outdated:
                pull = _PULL_OF_NEW_WORDS * share[bits[row] & ~chain.bits]
                odds.append((math.exp((scores.item(row) - top) / _TEMPERATURE + pull), row, entity))
    total = sum([each for each, _, _ in odds])
    for each, row, entity in odds:
        if (belief := chain.belief * each / total) > _FAINTEST / 4:
            yield _Chain(
                belief, (*chain.rows, row), (*chain.entities, entity), chain.bits | bits[row]
            )
