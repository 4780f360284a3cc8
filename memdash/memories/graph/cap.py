"""Which turns go when the graph is over its cap."""

from collections.abc import Mapping, Sequence

from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Node

_SLACK = 0.1  # pruning rebuilds the index, so each time it makes room for a while


def expendable(turns: Mapping[int, Sequence[Node]], ledger: Ledger, cap: int) -> list[int]:
    """Superseded turns first, then those that name nothing, then the longest unmentioned."""

    def claim_to_stay(node: Node) -> tuple[int, int]:
        if node.is_outdated and not node.says_more:
            return 0, node.turn.number
        topics = [entity for entity in node.mentions if entity != node.turn.speaker]
        mentioned = max((next(ledger.mentioning(entity)) for entity in topics), default=0)
        return (3 if node.edges else 2, mentioned) if topics else (1, node.turn.number)

    surplus = len(turns) - cap + int(cap * _SLACK)
    return sorted(turns, key=lambda number: max(map(claim_to_stay, turns[number])))[:surplus]
