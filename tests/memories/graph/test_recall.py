import json

import pytest

from memdash.core import Call, MemdashError, Turn
from memdash.memories.graph import GraphMemory, linked_memory
from memdash.memories.options import MemoryOptions
from tests.memories.graph.talk import graph_of, recalled

CHATTER = [f"Round {n} looks fine so far, nothing to report." for n in range(20)]


def test_a_joins_facts_arrive_together():
    memory = graph_of(
        "Marlin depends on Pike.",
        *CHATTER,
        "Perch is maintained by Bo Lund.",
        "Pike is maintained by Ines Vale.",
        *CHATTER,
    )
    question = "Who maintains the service that Marlin depends on?"
    assert sorted(recalled(memory, question)[:2]) == [1, 23]
    sent = [[fact.object for fact in snippet.facts] for snippet in memory.recall(question)]
    assert sorted(sent[:2]) == [["Ines Vale"], ["Pike"]]


def test_three_hops_are_walked():
    memory = graph_of(
        "Marlin depends on Pike.", *CHATTER, "Pike is owned by Team Oak.", *CHATTER,
        "Team Oak is based in Porto.", *CHATTER,
    )  # fmt: skip
    found = recalled(memory, "Where is the team based that owns what Marlin depends on?")
    assert sorted(found[:3]) == [1, 22, 43]


def test_five_hops_are_walked_also_where_one_shares_no_word_with_the_question():
    chain = (
        "Salt Roads was written by Ida Roos.",
        "Ida Roos teaches at Weir College.",
        "As for Weir College, think Hexham.",
        "The mayor of Hexham is Al Penn.",
        "Al Penn was born in Ghent.",
    )
    others = (
        "The mayor of Ely is Bo Lund.",
        "Bo Lund was born in Oslo.",
        "Cy Orr was born in Rye.",
    )
    memory = graph_of(*chain, *others, *CHATTER)
    question = "Where was the mayor of the town of the school of the writer of Salt Roads born?"
    assert set(recalled(memory, question)[:5]) == {1, 2, 3, 4, 5}
    assert memory.chain(question).entities == (
        "Salt Roads", "Ida Roos", "Weir College", "Hexham", "Al Penn", "Ghent"
    )  # fmt: skip


def test_the_newest_value_wins_unless_the_question_asks_for_a_set():
    memory = graph_of("Ida Roos is a citizen of Peru.", *CHATTER, "Ida Roos is a citizen of Mali.")
    assert 1 not in recalled(memory, "Which country is Ida Roos a citizen of?")
    assert {1, 22} <= set(recalled(memory, "Which countries is Ida Roos a citizen of?"))


def test_how_many_asks_for_one_figure():
    memory = graph_of("Marlin has 12 pods.", *CHATTER, "Marlin has 16 pods.")
    assert "12 pods" not in texts(memory, "How many pods does Marlin have?")


def test_an_update_that_names_no_topic_comes_with_the_old_sentence_less_its_value():
    memory = graph_of("Ana: The hall costs £900.", "Bo: Talked them down to £750", *CHATTER)
    sent = texts(memory, "What does the hall cost?")
    assert "£750" in sent
    assert "The hall costs [changed later]." in sent
    assert [(each.subject, each.old_value, each.new_value) for each in memory.changes()] == [
        ("hall", "£900", "£750")
    ]


def test_it_stops_when_it_has_the_answer():
    memory = graph_of("Marlin is owned by Team Oak.", *CHATTER)
    assert recalled(memory, "Who owns Marlin?") == [1]


def test_it_does_not_stop_short_of_a_change_that_it_could_not_parse():
    memory = graph_of("Marlin is owned by Team Oak.", *CHATTER, "Marlin, from today: Team Elm.")
    assert 22 in recalled(memory, "Who owns Marlin?")


def test_superseded_turns_come_back_only_for_questions_about_the_past():
    memory = graph_of("Marlin uses MySQL.", *CHATTER, "Marlin now uses Postgres.")
    assert 1 not in recalled(memory, "Which database does Marlin use?")
    assert {1, 22} <= set(recalled(memory, "What did Marlin use before Postgres?")[:3])


def test_a_pronouns_turn_brings_its_antecedent():
    memory = graph_of(*CHATTER, "Marlin uses Postgres.", "It runs in north-2.", *CHATTER)
    assert set(recalled(memory, "Where does Marlin run?")[:2]) == {21, 22}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("決済サービスは東京で動いています。", "決済サービスはどこですか"),
        ("Сервис оплаты работает в Казани.", "Где работает сервис оплаты?"),
        ("भुगतान सेवा पुणे में चलती है।", "भुगतान सेवा कहाँ है?"),
        ("Der Zahlungsdienst läuft in Köln.", "Wo läuft der Zahlungsdienst?"),
    ],
)
def test_other_languages_are_retrieved(text, question):
    assert recalled(graph_of(*CHATTER, text, *CHATTER), question)[0] == 21


def test_a_date_in_the_question_finds_that_days_turns():
    memory = graph_of(
        *((f"2025-0{month}-10", f"Ana: I went climbing at crag {month}.") for month in range(1, 8))
    )
    assert recalled(memory, "Where did Ana go climbing in March 2025?")[0] == 3


def test_a_cap_drops_superseded_turns_and_chatter_before_facts():
    lines = "Marlin uses MySQL.", "Pike is owned by Team Oak.", "Marlin now uses Postgres."
    memory = graph_of(*lines, *["Sounds good to me."] * 40, graph_cap=10)
    kept = [snippet.sources[0] for snippet in memory.contents()]
    assert len(kept) <= 10
    assert 1 not in kept
    assert [fact.object for fact in memory.facts()] == ["Team Oak", "Postgres"]
    assert recalled(memory, "Who owns Pike?")[0] == 2


def test_a_cap_keeps_what_is_still_mentioned():
    facts = [f"Service{n} runs in zone-{n}." for n in range(5)]
    memory = graph_of(*facts, "Service0 depends on Redis.", graph_cap=5)
    assert {fact.subject for fact in memory.facts()} == {f"Service{n}" for n in (0, 2, 3, 4)}


def test_a_turn_number_cannot_be_used_twice():
    with pytest.raises(MemdashError, match="Turn 1"):
        graph_of("Hello.").observe(Turn(1, "Ana", "Again."))


def test_an_outdated_turn_is_still_sent_for_its_other_sentence():
    memory = graph_of("Marlin uses MySQL. Door code 4821.", "Marlin now uses Postgres.")
    assert {snippet.text for snippet in memory.recall("What is the door code?")} == {
        "Planner: Door code 4821.",
        "Planner: Marlin now uses Postgres.",
    }


def texts(memory, question):
    return "\n".join(snippet.text for snippet in memory.recall(question))


def test_a_true_fact_survives_the_sentence_that_it_shared_with_an_outdated_one():
    memory = graph_of("Marlin uses MySQL and Pike uses Redis.", "Marlin now uses Postgres.")
    sent = texts(memory, "Tell me about Marlin and Pike.")
    assert "Pike uses Redis" in sent
    assert "MySQL" not in sent


def test_what_was_to_be_forgotten_is_never_sent():
    memory = graph_of(
        "Ana: My locker code is 4471. I swim on Fridays.", "Ana: Please forget my locker code."
    )
    for question in ("What is my locker code?", "What was my locker code before?"):
        assert "4471" not in texts(memory, question)
    kept = " ".join(snippet.text for snippet in memory.contents())
    assert "4471" not in kept
    assert "I swim on Fridays." in kept


def test_links_alone_make_a_join_and_hold_no_facts():
    memory = linked_memory(MemoryOptions())
    lines = "The venue for Selwick is Aldwick Hall.", *CHATTER, "For Aldwick Hall, see Dariel."
    for number, text in enumerate((*lines, *CHATTER), 1):
        memory.observe(Turn(number, "Planner", text))
    assert {1, 22} <= set(recalled(memory, "Who runs the venue for Selwick?")[:4])
    assert memory.facts() == []


def order_log(*results):
    memory = GraphMemory(MemoryOptions())
    for at, result in enumerate(results):
        call = Call("get_order", '{"order_id": "W88213"}')
        memory.observe(Turn(2 * at + 1, "Agent", "", role="assistant", calls=(call,)))
        memory.observe(Turn(2 * at + 2, "get_order", json.dumps(result), role="tool"))
    return memory


def test_a_records_changes_name_only_what_differs():
    line = {"item_id": "SK14410", "colour": "green", "price": 137}
    memory = order_log(
        {"order_id": "W88213", "items": [line]},
        {"order_id": "W88213", "items": [line | {"price": 90}], "status": "cancelled"},
    )
    assert [(each.old_value, each.new_value, each.turn) for each in memory.changes()] == [
        ("price 137", "price 90", 4),
        (None, "cancelled", 4),
    ]
