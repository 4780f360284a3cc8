"""Which turns go when the graph is over its cap."""

from collections.abc import Mapping, Sequence

from memdash.memories.graph.nodes import Node, Nodes

_SLACK = 0.1  # pruning rebuilds the index, so each time it makes room for a while


def expendable(turns: Mapping[int, Sequence[Node]], nodes: Nodes, cap: int) -> list[int]:
    """The turns to drop: the superseded first, then the nameless, then the longest unmentioned."""

    def claim_to_stay(node: Node) -> tuple[int, int]:
        if node.is_outdated:
            return 0, node.turn.number
        topics = [entity for entity in node.mentions if entity != node.turn.speaker]
        mentioned = max((nodes.rows_by_entity[entity][-1] for entity in topics), default=0)
        return (3 if node.facts else 2, mentioned) if topics else (1, node.turn.number)

    surplus = len(turns) - cap + int(cap * _SLACK)
    return sorted(turns, key=lambda number: max(map(claim_to_stay, turns[number])))[:surplus]
