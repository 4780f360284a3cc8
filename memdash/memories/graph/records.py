"""Tool records in recall: which of their fields a next step may need, and compact lines of them."""

from collections.abc import Collection, Sequence
from itertools import islice, starmap

import numpy as np

from memdash.core import Snippet
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Nodes
from memdash.retrieval.ranker.identifiers import Identifiers, sightings
from memdash.retrieval.ranker.next_step import Offer
from memdash.retrieval.ranking import best_first

_Field = list[tuple[Edge, Edge | None]]  # each value, with the details of that item if wanted

RECORD_FEATURES = (
    "is_record",
    "is_field",
    "is_link",
    "is_superseded",
    "in_focus",
    "of_latest_record",
)
_LIKELIEST = 40  # identifiers whose records are offered
_LATEST_FIELDS = 4  # of those in which one identifier stands
_RECORDS_IN_FOCUS = 12


def record_features(identifiers: Identifiers, nodes: Nodes) -> dict[str, np.ndarray]:
    """What the records say of each identifier, for its chance of being needed."""
    numbers = identifiers.numbers
    features = {name: np.zeros(len(identifiers), np.float32) for name in RECORD_FEATURES}
    touched = np.maximum(identifiers.history("last_call"), identifiers.history("last_said"))
    latest = [
        name for name in islice(reversed(nodes.records), _RECORDS_IN_FOCUS) if name in numbers
    ]
    for place, record in enumerate(latest):
        features["is_record"][numbers[record]] = 1
        # A record is in focus when its id was lately passed to a tool or spoken of.
        focus = (identifiers.turns - touched.item(numbers[record])) ** -0.5
        for edge, held in nodes.records[record].items():
            for number in (numbers[name] for name in held if name in numbers):
                if edge.closed_by:
                    features["is_superseded"][number] = 1
                    continue
                features["is_link" if edge.is_link else "is_field"][number] = 1
                features["in_focus"][number] = max(features["in_focus"][number], focus)
                features["of_latest_record"][number] += not place
    features["is_superseded"] *= features["in_focus"] == 0
    return features


def record_offers(
    chances: np.ndarray, identifiers: Identifiers, nodes: Nodes, ledger: Ledger
) -> list[Offer]:
    """Lines with just the current fields that hold the likeliest identifiers, under their keys."""
    wanted: dict[str, dict[Edge, None]] = {}  # by record, the likeliest first
    for number in islice(best_first(chances), _LIKELIEST):
        for edge in nodes.fields_with.get(identifiers.names[number], ())[-_LATEST_FIELDS:]:
            # What was to be forgotten may be the record's own id, which every line of it shows.
            if not (edge.closed_by or ledger.forgotten_spans(edge.turn)):
                wanted.setdefault(edge.subject, {})[edge] = None
    offers = []
    for record, edges in wanted.items():
        current = tuple(edge for edge in ledger.fields(record) if edge in nodes.row_of)
        fields = _fields(current, edges)
        together = (fields[:size] for size in range(2, len(fields) + 1))  # they name it only once
        for chosen in (*([field] for field in fields), *together):
            line = _line(record, chosen, nodes)
            offers.append((line, identifiers.known_in(line.text)))
    return offers


def _fields(current: Sequence[Edge], wanted: Collection[Edge]) -> list[_Field]:
    """Each wanted field with all of its values, so that no list looks shorter than it is."""
    by_predicate = {edge.predicate: edge for edge in current}
    details = {
        edge: detail
        for edge in current
        if edge.is_link and (detail := by_predicate.get(details_of(edge)))
    }
    items = {detail: edge for edge, detail in details.items()}
    fields = []
    for predicate in dict.fromkeys(items.get(edge, edge).predicate for edge in wanted):
        if values := [edge for edge in current if edge.predicate == predicate]:
            is_detailed = any(details.get(edge) in wanted for edge in values)
            fields.append([(edge, details.get(edge) if is_detailed else None) for edge in values])
    return fields


def _line(record: str, fields: Sequence[_Field], nodes: Nodes) -> Snippet:
    """Such as "get_order: W17: status shipped; items K2 (price 15), K9 (price 40)"."""
    edges = [edge for field in fields for value in field for edge in value if edge]
    tool = nodes.by_row[max(nodes.row_of[edge] for edge in edges)].turn.speaker
    said = "; ".join(
        f"{field[0][0].predicate.lower().replace('_', ' ')} {', '.join(starmap(_value, field))}"
        for field in fields
    )
    turns = tuple(sorted({edge.turn for edge in edges}))
    return Snippet(f"{tool}: {record}: {said}", turns, tuple(edge.fact for edge in edges))


def _value(edge: Edge, detail: Edge | None) -> str:
    if detail is None:
        return edge.object
    return f"{edge.object} ({', '.join(filter(sightings, detail.object.split(', ')))})"


def details_of(link: Edge) -> str:
    """The predicate under which a record keeps the details of one item in a list."""
    return f"{link.predicate}_{link.object}".upper().replace(" ", "_").replace("-", "_")
