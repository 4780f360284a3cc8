"""The second step of recall: the best turns pass some of their score along the graph's edges."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.seeding import Match, Signal
from memdash.memories.graph.turn_index import TurnNode
from memdash.memories.graph.walk import is_named_in

Seeds = Sequence[tuple[int, float]]  # rows, each with its share of the belief

_FAN_OUT = 12
_BRIDGE_TERMS = 6
_BRIDGING_SEEDS = 4


def spread_signals(match: Match, ledger: Ledger, seeds: Seeds) -> Iterator[Signal]:
    gathered: dict[str, dict[int, float]] = {}
    for seed, belief in seeds:
        for name, row, strength in _links(match, ledger, seed):
            values = gathered.setdefault(name, {})
            values[row] = max(values.get(row, 0.0), belief * strength)
    for name, values in gathered.items():
        yield name, list(values), np.sqrt(list(values.values()))
    yield from _shared_terms(match, seeds[:_BRIDGING_SEEDS])


def _links(match: Match, ledger: Ledger, seed: int) -> Iterator[tuple[str, int, float]]:
    index = match.index
    node, row_of = index.nodes[seed], index.row_of
    lacking = 255 ^ int(match.bits[seed])
    for entity in node.mentions:
        if entity == node.turn.speaker:
            continue
        step = "same" if is_named_in(entity, match.question) else "next"
        edges = [edge for edge in ledger.current(entity, _FAN_OUT) if edge.turn != node.turn.number]
        for edge in edges:
            row = row_of[edge.turn]
            yield f"fact_on_{step}_entity", row, 1 / len(edges)
            if adds := match.share[match.bits[row] & lacking]:
                yield f"completing_fact_on_{step}_entity", row, adds
        turns = list(islice(ledger.mentioning(entity), _FAN_OUT))
        for number in turns:
            if number != node.turn.number:
                yield f"mention_of_{step}_entity", row_of[number], 1 / len(turns)
    if node.antecedent in row_of:
        yield "antecedent", row_of[node.antecedent], 1.0
    for edge in node.edges:
        yield from ((name, row_of[other.turn], 1.0) for name, other in _history(edge, match)
                    if other.turn in row_of)  # fmt: skip
    yield from _later_values(match, ledger, node)
    for distance in (-2, -1, 1, 2):
        if 0 <= seed + distance < len(index):
            yield "beside_seed", seed + distance, 1.0


def _history(edge: Edge, match: Match) -> Iterator[tuple[str, Edge]]:
    """The value that holds now, and for a question about the past the steps between."""
    newer = edge
    for _ in range(4 * _FAN_OUT):
        if newer.closed_by is None:
            break
        newer = newer.closed_by
        if match.question.about_past or newer.closed_by is None:
            yield "newer_value", newer
    if match.question.about_past:
        yield from (("older_value", older) for older in edge.closed[-_FAN_OUT:])


def _later_values(match: Match, ledger: Ledger, node: TurnNode) -> Iterator[tuple[str, int, float]]:
    """Values that could stand in for the seed's: an update that no rule recognised."""
    for edge in node.edges[:2]:
        for other in ledger.with_shape_of(edge.value):
            if other.turn != edge.turn:
                yield "value_of_same_shape", match.index.row_of[other.turn], 1.0


def _shared_terms(match: Match, seeds: Seeds) -> Iterator[Signal]:
    """Rare words link turns even where no entity was recognised, and in any language."""
    words, asked = match.index.words, match.question.terms
    linked = np.zeros(len(match.index), np.float32)
    ceiling = max(8, len(match.index) // 25)
    for seed, belief in seeds:
        counts = {term: words.frequency(term) for term in match.index.nodes[seed].terms[:80]}
        rare = [
            term for term, count in counts.items() if 1 < count <= ceiling and term not in asked
        ]
        own = linked[seed]
        for term in sorted(rare, key=counts.__getitem__)[:_BRIDGE_TERMS]:
            linked[words.matches(term)[0]] += belief / counts[term]
        linked[seed] = own
    rows = linked.nonzero()[0]
    strength = np.sqrt(linked[rows])
    yield "shared_rare_term", rows, strength
    yield "shared_rare_term_in_fact", rows, strength * match.index.trait("has_specific_fact")[rows]
    yield "shared_rare_term_and_match", rows, strength * match.scores[rows]
