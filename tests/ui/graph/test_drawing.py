from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.model import Scenario
from memdash.conversation.parse import parse_scenario
from memdash.core import Fact, Turn
from memdash.replay.spec import Spec
from memdash.report.graph.drawing import draw
from memdash.report.graph.html import graph_html
from memdash.report.graph.layout import lay_out
from memdash.report.graph.scope import neighbourhood, showiness
from memdash.report.graph.tables import growth_finding, path_finding, supersession_rows
from memdash.studies.graph_history import GraphHistory, graph_history, sent_for


def history_of(*pairs):
    facts = tuple(Fact(one, "KNOWS", other, n) for n, (one, other) in enumerate(pairs, 1))
    turns = tuple(Turn(fact.turn, "Planner", "…") for fact in facts)
    return GraphHistory(Scenario("chat", turns), facts, (), (), len(turns))


@st.composite
def sparse_graphs(draw):
    """Trees, stars and lone boxes, with a few links more that close cycles."""
    boxes = draw(st.lists(st.tuples(st.integers(25, 190), st.sampled_from([29, 47])), max_size=30))
    links = {(draw(st.integers(0, box)), box) for box in range(len(boxes))}
    links |= {(draw(st.integers(0, box)), box) for box in range(0, len(boxes), 5)}
    sizes = st.tuples(st.integers(10, 150), st.sampled_from([15, 30]))
    return boxes, {link: draw(sizes) for link in sorted(links) if link[0] != link[1]}


@settings(derandomize=True, deadline=None, max_examples=20)
@given(sparse_graphs())
def test_no_box_or_label_covers_another(graph):
    boxes, labels = graph
    layout = lay_out(boxes, labels)
    areas = list(zip(layout.centres, boxes, strict=True))
    for link, share in layout.label_shares.items():
        start, end = (layout.centres[box] for box in link)
        centre = [a + (b - a) * share for a, b in zip(start, end, strict=True)]
        areas.append((centre, labels[link]))
    assert len(areas) == len(boxes) + len(labels)
    for (one, size), (other, other_size) in combinations(areas, 2):
        assert any(abs(one[i] - other[i]) * 2 >= size[i] + other_size[i] for i in (0, 1))


def test_a_large_graph_is_cut_to_the_nearest_entities():
    chain = history_of(*((f"n{n}", f"n{n + 1}") for n in range(100)))
    assert neighbourhood(chain, "n50", most=5) == ("n48", "n49", "n50", "n51", "n52")
    assert len(neighbourhood(chain, most=101)) == 101


def test_a_path_is_drawn_whole():
    chain = history_of(*((f"n{n}", f"n{n + 1}") for n in range(100)))
    shown = neighbourhood(chain, path=[0, 40, 80], most=4)
    assert shown == ("n0", "n1", "n40", "n41", "n80", "n81")


def test_the_overview_shows_both_hubs_and_what_changed():
    stars = [(hub, f"{hub}'s {n}") for hub in ("Ana", "Bo") for n in range(50)]
    history = history_of(*stars, ("lease", "May"), ("lease", "June"))
    history = replace(history, supersessions=(history.facts[-2:],))
    assert {"Ana", "Ana's 0", "Bo", "Bo's 0", "May", "June"} < set(neighbourhood(history))


def test_parallel_facts_get_lanes_and_a_fact_about_itself_is_listed():
    history = history_of(("a", "b"), ("b", "a"), ("a", "a"))
    drawing = draw(history, ("a", "b"))
    # The two run in opposite directions, so the same lane is the opposite side.
    assert [edge["lane"] for edge in drawing["edges"]] == [-0.5, -0.5]
    assert drawing["nodes"][0]["facts"] == (0, 1, 2) == tuple(drawing["facts"])


def test_a_restatement_is_drawn_only_when_a_path_takes_it():
    history = history_of(*[("a", "b")] * 9)
    assert [edge["id"] for edge in draw(history, ("a", "b"))["edges"]] == [0]
    assert [edge["id"] for edge in draw(history, ("a", "b"), [3])["edges"]] == [0, 3]


def test_a_supersession_has_both_sources(scenario):
    (row,) = supersession_rows(graph_history(scenario, Spec()))
    assert (row["Old turn"], row["Old source"]) == (1, "Planner: Quillfish uses MySQL.")
    assert (row["New turn"], row["New source"]) == (4, "Reviewer: Quillfish now uses Postgres.")


@pytest.mark.parametrize(
    ("turn", "ending"),
    [
        (0, "no facts."),
        (1, "1 fact about 2 entities; none is superseded."),
        (4, "3 facts about 4 entities; 1 is superseded."),
    ],
)
def test_the_finding_follows_the_turn(scenario, turn, ending):
    assert growth_finding(graph_history(scenario, Spec()), turn).endswith(ending)


def test_a_path_holds_only_what_fitted_the_budget(scenario):
    (fact,) = sent_for(scenario, scenario.queries[0], Spec(budget=12)).facts
    assert {fact.subject, fact.object} == {"Quillfish", "Team Sedge"}
    assert sent_for(scenario, scenario.queries[0], Spec(budget=2)).facts == ()


def test_an_answer_that_came_by_its_words_is_said_to():
    turns = [
        {"speaker": "Ann", "text": "Quillfish uses MySQL."},
        {"speaker": "Ann", "text": "Quillfish? Saffron, saffron!", "fact_id": "f1"},
        {"speaker": "Bo", "text": "Quillfish saffron?", "required_fact_ids": ["f1"]},
    ]
    scenario = parse_scenario({"turns": turns})
    sent = sent_for(scenario, scenario.queries[0], Spec())
    assert path_finding(sent).endswith("2 lines sent. The answer itself came by its words alone.")


def test_a_records_field_is_an_entity_only_if_it_changed():
    fields = [("STATUS", "open"), ("WEIGHT", "3 kg"), ("STATUS", "paid")]
    facts = tuple(Fact("A-1", *field, n, is_record=True) for n, field in enumerate(fields, 1))
    history = replace(history_of(*fields), facts=facts, supersessions=((facts[0], facts[2]),))
    assert history.entities == {"A-1": (0, 1, 2), "open": (0,), "paid": (2,)}
    drawing = draw(history, tuple(history.entities))
    assert [edge["id"] for edge in drawing["edges"]] == [0, 2]
    assert drawing["facts"][0]["became"] == "paid"


def test_a_connected_graph_with_a_change_and_a_join_makes_the_best_opening():
    def changed(history):
        return replace(history, supersessions=(history.facts[:2],))

    chain = [("a", "b"), ("a", "c"), ("c", "d")]
    best, islands = changed(history_of(*chain)), changed(history_of(*chain, ("x", "y")))
    star = changed(history_of(("a", "b"), ("a", "c")))
    assert max([history_of(*chain), star, islands, best], key=showiness) is best


def test_html_can_leave_the_sentences_out(scenario):
    history = graph_history(scenario, Spec())
    assert "Quillfish now uses Postgres." in graph_html(history)
    bare = graph_html(history, sentences=False)
    assert "Postgres" in bare
    assert not any(turn.text in bare for turn in scenario.turns)
