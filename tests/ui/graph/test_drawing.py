import json
from dataclasses import replace
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.bundled import bundled_scenarios
from memdash.conversation.model import Scenario
from memdash.conversation.parse import parse_scenario
from memdash.core import Fact, Turn
from memdash.memories.graph import Chain, Change
from memdash.replay.spec import Spec
from memdash.report.graph.answer import Answer, answer_finding, answer_on
from memdash.report.graph.drawing import picture
from memdash.report.graph.html import graph_html
from memdash.report.graph.layout import lay_out
from memdash.report.graph.scope import neighbourhood
from memdash.report.graph.tables import growth_finding
from memdash.studies.graph_history import GraphHistory, graph_history, sent_for

(COOKBOOK,) = (each for each in bundled_scenarios() if each.name == "cookbook_launch")
FOUR_HOPS = max(COOKBOOK.queries, key=lambda query: len(query.required_fact_ids))


def asked(scenario, query, budget=256, **instead):
    spec = Spec(budget=budget)
    sent = replace(sent_for(scenario, query, spec), **instead)
    return answer_on(graph_history(scenario, spec), query, sent)


def lookups(*records):
    turns = []
    for record in records:
        call = {"name": "get_booking", "arguments": json.dumps({"booking_id": "QX7K2P"})}
        result = json.dumps({"booking_id": "QX7K2P", "cabin": "economy", **record})
        turns.append({"speaker": "Agent", "text": "", "role": "assistant", "calls": [call]})
        turns.append({"speaker": "get_booking", "text": result, "role": "tool"})
    return graph_history(parse_scenario({"turns": turns}), Spec())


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
    centres, label_shares = lay_out(boxes, labels)
    areas = list(zip(centres, boxes, strict=True))
    for link, share in label_shares.items():
        start, end = (centres[box] for box in link)
        centre = [a + (b - a) * share for a, b in zip(start, end, strict=True)]
        areas.append((centre, labels[link]))
    assert len(areas) == len(boxes) + len(labels)
    for (one, size), (other, other_size) in combinations(areas, 2):
        assert any(abs(one[i] - other[i]) * 2 >= size[i] + other_size[i] for i in (0, 1))


def test_a_large_graph_is_cut_to_the_nearest_entities():
    chain = history_of(*((f"n{n}", f"n{n + 1}") for n in range(100)))
    assert neighbourhood(chain, 5, "n50") == ("n48", "n49", "n50", "n51", "n52")
    assert len(neighbourhood(chain, 101)) == 101


def test_a_chain_is_drawn_whole_and_from_left_to_right():
    history = history_of(*((f"n{n}", f"n{n + 1}") for n in range(100)))
    stops = tuple(f"n{n}" for n in range(45, 39, -1))
    answer = Answer(history, FOUR_HOPS, (0, 80), True, (44, 43, 42, 41, 40), stops)
    shown = picture(history, answer=answer, most=4)
    assert set(shown.entities) == set(stops)
    across = [shown.drawing["nodes"][node]["x"] for node in shown.drawing["answer"]["stops"]]
    assert across == sorted(set(across)) and len(across) == 6


def test_the_overview_shows_both_hubs_and_what_changed():
    stars = [(hub, f"{hub}'s {n}") for hub in ("Ana", "Bo") for n in range(50)]
    history = history_of(*stars, ("lease", "May"), ("lease", "June"))
    change = Change("lease", "KNOWS", "May", "June", 102, *history.facts[-2:])
    shown = neighbourhood(replace(history, changes=(change,)), 20)
    assert {"Ana", "Ana's 49", "Bo", "Bo's 49", "May", "June"} < set(shown)


def test_fewer_entities_are_drawn_where_their_names_are_long():
    short, long = (
        picture(history_of(*(("hub", f"{stem} {n}") for n in range(23)))).entities
        for stem in ("n", "a name that fills both its lines")
    )
    assert len(long) < len(short)


def test_parallel_facts_get_lanes_and_a_fact_about_itself_is_listed():
    drawing = picture(history_of(("a", "b"), ("b", "a"), ("a", "a"))).drawing
    # The two run in opposite directions, so the same lane is the opposite side.
    assert [edge["lane"] for edge in drawing["edges"]] == [-0.5, -0.5]
    assert drawing["nodes"][0]["facts"] == (0, 1, 2) == tuple(drawing["facts"])


def test_of_a_fact_said_many_times_the_one_that_was_sent_is_drawn():
    history = history_of(*[("a", "b")] * 9)
    for answer, drawn in ((None, 0), (Answer(history, FOUR_HOPS, (3,), True), 3)):
        assert [edge["id"] for edge in picture(history, None, answer).drawing["edges"]] == [drawn]


def test_a_change_has_its_values_turn_speaker_and_sources(scenario):
    history = graph_history(scenario, Spec())
    drawing = picture(history).drawing
    (change,) = drawing["changes"]
    assert list(change.values())[:6] == [4, "Reviewer", "Quillfish", "uses", "MySQL", "Postgres"]
    sources = [drawing["facts"][change[each]]["sentence"] for each in ("oldFact", "newFact")]
    assert sources == ["Quillfish uses MySQL.", "Quillfish now uses Postgres."]
    assert growth_finding(history).endswith("6 facts about 9 entities; 1 value has changed.")


def test_four_hops_lead_through_changed_facts_to_the_answer():
    answer = asked(COOKBOOK, FOUR_HOPS)
    assert answer.stops[1:] == ("Brandt Druck", "Kestrel Cargo", "Tilbury Depot", "Dana Okoro")
    old = {answer.history.facts[index].object for index in answer.replaced}
    assert old == {"Harlow Press", "Nordlinie", "Owen Pryce"}
    assert answer_finding(answer).headline == (
        "The answer, Dana Okoro, is 4 hops from Saltwater, through 3 changed facts."
    )
    page = graph_html(picture(answer.history, None, answer), "A page", answer)
    assert f"Asked at turn {FOUR_HOPS.number}: {FOUR_HOPS.text}" in page


def test_a_chain_that_the_graph_did_not_walk_or_send_is_not_credited_to_it():
    answer = asked(COOKBOOK, FOUR_HOPS, budget=2, chain=None)
    detail = answer_finding(answer).detail
    assert len(answer.hops) == 4 and not answer.sent
    assert "did not walk this chain" in detail and "sent no hop" in detail


def test_a_walk_to_something_else_is_not_called_the_answer(scenario):
    query = replace(scenario.queries[0], required_fact_ids=())
    astray = Chain((Fact("Quillfish", "MENTIONED_WITH", "Dock 4", 3),), ("Quillfish", "Dock 4"))
    answer = asked(scenario, query, chain=astray, evidence_found=False)
    assert answer_finding(answer).headline.endswith("to Dock 4, but the answer is Team Sedge.")
    assert picture(answer.history, None, answer).drawing["answer"]["wrong"]


def test_each_value_of_a_set_is_marked(scenario):
    query = replace(scenario.queries[0], number=9, text="What does Inkfish depend on?")
    answer = asked(scenario, replace(query, ground_truth=("Redis", "Kafka")))
    assert set(answer.ends) == {"Redis", "Kafka"} and not answer.hops


def test_a_record_is_one_box_with_its_changes_as_old_and_new():
    leg = {"flight_number": "ZZ101", "origin": "OSL", "price": 1859}
    history = lookups({"legs": [leg]}, {"legs": [leg | {"price": 140}], "status": "cancelled"})
    (box,) = picture(history).drawing["nodes"]
    rows = {row["name"]: (row["value"], row["new"], row["changed"]) for row in box["rows"]}
    assert rows == {
        "legs ZZ101": ("price 1859", "140", 4),
        "status": ("", "cancelled", 4),
        "cabin": ("economy", "", None),
    }
    assert growth_finding(history).endswith("1 entity; 2 values have changed.")


def test_evidence_that_gave_no_fact_is_chained_by_its_labels(document):
    document["turns"][1]["text"] = "Quillfish? Sedge, Team Sedge, ask them!"
    scenario = parse_scenario(document)
    answer = asked(scenario, scenario.queries[0], chain=None)
    assert (answer.stops, answer.by_labels) == (("Quillfish", "Team Sedge"), True)
    assert answer.hops[0] in answer.sent
