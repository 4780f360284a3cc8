import re

import networkx as nx
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.model import Scenario
from memdash.core import Fact, Turn
from memdash.export.cypher import statements, to_cypher
from memdash.export.graphml import to_graphml
from memdash.export.property_graph import property_graph

STRING = re.compile(r"'(?:[^'\\\n]|\\.)*'")
awkward_text = st.lists(
    st.sampled_from(["\\", "'", "u0027", "u", ";\n", "$rows", "\0", "\ud800", "\r", "\uffff"])
    | st.text(max_size=3),
    min_size=1,
    max_size=6,
).map("".join)


def graph_with(text):
    fact = Fact(f"a{text}", f"P{text}", f"b{text}", 1, sentence=f"s{text}")
    return property_graph(Scenario(f"n{text}", (Turn(1, f"w{text}", text),)), [fact])


def read_graphml(*graphs):
    return nx.parse_graphml(to_graphml(graphs).encode(), force_multigraph=True)


def test_graphml_keeps_history_and_hostile_names(graph_of, hostile_names):
    claims = [(name, name, "Postgres", 99) for name in hostile_names]
    claims += [("Quillfish", "USES", "Postgres", 99), ("Quillfish", "USES", "Postgres", None)]
    network = read_graphml(graph_of("chat", *claims))
    names = nx.get_node_attributes(network, "name")
    edges = sorted(network.edges(data=True), key=lambda edge: edge[2]["turn"])
    assert [
        (names[source], fact["predicate"], names[target], fact.get("superseded_at"))
        for source, target, fact in edges
    ] == claims


def test_conversations_share_no_entities(graph_of):
    claim = ("Quillfish", "USES", "Postgres", None)
    assert len(read_graphml(graph_of("one", claim), graph_of("two", claim))) == 4


@settings(derandomize=True, deadline=None, max_examples=60)
@given(awkward_text)
def test_any_text_gives_well_formed_graphml(text):
    assert read_graphml(graph_with(text)).number_of_edges() == 1


@settings(derandomize=True, deadline=None)
@given(awkward_text)
def test_no_text_changes_the_cypher_around_it(text):
    def outside_strings(graph):
        # Neo4j decodes these escapes first, wherever they stand.
        script = re.sub(r"\\u([0-9A-Fa-f]{4})", decoded, to_cypher([graph]))
        return STRING.sub("''", script)

    def decoded(escape):
        return chr(int(escape[1], 16))

    hostile, plain = graph_with(text), graph_with("")
    assert outside_strings(hostile) == outside_strings(plain)
    assert [query for query, _ in statements(hostile)] == [query for query, _ in statements(plain)]
    assert to_cypher([hostile]).encode().count(b";\n") == to_cypher([plain]).count(";\n")


def test_graphml_booleans_are_lower_case_and_cypher_is_ascii():
    graph = graph_with("Zoë 🙂 False")
    assert ">false<" in to_graphml([graph]) and ">False<" not in to_graphml([graph])
    assert to_cypher([graph]).isascii() and r"Zo\u00EB \uD83D\uDE42" in to_cypher([graph])
