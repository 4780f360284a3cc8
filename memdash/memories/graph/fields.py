"""The fields of tool records. A later result supersedes just those that it changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memdash.extract.records import EMPTY, predicate_of
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.standing import Standing


class Fields:
    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self._by_record: dict[str, dict[str, list[Edge]]] = defaultdict(dict)

    def update(self, result: Sequence[Edge]) -> Iterator[Edge]:
        """Takes one result's edges, and gives those that are news.

        A field that the result leaves out stays, since many tools return only a part of a record.
        """
        by_field: dict[tuple[str, str], list[Edge]] = defaultdict(list)
        for edge in result:
            by_field[edge.subject, edge.predicate].append(edge)
        # A result that repeats some of a record's fields shows that the others are new.
        repeated = {record for record, field in by_field if field in self._by_record[record]}
        for (record, field), values in by_field.items():
            values[0].is_added = record in repeated and field not in self._by_record[record]
            yield from self._set(record, field, values)

    def _set(self, record: str, field: str, values: list[Edge]) -> Iterator[Edge]:
        fields = self._by_record[record]
        before = {_gist(old): old for old in fields.get(field, ()) if old in self._standing}
        if not before and values[0].object == EMPTY:
            return
        after = {_gist(edge): before.get(_gist(edge), edge) for edge in values}
        fields[field] = list(after.values())
        newcomers = [edge for gist, edge in after.items() if gist not in before]
        for edge in newcomers:
            self._standing.add(edge)
            yield edge
        for place, old in enumerate(old for gist, old in before.items() if gist not in after):
            if newcomers:
                new = newcomers[min(place, len(newcomers) - 1)]
            else:  # a list has only become shorter
                new = replace(values[0], object=old.object, negated=True, closed=[])
                yield new
            self._standing.close(old, new)
            # The details of an item go with it.
            for detail in fields.get(predicate_of(field, old.object), ()) if old.is_link else ():
                if detail in self._standing:
                    self._standing.close(detail, new)


def _gist(edge: Edge) -> tuple[str, ...]:
    """A nested value's parts in sorted order, since a tool may list them in any."""
    return tuple(sorted(edge.object.split(", ")))
