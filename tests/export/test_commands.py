import json
import os
import subprocess
import sys
from uuid import uuid4

import networkx as nx
import pytest

TURNS = ["Quillfish uses MySQL.", "Sounds good.", "Quillfish now uses Postgres."]


@pytest.fixture
def file(tmp_path):
    def conversation(name, texts):
        return {"name": name, "turns": [{"speaker": "Zoë", "text": text} for text in texts]}

    path = tmp_path / "chats.json"
    other = conversation("other", ["Quillfish does not support IPv6."])
    path.write_text(json.dumps([conversation(str(uuid4()), TURNS), other]))
    return path


def memdash(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if "NEO4J" not in name}
    return subprocess.run(
        [sys.executable, "-m", "memdash", *map(str, arguments)],
        env={**inherited, **environment},
        capture_output=True,
        encoding="utf-8",
    )


def facts(*arguments):
    found = json.loads(memdash("graph", *arguments, "--json").stdout)["facts"]
    return [(f["object"], f["negated"], f["turn"], f["superseded_at"]) for f in found]


def test_each_conversation_has_a_graph_of_its_own(file):
    assert facts(file) == [
        ("MySQL", False, 1, 3),
        ("Postgres", False, 3, None),
        ("IPv6", True, 1, None),
    ]


def test_an_earlier_turn_knows_nothing_of_later_ones(file):
    assert facts(file, "--at", 2) == [("MySQL", False, 1, None), ("IPv6", True, 1, None)]


def test_one_conversation_as_a_table(file):
    table = memdash("graph", file, "--scenario", "other").stdout
    assert "other: By turn 1, the graph holds 1 fact" in table
    assert "IPv6" in table and "MySQL" not in table


def test_graphml_goes_to_stdout_as_utf8(file):
    printed = memdash("export", file, "--to", "graphml", PYTHONIOENCODING="ascii").stdout
    edges = nx.parse_graphml(printed.encode()).edges(data="speaker")
    assert [speaker for *_, speaker in edges] == ["Zoë"] * 3


def test_cypher_goes_to_a_file(file, tmp_path):
    result = memdash("export", file, "--to", "cypher", "--output", tmp_path / "graph.cypher")
    assert (result.returncode, result.stdout) == (0, "")
    assert "turn: 1, superseded_at: 3" in (tmp_path / "graph.cypher").read_text("utf-8")


def test_neo4j_is_named_by_the_environment(file, arcadedb):
    neo4j = pytest.importorskip("neo4j", reason="needs the neo4j extra")
    result = memdash(
        *("export", file, "--to", "neo4j"),
        NEO4J_URI=arcadedb.uri,
        NEO4J_USERNAME=arcadedb.username,
        NEO4J_PASSWORD=arcadedb.password,
        NEO4J_DATABASE=arcadedb.database,
    )
    assert result.returncode == 0, result.stderr
    assert arcadedb.password not in result.stdout + result.stderr
    auth = arcadedb.username, arcadedb.password
    with neo4j.GraphDatabase.driver(arcadedb.uri, auth=auth) as driver:
        records, *_ = driver.execute_query(
            "MATCH (:Entity {conversation: $name})-[f:FACT]->(o) RETURN o.name ORDER BY f.turn",
            name=json.loads(file.read_text())[0]["name"],
            database_=arcadedb.database,
        )
    assert [name for (name,) in records] == ["MySQL", "Postgres"]


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ("graph FILE --scenario absent", "It has: "),
        ("export FILE --to neo4j", "Set NEO4J_URI"),
        ("export FILE --to neo4j --output x", "Drop --output"),
        ("export FILE --to cypher --output FILE", "would overwrite"),
    ],
)
def test_bad_input_is_explained(file, arguments, fix):
    result = memdash(*(file if word == "FILE" else word for word in arguments.split()))
    assert (result.returncode, result.stdout) == (2, "")
    assert fix in result.stderr and "Traceback" not in result.stderr


def test_an_alias_for_a_name_that_nobody_says_is_pointed_out(file):
    warnings = memdash("graph", file, "--alias", "Quilfish=Quillfish").stderr
    assert 'nobody says "Quilfish"' in warnings and 'nobody says "Quillfish"' not in warnings
