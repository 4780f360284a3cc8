"""The second step of recall: the best turns pass some of their score along the graph's edges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.match import Match
from memdash.memories.graph.seeding import Signal

Seeds = Sequence[tuple[int, float]]  # rows, each with its share of the belief

_FAN_OUT = 8
_BRIDGE_TERMS = 6
_BRIDGING_SEEDS = 4
_COMMONEST_BRIDGE = 24  # turns


def spread_signals(match: Match, ledger: Ledger, seeds: Seeds) -> Iterator[Signal]:
    gathered: dict[str, dict[int, float]] = defaultdict(dict)
    for seed, belief in seeds:
        for name, row, strength in _links(match, ledger, seed):
            if belief * strength > gathered[name].get(row, 0.0):
                gathered[name][row] = belief * strength
    for name, values in gathered.items():
        yield name, np.array(list(values)), np.sqrt(list(values.values()), dtype=np.float32)
    yield from _shared_terms(match, seeds[:_BRIDGING_SEEDS])


def _links(match: Match, ledger: Ledger, seed: int) -> Iterator[tuple[str, int, float]]:
    index = match.index
    node, row_of = index.nodes[seed], index.row_of
    lacking = 255 ^ match.bits[seed]
    for entity in node.mentions[:_FAN_OUT]:
        if entity == node.turn.speaker or match.question.fit(entity).is_named:
            continue
        # An entity that the question does not name is where a join goes on.
        edges = [edge for edge in ledger.current(entity, _FAN_OUT) if edge.turn != node.turn.number]
        for edge in edges:
            row = row_of[edge.turn]
            yield "linked_fact", row, 1 / len(edges)
            if adds := match.bits[row] & lacking:
                yield "completing_fact", row, match.share[adds]
    for edge in node.edges:
        if not (edge.closed_by or edge.closed):
            continue
        yield from ((name, row_of[other.turn], 1.0) for name, other in _history(edge, match)
                    if other.turn in row_of)  # fmt: skip
    for distance in (-2, -1, 1, 2):
        if 0 <= seed + distance < len(index.nodes):
            yield "beside_seed", seed + distance, 1.0


def _history(edge: Edge, match: Match) -> Iterator[tuple[str, Edge]]:
    """The value that holds now, and for a question about the past the steps on either side."""
    if edge.closed_by:
        yield "newer_value", edge.successor
    if match.question.about_past:
        if edge.closed_by:
            yield "newer_value", edge.closed_by
        yield from (("older_value", older) for older in edge.closed[-_FAN_OUT:])


def _shared_terms(match: Match, seeds: Seeds) -> Iterator[Signal]:
    """Rare words link turns even where no entity was recognised, and in any language."""
    words, asked = match.index.words, match.question.terms
    ceiling = min(max(8, len(match.index) // 25), _COMMONEST_BRIDGE)
    linked: dict[int, float] = defaultdict(float)
    for seed, belief in seeds:
        counts = {term: words.frequency(term) for term in match.index.nodes[seed].terms[:80]}
        rare = [t for t, count in counts.items() if 1 < count <= ceiling and t not in asked]
        for term in sorted(rare, key=counts.__getitem__)[:_BRIDGE_TERMS]:
            for row in words.documents(term).tolist():
                if row != seed:
                    linked[row] += belief / counts[term]
    if linked:
        rows, strength = np.array(list(linked)), np.sqrt(list(linked.values()), dtype=np.float32)
        yield "shared_rare_term", rows, strength
        yield "shared_rare_term_in_fact", rows, strength * match.index.trait("has_fact")[rows]
        yield "shared_rare_term_and_match", rows, strength * match.scores[rows]
