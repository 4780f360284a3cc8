"""What gives no fact, and what must give just the right one."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.core import Turn
from memdash.extract import RuleExtractor
from memdash.extract.prose import prose_spans
from tests.memories.graph.talk import graph_of, standing


@pytest.mark.parametrize(
    "text",
    [
        "Coffee first, then I'm all yours.",
        "Tea first, and then the floor is yours.",
        "Quick sync on the Atlas launch before the board meeting.",
        "Brief word on the Helios review before lunch.",
        "## Marlin uses Redis",
        "**Marlin uses Redis**",
        "Marlin uses Redis\n=================",
        "> Marlin uses Redis.",
        "~~~\nMarlin uses Redis\n~~~",
        "    Marlin uses Redis",
        "  12→Marlin uses Redis",
        "12\tMarlin uses Redis",
        "notes/db.md:12: Marlin uses Redis",
        "2026-01-02 10:00:00 Marlin uses Redis",
        "<reminder>\nMarlin uses Redis.\n</reminder>",
        'config = {"Marlin": uses Redis}',
        "Someone said Marlin runs in west-4, but that's wrong.",
        "Bo claims Marlin runs in west-4.",
        "Marlin supposedly runs in west-4.",
        "I'm here for you.",
        "Family is so important to me.",
        "Your hard work will create positive change.",
        "Always format dates as Month Day, Year.",
        "I'm trying to move Marlin to Kafka.",
        "Note: Redis",
        "The rent goes up by a tenth for new tenants in May.",
        "Marlin does not run on Sundays in winter.",
        "Bring a coat in case Marlin is not in Room 4.",
        "The project uses JSON data.",
        "I'm doing OK.",
        "I've tested the POST request.",
    ],
)
def test_small_talk_markup_and_hearsay_give_no_fact(text):
    assert RuleExtractor().extract(Turn(1, "Ana", text)) == []


@pytest.mark.parametrize(
    "reply",
    [
        "Two options:\n\n1. Marlin moves to west-4.\n2. Marlin moves to south-1.",
        "- Marlin runs in west-4\n- Marlin runs in south-1",
        "Here is a draft:\nMarlin now runs in west-4.",
        "For example, Marlin runs in west-4.",
        "Postgres uses MVCC.",
        "I'll need your Booking ID.",
        "Latency has many causes. " * 20 + "Marlin runs in west-4.",
    ],
)
def test_an_assistants_options_and_generalities_give_no_fact(reply):
    memory = graph_of("User: Marlin runs in north-2.", f"Assistant: {reply}")
    assert [(f.object, f.superseded_at) for f in memory.facts()] == [("north-2", None)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Maria is full-time.", "Maria owns the billing service."], ("Maria", "billing service")),
        (["The desk is second-hand.", "The desk is in Room 4."], ("desk", "Room 4")),
        (["My locker code is 4471."], ("Planner", "4471")),
        (["Sure, my member ID is ida_204."], ("Planner", "ida_204")),
        (["The deposit comes to £400 and we pay cash."], ("deposit", "£400")),
        (["Membership costs £120 a year."], ("Membership", "£120 a year")),
        (["The fee is £40 every month."], ("fee", "£40 every month")),
        (["I've registered the domain with Elm Hosting."], ("domain", "Elm Hosting")),
        (["Elm Thermal services the kiln."], ("Elm Thermal", "kiln")),
        (["Elm Hire is providing the crane."], ("Elm Hire", "crane")),
        (["The dinner takes place at Oak Hall."], ("dinner", "Oak Hall")),
        (["gpu-7 has 48 GB of memory."], ("gpu-7", "48 GB of memory")),
        (["We host the site on Fly."], ("site", "Fly")),
        (["The proposal for Elm Lodge has gone to Bo."], ("proposal for Elm Lodge", "Bo")),
    ],
)
def test_the_fact_has_the_right_ends(lines, expected):
    assert standing(graph_of(*lines))[-1] == expected


@pytest.mark.parametrize(
    "lines",
    [
        ("Bo: The train was stuck outside Leeds.", "Ana: Can you take the signup flow?"),
        ("Bo: Marlin uses Redis.", "Ana: Could you handle the rota?"),
    ],
)
def test_it_does_not_reach_back_past_a_question(lines):
    memory = graph_of(*lines, "Bo: Sure, I'll take it.", "Bo: I'll handle it.")
    assert not any(f.turn > 2 and f.object in ("Leeds", "Marlin", "Redis") for f in memory.facts())


def test_the_recipient_of_a_passive_is_not_its_agent():
    (fact,) = graph_of("Ines Vale was given Gallery 9.").facts()
    assert fact.predicate == "WAS_GIVEN"


PIECES = ["Marlin uses Redis. ", "```", "\n", "- ", "# ", "|", "1. ", "<a>", "[x: ", "]", "  ", "é"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_spans_are_in_order_and_a_fact_is_verbatim(text):
    edges = [place for span in prose_spans(text) for place in span]
    assert edges == sorted(edges)
    for fact in RuleExtractor().extract(Turn(1, "Ana", text)):
        assert text[slice(*fact.span)] == fact.sentence


def test_a_tools_text_is_no_prose():
    for text in ("Marlin uses Redis.", json.dumps("Marlin uses Redis.")):
        assert RuleExtractor().extract(Turn(1, "read", text, role="tool")) == []
