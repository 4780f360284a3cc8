"""`memdash export`: a conversation's graph, history included, for other tools."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import options, output, settings
from memdash.cli.destination import check_destination, write_file
from memdash.cli.graph import At, Only, load_graphs
from memdash.core import MemdashError


class Target(StrEnum):
    cypher = "cypher"
    graphml = "graphml"
    neo4j = "neo4j"


def command(
    *,
    file: options.File,
    reading: options.ReadingFlags,
    to: Annotated[Target, typer.Option("--to", case_sensitive=False, help="What to write.")],
    path: Annotated[
        Path | None, typer.Option("--output", metavar="PATH", help="A file, in place of stdout.")
    ] = None,
    at: At = None,
    only: Only = None,
    spec: settings.GraphSettings,
) -> None:
    """Write the graph as Cypher or GraphML, or into Neo4j.

    Neo4j is named by NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.
    """
    from memdash.export.cypher import to_cypher
    from memdash.export.graphml import to_graphml
    from memdash.export.neo4j import Server, write_graphs
    from memdash.export.property_graph import property_graph

    if path and to is Target.neo4j:
        raise MemdashError("--to neo4j writes to a server. Drop --output, or use --to cypher.")
    check_destination(path, [file])
    server = Server.from_environment() if to is Target.neo4j else None
    graphs = [
        property_graph(history.scenario, history.facts)
        for history in load_graphs(file, reading, only, spec, at)
    ]
    if server:
        with output.progress("Writing to Neo4j") as report:
            write_graphs(graphs, server, report)
        for graph in graphs:
            counts = f"entities: {len(graph.entities):,}, facts: {len(graph.facts):,}"
            output.note(f"Exported {graph.name} ({counts})")
        return
    document = to_cypher(graphs) if to is Target.cypher else to_graphml(graphs)
    if path:
        write_file(path, document)
    else:
        output.print_file(document)
