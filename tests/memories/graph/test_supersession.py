import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.memories.graph.talk import graph_of, standing


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("Quillfish uses MySQL.", "Quillfish now uses Postgres.", "Postgres"),
        ("Quillfish uses MySQL.", "Quillfish switched to Postgres.", "Postgres"),
        ("Quillfish uses MySQL.", "We migrated Quillfish from MySQL to Postgres.", "Postgres"),
        ("Quillfish depends on Redis.", "Quillfish depends on Valkey instead of Redis.", "Valkey"),
        ("TICKET-12 is assigned to Team Sedge.", "TICKET-12 was moved to Team Rush.", "Team Rush"),
        ("Marlin is owned by Team Oak.", "Marlin was handed over to Team Elm.", "Team Elm"),
        ("Marlin is owned by Ines.", "Marlin was transferred to Bo.", "Bo"),
        ("Marlin runs in north-2.", "Marlin runs in west-4.", "west-4"),
        ("Marlin's timeout is 5 minutes.", "Marlin's timeout is 15 minutes.", "15 minutes"),
        ("The launch is scheduled for 9 April.", "The launch slipped to 7 May.", "7 May"),
        ("Case 60 has priority P3.", "Case 60 was raised to priority P1.", "priority P1"),
        ("Marlin is down.", "Marlin is back up.", "up"),
        ("Marlin uses Jest.", "We replaced Jest with Vitest.", "Vitest"),
        ("Marlin uses Redis.", "Marlin dropped Redis in favour of Valkey.", "Valkey"),
        ("Marlin is written in Go.", "Marlin was rewritten in Rust.", "Rust"),
        ("Marlin is deployed in north-2.", "Marlin now lives in west-4.", "west-4"),
        ("The budget is £40.", "Actually, make the budget £75.", "£75"),
        ("Case 60 has priority low.", "Case 60 is now high priority.", "high priority"),
        ("Our CEO is Ines Vale.", "Ines Vale resigned and Bo Lund is the new CEO.", "Bo Lund"),
        ("BUG-7 is assigned to Team Oak.", "BUG-7 was moved to Ines.", "Ines"),
        ("Marlin runs on Heroku.", "We migrated Marlin to Render.", "Render"),
        ("I live in Porto.", "I moved to Lisbon.", "Lisbon"),
    ],
)
def test_a_new_value_closes_the_old_and_deletes_nothing(old, new, value):
    memory = graph_of(old, "Right.", new)
    assert [object for _, object in standing(memory)] == [value]
    assert memory.facts()[0].superseded_at == 3


@pytest.mark.parametrize(
    "lines",
    [
        ("Team Sedge maintains Quillfish.", "Team Sedge also maintains Larkspur."),
        ("Team Sedge maintains Quillfish.", "Team Sedge maintains Larkspur."),
        ("Quillfish depends on Redis.", "Quillfish depends on Kafka."),
        ("Quillfish uses Redis.", "Quillfish now also uses Kafka."),
        ("node-4401 is in north-2.", "node-4402 is in west-4."),
        ("Reviewer: I prefer tabs.", "Planner: I prefer spaces."),
        ("Marlin is owned by Team Oak.", "Marlin was moved to west-4."),
        ("Marlin's timeout is 5 seconds.", "Marlin's retry delay was raised to 9 seconds."),
        ("Marlin is owned by Team Oak.", "Marlin is maintained by Team Elm."),
        ("Marlin uses Jest.", "We replaced Mocha with Vitest."),
        ("Ines works in Leeds.", "Ines now lives in York."),
        ("Ines reports to Omar.", "Ines moved to Berlin."),
        ("Ines is married to Omar.", "Ines moved to Berlin."),
        ("Ines works at Acme.", "Ines moved to Berlin."),
        ("Marlin is owned by Ines.", "Marlin was moved to Frankfurt."),
        ("Marlin is written in Go.", "Marlin was moved to Heroku."),
        ("Redis Sentinel is owned by Team Oak.", "Redis is owned by Team Elm."),
    ],
)
def test_an_addition_retires_nothing(lines):
    assert len(set(standing(graph_of(*lines)))) == 2


def test_the_links_of_a_chain_do_not_close_each_other():
    lines = "Redis is owned by Team Rush.", "Kafka runs in west-4.", "Quillfish depends on Redis."
    assert len(standing(graph_of(*lines))) == 3


def test_active_and_passive_are_one_relation():
    memory = graph_of("Marlin is owned by Team Oak.", "Team Elm owns Marlin.")
    assert standing(memory) == [("Team Elm", "Marlin")]


@pytest.mark.parametrize(
    ("said", "unsaid"),
    [
        ("Quillfish supports IPv6.", "Quillfish does not support IPv6."),
        ("Quillfish supports IPv6.", "Quillfish no longer supports IPv6."),
        ("Quillfish uses Redis.", "Quillfish stopped using Redis."),
        ("Quillfish uses Redis.", "Scratch that."),
        ("Ines works at Acme.", "Ines has left Acme."),
    ],
)
def test_a_negation_supersedes_its_twin(said, unsaid):
    first, second = graph_of(said, unsaid).facts()
    assert (first.superseded_at, second.negated, second.superseded_at) == (2, True, None)


def test_backfill_follows_the_dates():
    memory = graph_of(
        ("2026-06-01", "The lead is Team Rush."),
        ("2026-03-01", "The lead is Team Sedge."),
        ("2026-01-01", "The lead is Team Oak."),
    )
    assert standing(memory) == [("lead", "Team Rush")]
    assert [fact.superseded_at for fact in memory.facts()] == [None, 1, 2]


def test_a_restated_value_is_closed_with_its_original():
    lines = "Marlin runs in north-2.", "Marlin runs in north-2.", "Marlin moved to north-3."
    assert standing(graph_of(*lines)) == [("Marlin", "north-3")]


def test_a_user_can_correct_whether_a_relation_has_one_value():
    uses = "Marlin uses MySQL.", "Marlin uses Postgres."
    assert len(standing(graph_of(*uses))) == 2
    assert standing(graph_of(*uses, many_valued=(("USES", False),))) == [("Marlin", "Postgres")]
    runs = "Marlin runs in north-2.", "Marlin runs in west-4."
    assert len(standing(graph_of(*runs, many_valued=(("RUNS_IN", True),)))) == 2


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.permutations(range(1, 7)))
def test_in_any_order_of_arrival_the_latest_date_stands_alone(months):
    memory = graph_of(*((f"2026-0{m}-01", f"Marlin is hosted in zone-{m}.") for m in months))
    assert standing(memory) == [("Marlin", "zone-6")]


def test_a_substitution_changes_only_the_holder_that_it_names():
    both = ("Marlin uses Redis.", "Pike uses Redis.")
    assert standing(graph_of(*both, "Pike swapped Redis for Valkey.")) == [
        ("Marlin", "Redis"),
        ("Pike", "Valkey"),
    ]


def test_moving_off_something_ends_the_fact():
    assert standing(graph_of("Marlin runs on Heroku.", "We moved Marlin off Heroku.")) == []


@pytest.mark.parametrize(
    "denial",
    ["SAML isn't supported in Marlin.", "Marlin dropped support for SAML."],
)
def test_a_denial_in_other_words_ends_the_fact(denial):
    assert standing(graph_of("Marlin supports SAML.", denial)) == []


def test_having_none_ends_having_one():
    assert graph_of("Ines Vale has a car.", "Ines Vale has no car.").facts()[0].superseded_at == 2


@pytest.mark.parametrize(
    ("june", "march", "value"),
    [
        ("Marlin now uses Postgres.", "Marlin uses MySQL.", "Postgres"),
        ("BUG-7 was moved to Team Elm.", "BUG-7 is assigned to Team Oak.", "Team Elm"),
    ],
)
def test_a_backfilled_fact_is_closed_by_a_change_already_heard(june, march, value):
    memory = graph_of(("2026-06-01", june), ("2026-03-01", march))
    assert [object for _, object in standing(memory)] == [value]


def test_a_change_closes_a_restatement_in_other_words_too():
    lines = "The launch is on 3 May.", "The launch is 3 May.", "The launch moved to 9 May."
    assert standing(graph_of(*lines)) == [("launch", "9 May")]
