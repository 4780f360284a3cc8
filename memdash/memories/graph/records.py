"""Tool records in recall: which of their fields a next step may need, and which still hold."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from memdash.core import Snippet
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.nodes import Node, Nodes
from memdash.retrieval.ranker.fields import Field, Flat
from memdash.retrieval.ranker.identifiers import Identifiers

RECORD_FEATURES = (
    "is_record",
    "is_field",
    "is_link",
    "is_superseded",
    "in_focus",
    "of_latest_record",
)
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


def is_current(field: Field, ledger: Ledger, with_outdated: bool) -> bool:
    """Whether no part of a JSON field is superseded, and nothing of its result is forgotten."""
    number, (start, end) = field.turn.number, field.span
    if ledger.forgotten_spans(number):  # it may be the record's id, which each of its lines shows
        return False
    return with_outdated or not any(start <= at < end for at, _ in ledger.outdated_spans(number))


def stating(line: Flat, nodes: Sequence[Node]) -> Snippet:
    """A line of fields, with those facts of its turn's nodes that it states."""
    text = line.snippet.text
    facts = tuple(
        edge.fact
        for node in nodes
        for edge in node.edges
        if edge.span
        and any(field.span[0] <= edge.span[0] < field.span[1] for field in line.fields)
        and all(part.rpartition(" ")[2] in text for part in edge.object.split(", "))
    )
    return Snippet(text, line.snippet.sources, facts)
