"""Writes graphs to Neo4j through the official driver."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memdash.core import MemdashError, Progress, missing_extra, no_progress
from memdash.export.cypher import CONSTRAINTS, statements
from memdash.export.property_graph import PropertyGraph

if TYPE_CHECKING:
    from neo4j import ManagedTransaction, Session

_CONNECT_SECONDS = 10
_RACES_LOST = 5
_URI_FIX = (
    "Set NEO4J_URI to the server's address, such as neo4j://localhost:7687, and put the user "
    "and password in NEO4J_USERNAME and NEO4J_PASSWORD."
)


@dataclass(frozen=True)
class Server:
    uri: str = field(repr=False)  # people put passwords in these
    username: str = field(default="neo4j", repr=False)
    password: str | None = field(default=None, repr=False)
    database: str | None = None  # None is the user's home database

    @classmethod
    def from_environment(cls) -> Server:
        if not os.environ.get("NEO4J_URI"):
            raise MemdashError(f"No Neo4j server is named. {_URI_FIX}")
        return cls(
            os.environ["NEO4J_URI"],
            os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or "neo4j",
            os.environ.get("NEO4J_PASSWORD") or None,
            os.environ.get("NEO4J_DATABASE") or None,
        )


def write_graphs(
    graphs: Sequence[PropertyGraph], server: Server, progress: Progress = no_progress
) -> None:
    """Writes each graph in one transaction, so that nobody reads half of an update."""
    try:
        from neo4j import GraphDatabase, exceptions
    except ImportError as error:
        raise missing_extra("Exporting to Neo4j", "neo4j") from error

    auth = (server.username, server.password) if server.password else None
    # The driver's own errors quote the URI, so they are neither repeated nor chained.
    try:
        driver = GraphDatabase.driver(
            server.uri,
            auth=auth,
            connection_timeout=_CONNECT_SECONDS,
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError):
        raise MemdashError(f"NEO4J_URI is not an address that can be used. {_URI_FIX}") from None
    try:
        with driver, driver.session(database=server.database) as session:
            _constrain(session)
            for done, graph in enumerate(graphs):
                progress(done / len(graphs), f"Writing {graph.name}")
                _commit(session, graph)
    except exceptions.AuthError:
        raise MemdashError(
            "The Neo4j server refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from None
    except exceptions.Neo4jError as error:
        raise MemdashError(
            f"The Neo4j server refused the export: {error.message} ({error.code}). Check "
            "NEO4J_DATABASE and that the user may write to it; the export is safe to repeat."
        ) from None
    except (exceptions.DriverError, OSError, ValueError) as error:
        raise MemdashError(
            f"The server at NEO4J_URI did not answer ({type(error).__name__}). Check that it is "
            "running and that the URI names its Bolt port; the export is safe to repeat."
        ) from None


def _constrain(session: Session) -> None:
    from neo4j.exceptions import Neo4jError

    # Not a managed transaction, which would retry an absent server for half a minute.
    for constraint in CONSTRAINTS:
        try:
            session.run(constraint).consume()
        except Neo4jError:
            # Two first writers can race to create it; the loser finds it there the second time.
            session.execute_write(lambda tx, query: tx.run(query).consume(), constraint)


def _commit(session: Session, graph: PropertyGraph) -> None:
    from neo4j.exceptions import ConstraintError

    # A server that checks at commit refuses the slower of two writers of the same new node,
    # and the driver does not retry that.
    for _ in range(_RACES_LOST):
        with suppress(ConstraintError):
            return session.execute_write(_write, graph)
    return session.execute_write(_write, graph)


def _write(transaction: ManagedTransaction, graph: PropertyGraph) -> None:
    for query, parameters in statements(graph):
        transaction.run(query, parameters).consume()
