import os
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest

from memdash.conversation.model import Scenario
from memdash.core import Fact, Turn
from memdash.export.neo4j import Server
from memdash.export.property_graph import property_graph

PASSWORD = "only-for-this-test"

# In a process of its own, because a JVM cannot be stopped and writes logs where it is started.
ARCADEDB = """
import sys
import arcadedb_embedded

password, http_port, bolt_port = sys.argv[1:]
server = arcadedb_embedded.create_server("data", root_password=password, config={
    "host": "127.0.0.1", "http_port": int(http_port), "bolt_port": int(bolt_port),
    "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
})
server.start()
server.create_database("memdash")
print("ready", flush=True)
sys.stdin.read()
server.stop()
"""


@pytest.fixture(scope="session")
def arcadedb(tmp_path_factory):
    if not find_spec("arcadedb_embedded"):
        pytest.skip("needs arcadedb-embedded, a real Bolt server")
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        http_port, bolt_port = a.getsockname()[1], b.getsockname()[1]
    folder = tmp_path_factory.mktemp("arcadedb")
    with (
        (folder / "stderr").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-c", ARCADEDB, PASSWORD, str(http_port), str(bolt_port)],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as process,
    ):
        try:
            assert any(line.endswith("ready\n") for line in process.stdout), f"see {log.name}"
            yield Server(f"bolt://127.0.0.1:{bolt_port}", "root", PASSWORD, "memdash")
        finally:
            process.kill()


@pytest.fixture(scope="session", params=["arcadedb", "neo4j"][: 1 + bool(os.getenv("NEO4J_URI"))])
def bolt_server(request):
    pytest.importorskip("neo4j", reason="needs the neo4j extra")
    if request.param == "neo4j":
        return Server.from_environment()
    return request.getfixturevalue("arcadedb")


@pytest.fixture
def hostile_names():
    return [
        "x'}) DETACH DELETE n //",
        'a"; MATCH (n) DETACH DELETE n;\n',
        "ends in a backslash\\",
        "\\u0027}) RETURN 1 //",
        "`ticks` $rows $key {braces} /* open",
        "<script>alert(1)</script> ]]> &amp; <!--",
        "two\r\nlines\tand a tab",
        "東京 Ünïcode 🙂",
    ]


@pytest.fixture
def graph_of():
    """Builds a graph from (subject, predicate, object, superseded_at), one turn for each."""

    def build(name, *claims):
        facts = [
            Fact(subject, predicate, value, number, False, closed, f"{subject} is {value}.")
            for number, (subject, predicate, value, closed) in enumerate(claims, 1)
        ]
        turns = tuple(Turn(fact.turn, "Planner", fact.sentence) for fact in facts)
        return property_graph(Scenario(name, turns), facts)

    return build
