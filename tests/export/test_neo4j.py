"""Against a real Bolt server, and against Neo4j too when NEO4J_URI is set."""

import socket
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from memdash.core import MemdashError
from memdash.export.cypher import BATCH_ROWS, statements, to_cypher
from memdash.export.neo4j import Server, write_graphs

neo4j = pytest.importorskip("neo4j", reason="needs the neo4j extra")

BEFORE = [("Quillfish", "USES", "MySQL", None), ("Team Sedge", "OWNS", "Quillfish", None)]
AFTER = [("Quillfish", "USES", "MySQL", 3), BEFORE[1], ("Quillfish", "USES", "Postgres", None)]


class Conversation:
    """A name of its own on the server, and what the server holds under it."""

    def __init__(self, session):
        self.name = f"memdash-test-{uuid.uuid4()}"
        self.session = session

    def rows(self, query):
        return [tuple(record) for record in self.session.run(query, name=self.name)]

    def facts(self):
        return self.rows(
            "MATCH (s:Entity {conversation: $name})-[f:FACT]->(o:Entity) "
            "RETURN s.name, f.predicate, o.name, f.superseded_at ORDER BY f.turn"
        )

    def entities(self):
        found = self.rows("MATCH (e:Entity {conversation: $name}) RETURN e.name")
        return sorted(name for (name,) in found)


@pytest.fixture
def stored(bolt_server):
    auth = (bolt_server.username, bolt_server.password) if bolt_server.password else None
    with (
        neo4j.GraphDatabase.driver(bolt_server.uri, auth=auth) as driver,
        driver.session(database=bolt_server.database) as session,
    ):
        conversation = Conversation(session)
        yield conversation
        conversation.rows("MATCH (e:Entity {conversation: $name}) DETACH DELETE e")
        conversation.rows("MATCH (c:Conversation {name: $name}) DETACH DELETE c")


@pytest.fixture(params=["driver", "script"])
def export(request, bolt_server, stored):
    def run_script(graph):
        for statement in to_cypher([graph]).split(";\n")[:-1]:
            stored.session.run(statement).consume()

    if request.param == "script":
        return run_script
    return lambda graph: write_graphs([graph], bolt_server)


def test_several_writers_leave_one_whole_version(bolt_server, stored, graph_of):
    versions = [graph_of(stored.name, *claims) for claims in (BEFORE, AFTER)] * 2
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda graph: write_graphs([graph] * 3, bolt_server), versions))
    assert stored.facts() in (BEFORE, AFTER)
    assert stored.entities() == sorted({fact[end] for fact in stored.facts() for end in (0, 2)})
    assert stored.rows("MATCH (c:Conversation {name: $name}) RETURN c.exports") == [(12,)]


def test_history_arrives_once_however_often_it_is_exported(export, stored, graph_of):
    for _ in range(2):
        export(graph_of(stored.name, *AFTER))
    assert stored.facts() == AFTER
    assert stored.entities() == ["MySQL", "Postgres", "Quillfish", "Team Sedge"]
    assert stored.rows(
        "MATCH (:Entity {conversation: $name, name: 'Team Sedge'})-[:FACT]->()-[f:FACT]->(o) "
        "WHERE f.superseded_at IS NULL RETURN o.name, f.turn, f.speaker, f.sentence, f.negated"
    ) == [("Postgres", 3, "Planner", "Quillfish is Postgres.", False)]


def test_a_later_export_closes_reopens_and_removes_facts(export, stored, graph_of):
    for claims in (BEFORE, AFTER, BEFORE):
        export(graph_of(stored.name, *claims))
        assert stored.facts() == claims
    assert stored.entities() == ["MySQL", "Quillfish", "Team Sedge"]


def test_an_entity_linked_to_other_data_is_kept(bolt_server, stored, graph_of):
    write_graphs([graph_of(stored.name, *AFTER)], bolt_server)
    stored.rows(
        "MATCH (e:Entity {conversation: $name, name: 'Postgres'}) "
        "CREATE (:Entity {conversation: $name, name: 'Their vendor'})-[:SELLS]->(e)"
    )
    write_graphs([graph_of(stored.name, *BEFORE)], bolt_server)
    assert {"Postgres", "Their vendor"} <= set(stored.entities())


def test_another_conversation_with_the_same_name_replaces_nothing(export, stored, graph_of):
    other = ("Larkspur", "USES", "Redis", None)
    export(graph_of(stored.name, *BEFORE))
    export(graph_of(stored.name, other))
    assert set(stored.facts()) == {*BEFORE, other}


def test_hostile_names_stay_data(export, stored, graph_of, hostile_names):
    claims = [(name, name, f"{name} 2", None) for name in hostile_names]
    export(graph_of(stored.name, *claims))
    assert stored.facts() == claims


def test_a_large_graph_goes_in_batches(bolt_server, stored, graph_of):
    claims = [(f"node-{n}", "FOLLOWS", f"node-{n + 1}", None) for n in range(BATCH_ROWS + 20)]
    graph = graph_of(stored.name, *claims)
    assert max(len(values.get("rows", ())) for _, values in statements(graph)) == BATCH_ROWS
    write_graphs([graph], bolt_server)
    assert stored.facts() == claims


def refusal(server, graph):
    with pytest.raises(MemdashError) as raised:
        write_graphs([graph], server)
    return "".join(traceback.format_exception(raised.value)) + repr(server)


def test_a_wrong_password_is_explained_and_not_shown(arcadedb, graph_of):
    shown = refusal(replace(arcadedb, password="not-this-one"), graph_of("chat", *BEFORE))
    assert "NEO4J_PASSWORD" in shown
    assert "not-this-one" not in shown


def test_an_unknown_database_is_explained(arcadedb, graph_of):
    assert "NEO4J_DATABASE" in refusal(replace(arcadedb, database="absent"), graph_of("chat"))


@pytest.mark.parametrize("start", ["bolt://", "neo4j://", "bolt://me:sesame@", "ftp://me:sesame@"])
def test_an_unusable_address_is_explained_and_not_shown(start, graph_of):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = Server(f"{start}127.0.0.1:{closed.getsockname()[1]}")
        shown = refusal(server, graph_of("chat", *BEFORE))
    assert "NEO4J_URI" in shown
    assert "sesame" not in shown
