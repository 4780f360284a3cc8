"""Graphs as GraphML, for Gephi, yEd, Cytoscape and NetworkX."""

import io
import re
from collections.abc import Iterable

import networkx as nx

from memdash.export.property_graph import Properties, PropertyGraph

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # not even when escaped
_STRUCTURE = ("key", "source", "target")


def to_graphml(graphs: Iterable[PropertyGraph]) -> str:
    network = nx.MultiDiGraph()
    for graph in graphs:
        for entity in graph.entities:
            extra: Properties = {"label": entity["name"], "conversation": graph.name}
            network.add_node(entity["key"], **_attributes(entity | extra))
        for fact in graph.facts:
            extra = {"label": f"NOT {fact['predicate']}" if fact["negated"] else fact["predicate"]}
            network.add_edge(
                fact["source"], fact["target"], fact["key"], **_attributes(fact | extra)
            )
    writer = nx.GraphMLWriter(network)
    booleans = {key.get("id") for key in writer.xml.iterfind("key[@attr.type='boolean']")}
    for data in writer.xml.iter("data"):
        if data.get("key") in booleans:
            data.text = data.text.lower()  # NetworkX writes "True", which XML Schema does not allow
    writer.dump(document := io.BytesIO())
    # A parser would read a bare carriage return as a line feed.
    return document.getvalue().decode().replace("\r", "&#13;")


def _attributes(row: Properties) -> Properties:
    return {
        name: _NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value
        for name, value in row.items()
        if value is not None and name not in _STRUCTURE
    }
