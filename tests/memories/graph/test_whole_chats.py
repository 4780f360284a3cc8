"""Two invented chats, with the turn at which each of their values changes."""

from pathlib import Path

import pytest

from memdash.importers.load import load_path
from tests.memories.graph.talk import graph_of, standing

CHANGES = {
    "team.txt": {3: 20, 4: 17, 5: 21, 6: 31, 7: 24, 8: 23, 11: 27, 13: 26, 20: 39, 30: 37, 33: 36},
    "offsite.txt": {3: 15, 5: 23, 6: 20, 7: 18, 8: 19, 9: 26, 27: 38, 29: 33, 30: 32, 35: 37},
}


def facts_of(name):
    (chat,) = load_path(Path(__file__).with_name(name)).scenarios
    return graph_of(*(turn.line for turn in chat.turns)).facts()


@pytest.mark.parametrize("name", CHANGES)
def test_nearly_every_change_closes_its_old_value(name):
    closed = {(fact.turn, fact.superseded_at) for fact in facts_of(name)}
    assert len(CHANGES[name].items() - closed) <= 1


@pytest.mark.parametrize(
    ("name", "turn", "moved"), [("team.txt", 37, "status page"), ("offsite.txt", 33, "workshop")]
)
def test_it_is_the_thing_that_was_moved(name, turn, moved):
    assert {fact.subject for fact in facts_of(name) if fact.turn == turn} <= {moved}


def test_a_switch_replaces_the_tool_and_not_the_place():
    said = "Lantern uses MySQL.", "Lantern runs in us-east-1.", "We switched Lantern to Postgres."
    assert standing(graph_of(*said)) == [("Lantern", "us-east-1"), ("Lantern", "Postgres")]


def test_her_price_is_the_subjects():
    said = "Lucy Tran costs £400.", "Dinner is at 8pm.", "Lucy dropped her price to £350."
    assert standing(graph_of(*said)) == [("Dinner", "8pm"), ("Lucy Tran", "£350")]


def test_the_items_of_a_pasted_plan_do_not_outdate_each_other():
    months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct".split()
    work = "survey the roof, order slates, strip the felt, replace two rafters, lay battens"
    work += ", fit the skylight, point the chimney, hang gutters"
    work += ", do the final checks and sign the work off"
    items = zip(months, months[1:], work.split(", "), strict=False)
    plan = "\n".join(f"- **{a} 16 - {b} 15, 2027:** Our builders are to {c}." for a, b, c in items)
    later = "The builders moved the skylight to 3 Nov 2027 instead."
    assert len(plan) > 600
    assert not [fact for fact in graph_of(plan, later).facts() if fact.superseded_at]
