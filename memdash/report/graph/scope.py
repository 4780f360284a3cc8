"""Which entities to draw when there are too many to read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from memdash.report.graph.answer import Answer
from memdash.studies.graph_history import GraphHistory

MOST_ENTITIES = 250


def best_connected(history: GraphHistory) -> list[str]:
    return sorted(history.entities, key=lambda name: -len(history.entities[name]))


def neighbourhood(
    history: GraphHistory, most: int, focus: str | None = None, answer: Answer | None = None
) -> tuple[str, ...]:
    """Every entity if there are at most `most`, and else those that matter most.

    First come an answer's chain, which is never cut; then the `focus` and its neighbours, the old
    values of the chain's hops and the rest that was sent. With neither, it is what changed and
    the hubs. They are chosen from the whole history, so they stay the same from turn to turn.
    """
    if len(history.entities) <= most:
        return tuple(history.entities)
    marked = (*_ends(history, answer.hops), *answer.ends) if answer else ()
    needed = [*marked, *filter(None, [focus])]
    told = _ends(history, (*answer.replaced, *_nearest_first(answer))) if answer else []
    around = [*needed, *(_neighbours(history, focus) if focus else ()), *told]
    seen: set[str] = set()
    starts = [around] if around else _overview_starts(history, most)
    nearest = chain.from_iterable(_outwards(history, start, seen) for start in starts)
    chosen = {*needed, *islice(nearest, most)}

    def has_a_fact_drawn(name: str) -> bool:
        return any(chosen.issuperset(history.ends(index)) for index in history.entities[name])

    return tuple(
        name
        for name in history.entities
        if name in chosen and (name == focus or has_a_fact_drawn(name))
    )


def _nearest_first(answer: Answer) -> list[int]:
    """The facts that were sent, led by those that touch the chain or the answer."""
    marked = {*answer.stops, *answer.ends}
    return sorted(answer.sent, key=lambda index: marked.isdisjoint(answer.history.ends(index)))


def _overview_starts(history: GraphHistory, most: int) -> Iterator[list[str]]:
    """What changed, with two hubs so that a dialogue shows both its people; then other hubs."""
    ranked = best_connected(history)
    facts = (fact for each in reversed(history.changes) for fact in (each.new, each.old) if fact)
    indexes = (
        index for index in map(history.index_of, islice(facts, 4 * most)) if index is not None
    )
    yield [*ranked[:2], *_ends(history, indexes)]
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
    """The entities one fact away: those with the most facts first, and then the newest."""
    ends = _ends(history, reversed(history.entities[name]))
    return sorted((end for end in ends if end != name), key=lambda e: -len(history.entities[e]))


def _ends(history: GraphHistory, indexes: Iterable[int]) -> list[str]:
    return list(dict.fromkeys(end for index in indexes for end in history.ends(index)))
