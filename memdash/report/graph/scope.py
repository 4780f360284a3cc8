"""Which entities to draw when there are too many to read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import networkx as nx

from memdash.studies.graph_history import GraphHistory

READABLE_ENTITIES = 35  # with their labels, in a 1280x720 window
MOST_ENTITIES = 250


def best_connected(history: GraphHistory) -> list[str]:
    return sorted(history.entities, key=lambda name: -len(history.entities[name]))


def showiness(history: GraphHistory) -> tuple[bool, bool, float]:
    """A sort key that is highest for a small, connected graph with a change and a join."""
    graph = nx.Graph(ends for i in range(len(history.facts)) if len(ends := history.ends(i)) == 2)
    main: set[str] = max(nx.connected_components(graph), key=len, default=set())
    has_change = any(old.subject in main for old, _ in history.supersessions)
    has_join = any(all(graph.degree(end) > 1 for end in link) for link in graph.edges(main))
    is_readable = len(graph) <= READABLE_ENTITIES
    return has_change and has_join, is_readable, len(main) / max(len(graph), 1)


def neighbourhood(
    history: GraphHistory,
    focus: str | None = None,
    path: Sequence[int] = (),
    most: int = READABLE_ENTITIES,
) -> tuple[str, ...]:
    """Every entity if they fit. Otherwise those nearest to `focus` and the path, or an overview.

    It is chosen from the whole history, so that it stays the same from turn to turn.
    """
    if len(history.entities) <= most:
        return tuple(history.entities)
    around = [*([focus] if focus else []), *_ends(history, path)]
    seen: set[str] = set()
    starts = [around] if around else _overview_starts(history, most)
    nearest = chain.from_iterable(_outwards(history, start, seen) for start in starts)
    whole_path = min(len(set(around)), MOST_ENTITIES)
    chosen = set(islice(nearest, max(most, whole_path)))
    return tuple(
        name
        for name in history.entities
        if name in chosen
        and (name == focus or any(end in chosen for end in _neighbours(history, name)))
    )


def _overview_starts(history: GraphHistory, most: int) -> Iterator[list[str]]:
    """What changed, with two hubs so that a dialogue shows both its people; then other hubs."""
    ranked = best_connected(history)
    changed = list(
        dict.fromkeys(
            end
            for pair in reversed(history.supersessions)
            for fact in pair
            for end in (fact.subject, fact.object)
            if end in history.entities
        )
    )
    yield [*ranked[:2], *changed[: most // 2]]
    yield from ([name] for name in ranked)


def _outwards(history: GraphHistory, start: Sequence[str], seen: set[str]) -> Iterator[str]:
    """Breadth first, taking from each entity of a ring in turn, so that no hub fills the view."""
    candidates: Iterator[str | None] = iter(start)
    while True:
        ring = []
        for name in candidates:
            if name is not None and name not in seen:
                seen.add(name)
                ring.append(name)
                yield name
        if not ring:
            return
        candidates = chain.from_iterable(zip_longest(*(_neighbours(history, n) for n in ring)))


def _neighbours(history: GraphHistory, name: str) -> list[str]:
    """Those that lead somewhere come first."""
    ends = _ends(history, history.entities[name])
    return sorted((end for end in ends if end != name), key=lambda e: -len(history.entities[e]))


def _ends(history: GraphHistory, indexes: Iterable[int]) -> list[str]:
    return list(dict.fromkeys(end for index in indexes for end in history.ends(index)))
