"""Changes in other words than the fact that they change, and a user's corrections."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.memories.graph import strike_key
from memdash.memories.graph.linker import Linker
from tests.memories.graph.talk import graph_of


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The Atlas launch is set for March 12.", "The board pushed the Atlas launch to April 2."),
        ("The Helios review is on 4 May.", "Legal postponed the Helios review until 9 June."),
        ("The audit is due on 4 May.", "Finance moved the audit to 9 June."),
        ("Tom: I own the payments service.", "Tom: I'm handing the payments service over to Lena."),
        ("Tom: I maintain the wiki.", "Tom: I've passed the wiki to Lena."),
        ("Tom: I run the stall.", "Tom: Lena has taken over the stall from me."),
        ("My budget is $50.", "Also my budget is now $80."),
        ("My rent is €700.", "Oh and my rent is €750 now."),
        ("Marcus is on call.", "Marcus: No I'm not, Tom is on call."),
        ("Marcus is on duty.", "Tom is on duty now."),
        ("Marcus is on call.", "Tom is on call instead."),
        ("I work at Acme.", "I started a new job at Globex."),
        ("I work for Acme.", "I've got a new job with Globex."),
        ("I work at Acme.", "I work for Globex now."),
        ("I work at Acme.", "I quit Acme and joined Globex."),
        ("- **Deadline:** 3 May", "- **New deadline:** 9 May"),
        ("Ana: Project: Atlas\nBudget: $50", "Ana: Project: Atlas\nBudget: $80"),
        ("Marlin supports IPv6.", "Marlin has no IPv6 support."),
        ("Marlin supports SAML.", "Marlin lacks support for SAML."),
        ("Pooler allows 400 connections.", "I've dropped Pooler's ceiling to 150."),
        ("Pooler's ceiling is 150.", "The Pooler limit has been raised to 300."),
        ("My day rate is £460.", "From today I charge £495 a day."),
        ("The Ferryman is played by Al Roy.", "Bo Lund is stepping in as the Ferryman."),
        ("SH-8 is booked with Fen Haulage.", "Fen has cancelled. Ash will carry SH-8 instead."),
        ("Rehearsals are on Tuesdays.", "We rehearse on Thursdays from now on."),
        ("Ines is the incident commander.", "Bo is now the incident commander."),
    ],
)  # fmt: skip
def test_a_change_in_other_words_supersedes(old, new):
    assert graph_of(old, new).facts()[0].superseded_at == 2


@pytest.mark.parametrize(
    "lines",
    [
        ("The audit starts on 3 May.", "The audit now ends on 9 May."),
        ("The Atlas launch is on 3 May.", "The Helios launch has moved to 9 May."),
        ("The Atlas launch is on 3 May.", "The Atlas review has moved to 9 May."),
        ("The travel budget is $50.", "The food budget is now $80."),
        ("Elmfest opens on 19 August.", "The opening of Oakfest was rescheduled to 25 August."),
        ("Marlin uses MySQL.", "MySQL fell over at 300 connections."),
        ("Marlin costs $50.", "Pike now costs $80."),
        ("Rack 4 holds 8 servers.", "Rack 5 now holds 9 servers."),
        ("Marlin's timeout is 5 seconds.", "Marlin's delay is now 9 seconds."),
        ("Ana: Project: Atlas\nOwner: Ines Vale", "Ana: Project: Helios\nOwner: Bo Lund"),
        ("Ines lives in Porto.", "Bo lives in Porto now."),
        ("Ines works at Acme.", "Bo now works at Acme."),
        ("Marlin uses Redis.", "Pike now uses Redis."),
        ("Marlin uses Redis.", "Pike uses Redis instead of Valkey."),
        ("Marlin is written in Go.", "Ines has taken over Marlin."),
        ("I sent the first bill for Elm Inn to Bo.", "I sent the first bill for Ash Inn to Al."),
        ("The first invoice for Elm Inn went to Bo.", "The first invoice for Ash Inn went to Al."),
    ],
)  # fmt: skip
def test_news_of_something_else_supersedes_nothing(lines):
    assert not any(fact.superseded_at for fact in graph_of(*lines).facts())


@pytest.mark.parametrize("order", [1, -1])
def test_merges_chain(order):
    merges = (("Alder", "Birch"), ("Birch", "Cedar"))[::order]
    memory = graph_of("Alder uses Redis.", "Birch uses Loki.", "Cedar uses Kafka.", aliases=merges)
    assert {fact.subject for fact in memory.facts()} == {"Cedar"}


NAMES = st.sampled_from(["Alder", "Birch", "Cedar", "alder", "Elm"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=6))
def test_any_merges_end_even_in_a_circle_and_the_last_one_holds(merges):
    linker = Linker(merges)
    assert len({linker.link(name) for name in merges[-1]}) == 1


@pytest.mark.parametrize("false", ["Marlin runs in west-4.", "Marlin moved to west-4."])
def test_a_struck_fact_supersedes_nothing_and_links_nothing(false):
    lines = "Marlin runs in north-2.", false
    shown = graph_of(*lines).facts()[1]
    memory = graph_of(*lines, struck=((shown.subject, shown.predicate, shown.object),))
    assert [(f.object, f.superseded_at) for f in memory.facts()] == [("north-2", None)]
    assert memory.chain("Where does Marlin run?").answer == "north-2"


def test_striking_a_denial_leaves_the_fact_that_it_denied():
    lines = "Marlin supports IPv6.", "Marlin no longer supports IPv6."
    memory = graph_of(*lines, struck=(strike_key(graph_of(*lines).facts()[1]),))
    assert [(f.turn, f.negated, f.superseded_at) for f in memory.facts()] == [(1, False, None)]


def test_a_struck_change_stays_struck_when_the_value_before_it_is_struck_too():
    lines = "The budget is $40,000.", "The budget was cut to $32,000."
    assert graph_of(*lines, struck=tuple(map(strike_key, graph_of(*lines).facts()))).facts() == []


def test_a_fact_stays_struck_after_a_merge():
    struck, aliases = (("Marlin", "USES", "Redis"),), (("Marlin", "Pike"),)
    assert graph_of("Marlin uses Redis.", struck=struck, aliases=aliases).facts() == []
