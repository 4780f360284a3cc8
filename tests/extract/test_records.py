import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.core import Call, Turn
from memdash.memories.graph import GraphMemory
from memdash.memories.options import MemoryOptions


def graph_of(*uses):
    """Each use is (tool, arguments, result), and takes two turns."""
    memory = GraphMemory(MemoryOptions())
    for index, (tool, arguments, result) in enumerate(uses):
        call = Call(tool, json.dumps(arguments))
        memory.observe(Turn(2 * index + 1, "Assistant", "", role="assistant", calls=(call,)))
        memory.observe(Turn(2 * index + 2, tool, json.dumps(result), role="tool"))
    return memory


def triples(memory, superseded=False):
    return [
        (fact.subject, fact.predicate, fact.object)
        for fact in memory.facts()
        if bool(fact.superseded_at) == superseded and not fact.negated
    ]


def test_a_result_without_its_own_id_takes_the_calls():
    member = {
        "name": {"given": "Ida", "family": "Roos"},
        "branchId": "B-2",
        "loans": ["L-7", "L-9"],
    }
    memory = graph_of(("get_member", {"member_id": "M-1"}, member))
    assert triples(memory) == [
        ("M-1", "NAME", "Ida, Roos"),
        ("M-1", "BRANCH_ID", "B-2"),
        ("M-1", "LOANS", "L-7"),
        ("M-1", "LOANS", "L-9"),
    ]
    assert [fact.is_link for fact in memory.facts()] == [False, True, True, True]
    assert memory.facts()[1].sentence == '"branchId": "B-2"'


def test_a_nested_record_has_its_own_fields_and_a_line_item_does_not():
    loan = {"id": "L-7", "desk": {"id": 4, "open": True}, "items": [{"book_id": "K-1", "days": 14}]}
    assert triples(graph_of(("lend", {}, {"ok": True, "data": loan}))) == [
        ("L-7", "DESK", "desk 4"),
        ("desk 4", "OPEN", "true"),
        ("L-7", "ITEMS", "K-1"),
        ("L-7", "ITEMS_K_1", "days 14"),
    ]


def test_a_later_result_supersedes_just_the_fields_that_it_changes():
    before = {"loan_id": "L-7", "state": "out", "fine": 0, "due": "2026-03-01"}
    memory = graph_of(
        ("get_loan", {"loan_id": "L-7"}, before),
        ("get_loan", {"loan_id": "L-7"}, before),
        ("return_book", {"loan_id": "L-7"}, {"state": "back", "fine": 0}),
    )
    assert triples(memory, superseded=True) == [("L-7", "STATE", "out")]


def test_a_list_loses_an_item_with_its_details():
    lines = [{"book_id": "K-1", "days": 14}, {"book_id": "K-2", "days": 7}]
    uses = [("get_loan", {}, {"id": "L-7", "items": items}) for items in (lines, lines[1:], [])]
    assert [value for *_, value in triples(graph_of(*uses[:2]), True)] == ["K-1", "days 14"]
    assert triples(graph_of(*uses)) == [("L-7", "ITEMS", "none")]


@pytest.mark.parametrize(
    "uses",
    [
        [("find_rooms", {"day": day}, [{"room_id": "R-1", "price": day}]) for day in (1, 2)],
        [("get_rate", {"room_id": "R-1", "day": day}, {"price": day}) for day in ("Mon", "Tue")],
        [("weather", {"city": city}, {"sky": city[0]}) for city in ("Oslo", "Rome")],
        [(f"get_{sort}", {"id": 7}, {"id": 7, "state": sort}) for sort in ("loan", "fine")],
        [(f"get_{sort}", {"member_id": "M-1"}, {"state": sort}) for sort in ("loan", "fine")],
        [("get", {"id": "L-7"}, each) for each in ({"state": "out"}, {"error": "x", "state": 5})],
    ],
)  # fmt: skip
def test_results_about_different_things_are_no_changes(uses):
    assert triples(graph_of(*uses), superseded=True) == []


def test_parallel_results_go_with_their_own_calls():
    memory = GraphMemory(MemoryOptions())
    calls = tuple(Call("get_loan", json.dumps({"loan_id": loan})) for loan in ("L-7", "L-9"))
    memory.observe(Turn(1, "Assistant", "", role="assistant", calls=calls))
    for number, state in enumerate(("out", "back"), 2):
        memory.observe(Turn(number, "get_loan", json.dumps({"state": state}), role="tool"))
    assert triples(memory) == [("L-7", "STATE", "out"), ("L-9", "STATE", "back")]


KEYS = st.sampled_from(["id", "loan_id", "state", "data", "items", "7", "", 'é"', "_"])
SCALARS = st.sampled_from(["L-7", "out", "", "a, b", "\ud800", "{", 7, 1.5, True, None])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(VALUES, VALUES)
def test_any_json_gives_whole_facts_and_a_repeat_changes_nothing(arguments, result):
    use = "get_loan", arguments, result
    once = graph_of(use).facts()
    assert all(f.subject and f.predicate and f.object for f in once)
    assert graph_of(use, use).facts() == once


def test_a_field_named_like_its_tool_is_said_once():
    memory = graph_of(("list_loans", {"member_id": "M-1"}, {"loans": ["L-7"]}))
    assert triples(memory) == [("M-1", "LOANS", "L-7")]
