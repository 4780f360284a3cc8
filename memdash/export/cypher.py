"""The Cypher that writes a graph: sent with parameters, or written out as a script."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from memdash.export.property_graph import PropertyGraph

BATCH_ROWS = 500

# Our own key property, so that the constraints bind no Entity that the database already has.
CONSTRAINTS = tuple(
    f"CREATE CONSTRAINT memdash_{label.lower()} IF NOT EXISTS "
    f"FOR (n:{label}) REQUIRE n.memdash_key IS UNIQUE"
    for label in ("Conversation", "Entity")
)

# Writing this node locks it, so writers of one conversation take turns.
_CONVERSATION = """\
MERGE (c:Conversation {memdash_key: $key})
SET c.name = $name, c.revision = $revision, c.exports = coalesce(c.exports, 0) + 1"""

_ENTITIES = """\
UNWIND $rows AS row
MATCH (c:Conversation {memdash_key: $key})
MERGE (e:Entity {memdash_key: row.key})
SET e.name = row.name, e.conversation = $name
MERGE (c)-[:MENTIONS]->(e)"""

# A relationship's type cannot be a parameter, so the predicate is a property.
_FACTS = """\
UNWIND $rows AS row
MATCH (s:Entity {memdash_key: row.source})
MATCH (o:Entity {memdash_key: row.target})
MERGE (s)-[f:FACT {memdash_key: row.key}]->(o)
SET f.predicate = row.predicate, f.negated = row.negated, f.turn = row.turn,
    f.superseded_at = row.superseded_at, f.speaker = row.speaker, f.at = row.at,
    f.sentence = row.sentence, f.revision = $revision"""

_OUTDATED_FACTS = """\
MATCH (:Conversation {memdash_key: $key})-[:MENTIONS]->(:Entity)-[f:FACT]->(:Entity)
WHERE f.revision <> $revision
DELETE f"""

# An entity that someone has linked to their own data stays.
_UNUSED_ENTITIES = """\
MATCH (:Conversation {memdash_key: $key})-[:MENTIONS]->(e:Entity)
MATCH (e)-[r]-()
WITH e, count(r) AS links
WHERE links = 1
DETACH DELETE e"""

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Neo4j decodes \uXXXX before it looks for a string's end, so a "u" after a backslash is escaped.
# So is all that is not ASCII, since cypher-shell reads a file in the platform's encoding.
_NEEDS_ESCAPE = re.compile(r"[\\']|[^ -~]|(?<=\\)[uU]")


def statements(graph: PropertyGraph) -> Iterator[tuple[str, dict[str, Any]]]:
    """Fixed queries with their parameters, which bring one conversation up to date."""
    shared = {"key": graph.key, "name": graph.name, "revision": graph.revision}
    yield _CONVERSATION, shared
    for query, rows in ((_ENTITIES, graph.entities), (_FACTS, graph.facts)):
        for start in range(0, len(rows), BATCH_ROWS):
            yield query, {**shared, "rows": list(rows[start : start + BATCH_ROWS])}
    yield _OUTDATED_FACTS, shared
    yield _UNUSED_ENTITIES, shared


def to_cypher(graphs: Iterable[PropertyGraph]) -> str:
    """A script for cypher-shell. Only the end of a statement has a semicolon at a line's end."""
    filled = (_fill(*statement) for graph in graphs for statement in statements(graph))
    return "\n".join(f"{statement};\n" for statement in (*CONSTRAINTS, *filled))


def _fill(query: str, parameters: dict[str, Any]) -> str:
    return re.sub(r"\$(\w+)", lambda match: _literal(parameters[match[1]]), query)


def _literal(value: object) -> str:
    match value:
        case str():
            return f"'{_NEEDS_ESCAPE.sub(_escape, value)}'"
        case list():
            return "[\n  " + ",\n  ".join(map(_literal, value)) + "\n]"
        case dict():
            return "{" + ", ".join(f"{key}: {_literal(item)}" for key, item in value.items()) + "}"
        case None:
            return "null"
        case _:
            return str(value).lower()


def _escape(match: re.Match[str]) -> str:
    units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return _ESCAPES.get(match[0]) or "".join(f"\\u{unit}" for unit in units)
